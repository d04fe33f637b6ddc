# shellcheck shell=bash
# Paths and messages shared by the entry points. Progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
deps=${METRIKOS_DEPS:-$root/build/deps}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/metrikos
export root deps cache

say() { printf 'metrikos: %s\n' "$*" >&2; }

die() {
  printf 'metrikos: error: %s\n' "$*" >&2
  exit 2
}

# quietly COMMAND...: shows the command's output only when it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    printf '%s\n' "$output" | tail -n 40 >&2
    return 1
  }
}
