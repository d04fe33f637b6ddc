# shellcheck shell=bash
# Paths and messages shared by the entry points. Progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
deps=${METRIKOS_DEPS:-$root/build/deps}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/metrikos
export root deps cache

# A log that is full or closed does not stop the work.
log() { printf '%s' "$1" >&2 || true; }

say() { log "metrikos: $*"$'\n'; }

die() {
  say "error: $*"
  exit 2
}

# Reads a command's output. Every 15 seconds it prints the percentage that Ninja or apt last gave, or a dot.
progress() {
  local line percent="" shown="" due=$((SECONDS + 15))
  while read -r -t 1 line || (($? > 128)); do
    [[ ! $line =~ ^\[\ *([0-9]+)%\]|^pmstatus:[^:]*:([0-9]+) ]] || percent=${BASH_REMATCH[1]}${BASH_REMATCH[2]}
    ((SECONDS >= due)) || continue
    if [[ $percent == "$shown" ]]; then log ' .'; else log " $percent%"; fi
    shown=$percent due=$((SECONDS + 15))
  done
}

# step TEXT COMMAND...: runs the command under one line that shows its progress. Its output is shown only if it fails.
# If the command is a function, do not call this in a condition, where bash would ignore that function's errors.
step() {
  local - log status started=$SECONDS
  log=$(mktemp --tmpdir metrikos-XXXXXX.log)
  log "metrikos: $1 ..."
  set +e # so that it can hold inside the command, which it would not under an `if`
  (
    set -e
    NINJA_STATUS='[%p] ' "${@:2}"
  ) 2>&1 | tee "$log" | progress
  status=${PIPESTATUS[0]}
  if ((status == 0)); then
    log " done in $((SECONDS - started)) s"$'\n'
    rm "$log"
  else
    printf ' failed\n%s\n' "$(tail -n 40 "$log")" >&2
    say "the whole log is in $log"
  fi
  return "$status"
}

# look_again FOLDER: a build folder that was configured before a tool was installed lacks the targets that need it.
look_again() { [[ ! -f $1/CMakeCache.txt ]] || quietly cmake "$1"; }

# quietly COMMAND...: shows the command's output only when it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    printf '%s\n' "$output" | tail -n 40 >&2
    return 1
  }
}
