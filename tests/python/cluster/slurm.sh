#!/usr/bin/env bash
# Runs a command beside a one-node Slurm, then waits for the queue to empty. It needs network, mount and process
# namespaces of its own, so that nothing outlives it or reaches past it.
set -euo pipefail

ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount -t tmpfs tmpfs /run
mkdir /run/{munge,slurm}
mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed --pid-file /run/munge/pid
export SLURM_CONF=/run/slurm/slurm.conf
node=$(hostname -s)
cat >$SLURM_CONF <<END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
StateSaveLocation=/run/slurm
SlurmdSpoolDir=/run/slurm/spool
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=short Nodes=ALL Default=YES State=UP
END
slurmctld
slurmd
until [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; do sleep 0.2; done
"$@"
while [[ -n $(squeue --noheader) ]]; do sleep 0.2; done
