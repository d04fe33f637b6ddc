#!/usr/bin/env bash
# Runs `metrikos compute` until it is done, however many time limits that takes:
#
#   sbatch --ntasks=64 --time=04:00:00 requeue.sh pair-counts galaxies.h5 --bins log:0.1:100:30 --out xi.h5
#
# Slurm signals the ranks a minute before the limit. They save and exit with 75, and the job goes back into the queue
# with the same number. After a preemption or a lost node, Slurm requeues it by itself.
#SBATCH --signal=USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append

srun --mpi="${SLURM_MPI_TYPE:-pmix}" metrikos compute "$@" --checkpoint "job-$SLURM_JOB_ID.checkpoint"
status=$?
if ((status == 75)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
