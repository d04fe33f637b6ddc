#!/usr/bin/env bash
# Runs the tests and then the benchmarks, and leaves a result folder. Arguments go to `metrikos run`.
set -euo pipefail
here=$(dirname "$0")

# One rank needs no MPI, but would start it inside a job step.
unset OMPI_COMM_WORLD_SIZE PMIX_RANK PMI_RANK PALS_RANKID FLUX_TASK_RANK SLURM_STEP_NUM_TASKS
"$here/bin/metrikos_tests" --gtest_brief=1 2>&1 | grep -vE '^(OK, passed|Using configuration)'
config=()
if [[ $("$here/bin/metrikos" info) == *$'\ngpu '* ]]; then config=("$here/configs/gpu.toml"); fi
exec "$here/bin/metrikos" run "${config[@]}" "$@"
