#!/usr/bin/env bash
# The bundle's trial. Each step is a process with a time limit, so a crash or a hang costs only that step.
set -uo pipefail
usage="usage: metrikos/run [tests] [distributions] [rest] [--out DIR] [--seconds N] [--OPTION=VALUE]...
With no part named, all three run. Each takes at most N seconds (450) and leaves DIR/PART.tar.gz.
Other options go to 'metrikos run'."
here=$(realpath "$(dirname "$0")")
metrikos=$here/bin/metrikos
python=${METRIKOS_PYTHON:-python3}

die() {
  echo "metrikos: error: $*" >&2
  exit 2
}

parts=() options=() out=results/trial-$(date -u +%Y%m%d-%H%M%S) budget=450
while (($#)); do
  case $1 in
    tests | distributions | rest) parts+=("$1") ;;
    --out) out=${2:?$usage} && shift ;;
    --out=*) out=${1#*=} ;;
    --seconds) budget=${2:?$usage} && shift ;;
    --seconds=*) budget=${1#*=} ;;
    -h | --help) echo "$usage" && exit ;;
    --*) options+=("$1") ;;
    *) die "there is no part '$1'; --help lists them" ;;
  esac
  shift
done
[[ $budget =~ ^[1-9][0-9]*$ ]] || die "--seconds takes a whole number above 0"
((${#parts[@]})) || parts=(tests distributions rest)
out=$(realpath -m "$out")
for part in "${parts[@]}"; do
  [[ ! -e $out/$part && ! -e $out/$part.tar.gz ]] || die "$out already has the part $part; choose another --out"
done

# One rank needs no MPI, but would start it inside a job step.
unset OMPI_COMM_WORLD_SIZE PMIX_RANK PMI_RANK PALS_RANKID FLUX_TASK_RANK SLURM_STEP_NUM_TASKS
ulimit -c 0 # a core file of a GPU process can take minutes to write

# row STEP OUTCOME SECONDS NOTE
row() { printf '%-36s %-10s %7s  %.60s\n' "$@" | tee -a "$folder/table.txt" >&2; }

# attempt STEP SECONDS COMMAND...: the note in its row is the last line of its log, which shows where a hang was.
attempt() {
  local log=$folder/logs/${1//[\/ ]/-}.log started=$SECONDS status outcome=FAILED
  timeout --kill-after=3 "$2" "${@:3}" </dev/null >"$log" 2>&1 &
  child=$!
  wait "$child" 2>/dev/null
  status=$?
  ((status <= 128)) || outcome=CRASHED
  ((status == 0 || SECONDS - started < $2)) || outcome="TIMED OUT"
  ((status != 0)) || outcome=passed
  [[ -z $stopped ]] || outcome=STOPPED
  row "$1" "$outcome" $((SECONDS - started)) "$(grep -v '^[[:space:]]*$' "$log" | tail -n 1)"
  ((status == 0)) || failures=$((failures + 1))
  return "$status"
}

# plan STEP COMMAND...
plan() { steps+=("$(printf '%q ' "$@")"); }

# No step gets over a third of the part's time, and each leaves half of an even share for every later one.
run_steps() {
  local words k limit
  for k in "${!steps[@]}"; do
    eval "words=(${steps[k]})"
    limit=$((deadline - SECONDS - (${#steps[@]} - k - 1) * budget / (2 * ${#steps[@]})))
    limit=$((limit < budget / 3 ? limit : budget / 3))
    if [[ -n $stopped ]] || ((SECONDS >= deadline)); then
      row "${words[0]}" "NOT RUN" "" "there was no time left"
      failures=$((failures + 1))
    else
      attempt "${words[0]}" $((limit > 1 ? limit : 1)) "${words[@]:1}"
    fi
  done
}

plan_tests() {
  local tests=$here/bin/metrikos_tests group file tool family
  attempt "list of tests" "$short" "$tests" --gtest_list_tests
  while read -r group; do
    plan "$group" "$tests" --gtest_filter="$group.*"
  done < <(sed -n 's/^\([^ ]*\)\.$/\1/p' "$folder/logs/list-of-tests.log")

  if timeout "$short" "$python" -c 'import sys, numpy; sys.exit(sys.version_info < (3, 12))' 2>/dev/null; then
    for file in "$here"/tests/python/test_*.py; do
      plan "${file##*/}" env METRIKOS_BUILD="$here" PYTHONPATH="$here/tests/python${PYTHONPATH:+:$PYTHONPATH}" \
        PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$python" -u -m pytest -v -rs -c /dev/null -p no:cacheprovider "$file"
    done
  else
    row Python skipped "" "needs Python 3.12 with NumPy; METRIKOS_PYTHON chooses it"
  fi

  grep -qi '^backend *cuda' "$folder/logs/info.log" || return 0
  PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  if ! command -v compute-sanitizer >/dev/null; then
    row compute-sanitizer skipped "" "it is not on the PATH"
    return
  fi
  for tool in memcheck racecheck; do
    for family in Distribution String Counts; do
      plan "$tool $family" env METRIKOS_TEST_CASES=3 compute-sanitizer --tool "$tool" --error-exitcode 1 \
        "$tests" --gtest_filter="*$family*"
    done
  done
}

# plan_suite SUITE [DATA]
plan_suite() {
  local config=()
  ! grep -q '^gpu ' "$folder/logs/info.log" || config=("$here/configs/gpu.toml")
  plan "$*" "$metrikos" run "${config[@]}" --out="$folder/$1${2:+-$2}" --set=suites="$1" ${2:+--set="$1.data=$2"} \
    "${options[@]}"
}

plan_distributions() {
  local data
  for data in uniform half-zeros similar; do plan_suite distributions "$data"; done
  plan_suite axes
}

plan_rest() {
  local suite
  for suite in machine logarithms ladder points strings matrices; do plan_suite "$suite"; done
}

# When the queue ends the job, what is there is still archived.
stopped="" child=""
trap 'stopped=yes; kill "$child" 2>/dev/null' TERM INT
failures=0 short=$((budget / 15 + 5))
for part in "${parts[@]}"; do
  [[ -z $stopped ]] || break
  folder=$out/$part deadline=$((SECONDS + budget)) steps=()
  mkdir -p "$folder/logs" || exit 2
  row Step Outcome Seconds "Last line of its log"
  attempt info "$short" "$metrikos" info && "plan_$part"
  run_steps
  tar -czf "$out/$part.tar.gz" -C "$out" "$part" || failures=$((failures + 1))
  echo
  # The table lists the benchmarks, but of the tests only those that did not pass.
  awk -v part="$part" '{ passed = substr($0, 38, 6) == "passed"; count += passed } !passed || part != "tests"
    END { printf "%s: %d of %d steps passed. ", part, count, NR - 1 }' "$folder/table.txt"
  echo "Logs and results are in $out/$part.tar.gz"
done
((failures == 0))
