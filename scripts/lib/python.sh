# shellcheck shell=bash
# The virtual environment that holds the Python package's build tools, the peers and the test tools.
# shellcheck disable=SC2154 # root and deps come from common.sh

# python_install GROUP: installs scripts/requirements/GROUP.txt, unless this version of the list is installed.
python_install() {
  local list=$root/scripts/requirements/$1.txt stamp=$deps/venv/installed-$1.txt
  cmp -s "$list" "$stamp" && return 0
  [[ -x $deps/venv/bin/pip ]] || "${METRIKOS_BASE_PYTHON:-/usr/bin/python3}" -m venv "$deps/venv"
  # Python compiles a module when it is first imported, and most never are.
  step "installing $(sed '/^#/d; s/[<>=].*//' "$list" | xargs) with pip" \
    "$deps/venv/bin/pip" install --no-compile --disable-pip-version-check -r "$list"
  cp "$list" "$stamp"
}

# Corrfunc compiles for the processor at hand, so it is built again on another. Packaged builds lack its vector
# kernels.
corrfunc_build() {
  local stamp=$deps/venv/installed-corrfunc processor
  processor=$(g++ -march=native -Q --help=target | sha256sum)
  [[ ! -f $stamp || $(<"$stamp") != "$processor" ]] || return 0
  PATH=$deps/venv/bin:$PATH step "building Corrfunc for this processor" \
    pip install --force-reinstall --no-deps --no-cache-dir --no-binary corrfunc --no-build-isolation corrfunc==2.5.3
  echo "$processor" >"$stamp"
}
