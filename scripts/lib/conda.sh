# shellcheck shell=bash
# Packages from conda-forge, which needs no root.
# shellcheck disable=SC2154 # deps comes from common.sh

# conda_install NAME PACKAGE...: makes the environment $deps/NAME, unless it is complete.
conda_install() {
  local place=$deps/$1 tool
  [[ ! -f $place/complete ]] || return 0
  tool=$(command -v micromamba || command -v mamba || command -v conda) || {
    printf 'metrikos: error: %s\n' "conda-forge needs micromamba, mamba or conda on the PATH" >&2
    return 2
  }
  step "installing ${*:2} from conda-forge" \
    "$tool" create --yes --prefix "$place" --override-channels --channel conda-forge "${@:2}" || return 2
  touch "$place/complete"
}

# conda_libraries NAME: the newest versions of the small libraries.
conda_libraries() {
  conda_install "$1" benchmark libhwy sleef cli11 tomlplusplus nlohmann_json fmt libutf8proc liblzf zlib
  rm -f "$deps/$1"/lib/libgomp.so* # the compiler's own OpenMP is the one to use
}

# A Python with the stable ABI that the bundle's module is built for.
conda_python() { conda_install python3.12 python=3.12 numpy; }
