#!/usr/bin/env bash
# Runs a command as one MPI rank on each of two hosts, which are network namespaces joined by a veth pair.
# It needs network, mount and host-name namespaces of its own.
set -euo pipefail

if [[ $1 == 10.0.0.2 ]]; then # mpirun calls this in place of ssh
  exec ip netns exec second unshare --uts sh -c "hostname second; ${*:2}"
fi
mount -t tmpfs tmpfs /run
hostname first
ip link set lo up
ip netns add second
ip link add wire type veth peer name wire netns second
ip address add 10.0.0.1/24 dev wire
ip link set wire up
ip -n second address add 10.0.0.2/24 dev wire
ip -n second link set wire up
ip -n second link set lo up
mpirun --host 10.0.0.1,10.0.0.2 --bind-to none -x OMP_NUM_THREADS=1 --mca plm_rsh_agent "$0" --mca pml ob1 \
  --mca btl tcp,self --mca btl_tcp_if_include wire --mca oob_tcp_if_include wire "$@"
