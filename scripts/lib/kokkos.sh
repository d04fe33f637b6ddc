# shellcheck shell=bash
# The fallback Kokkos, for machines that have none with the wanted back end: the copy inside the distribution's
# Trilinos source package (3.4.01 on Debian 12). Its workarounds stay here and in cmake/fallback.
# shellcheck disable=SC2154 # root, deps and cache come from common.sh

# Raise this when kokkos_build changes what it builds, so that a link to an older build is replaced.
kokkos_recipe=2

# kokkos_installed PRESET: whether CMake finds a Kokkos with that back end.
kokkos_installed() {
  local probe status=0
  probe=$(mktemp -d)
  cmake -S "$root/cmake/probe" -B "$probe" -DMETRIKOS_BACKEND="$1" >/dev/null 2>&1 || status=1
  rm -rf "$probe"
  return $status
}

kokkos_download() {
  mkdir -p "$cache"
  local work
  work=$(mktemp -d "$cache/download.XXXXXX")
  apt_source trilinos "$work"
  mkdir "$work/kokkos"
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work/kokkos" --strip-components=3 \
    --wildcards --no-wildcards-match-slash '*/packages/kokkos'
  mv -T "$work/kokkos" "$cache/kokkos-source"
  rm -rf "$work"
}

# hipcc_openmp: prints the settings that hipcc needs for OpenMP on the host. ROCm's own needs none. Debian's is a newer
# clang than the default, and the libomp packages of two versions conflict, so it borrows the default's.
hipcc_openmp() {
  local probe='#include <omp.h>' place=$cache/libomp header library
  if HCC_AMDGPU_TARGET=gfx906 hipcc -xc++ -fopenmp -fsyntax-only - <<<"$probe" >/dev/null 2>&1; then return 0; fi
  header=$(find /usr/lib/llvm-*/lib/clang/*/include/omp.h 2>/dev/null | tail -n 1) || true
  library=${header%%/clang/*}/libomp.so
  [[ -f $header && -f $library ]] || die "hipcc has no OpenMP; install libomp-dev"
  mkdir -p "$place" && ln -sf "$header" "$library" "$place"
  printf '%s\n' "HIPCC_COMPILE_FLAGS_APPEND=-isystem $place" "HIPCC_LINK_FLAGS_APPEND=-L$place"
}

# kokkos_compile OPTION...: for kokkos_build, whose environment it reads.
kokkos_compile() {
  local setting work
  for setting in "${environment[@]}"; do export "${setting?}"; done
  work=$(mktemp -d)
  cmake -S "$cache/kokkos-source" -B "$work" -G Ninja "$@" \
    -DCMAKE_PROJECT_Kokkos_INCLUDE="$root/cmake/fallback/OneUnit.cmake"
  cmake --build "$work" --parallel "$(nproc)" --target install
  rm -rf "$work"
}

# kokkos_build PRESET: builds the fallback into the cache and links it as $deps/kokkos-PRESET.
kokkos_build() {
  local preset=$1 compiler=${CXX:-g++} nvcc_flags="" arch=${METRIKOS_GPU_ARCH:-} openmp
  local environment=()
  # A rebuild is for the GPU that was chosen before.
  [[ -n $arch ]] || arch=$(grep -sEo '(sm_|gfx)[0-9a-f]+' "$deps/kokkos-$preset/complete" | head -n 1) || true
  local flags=(-DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 -DCMAKE_POSITION_INDEPENDENT_CODE=ON
    -DKokkos_ENABLE_SERIAL=ON)
  [[ $preset == serial ]] || flags+=(-DKokkos_ENABLE_OPENMP=ON)
  case $preset in
    cuda)
      # 3.4 knows nothing newer than Ampere; nvcc's last -arch wins.
      flags+=(-DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON -DKokkos_ARCH_AMPERE80=ON)
      nvcc_flags="-arch=${arch:-sm_90} -DKOKKOS_CUDA_HALF_HPP_ -include $cache/cuda13.hpp"
      mkdir -p "$cache" && cp -u "$root/cmake/fallback/cuda13.hpp" "$cache"
      environment=("NVCC_APPEND_FLAGS=$nvcc_flags")
      ;;
    hip)
      compiler=hipcc arch=${arch:-gfx906}
      [[ $arch == gfx90[68] ]] || die "the fallback Kokkos knows gfx906 and gfx908 only; $arch needs Kokkos 4"
      flags+=(-DKokkos_ENABLE_HIP=ON "-DKokkos_ARCH_VEGA${arch#gfx}=ON")
      openmp=$(hipcc_openmp)
      mapfile -t environment <<<"HCC_AMDGPU_TARGET=$arch${openmp:+$'\n'$openmp}"
      ;;
  esac
  local key prefix
  key=$({
    "$compiler" --version 2>/dev/null
    [[ $preset != cuda ]] || nvcc --version
    echo "${flags[*]} ${nvcc_flags%% -include*} ${CXXFLAGS:-}"
  } | sha256sum | cut -c1-12)
  prefix=$cache/kokkos-$preset-$key
  if [[ ! -f $prefix/complete ]]; then
    [[ -d $cache/kokkos-source ]] || step "downloading Kokkos, in the trilinos source package (170 MB)" kokkos_download
    step "building Kokkos for $preset" \
      kokkos_compile -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_INSTALL_PREFIX="$prefix" "${flags[@]}"
  fi
  # The marker lists the environment that applications must be compiled in; cmake/Backend.cmake reads it.
  printf '%s\n' "${environment[@]}" | sed '/^$/d' >"$prefix/complete"
  echo "$kokkos_recipe" >"$prefix/recipe"
  ln -sfn "$prefix" "$deps/kokkos-$preset"
}

kokkos_provide() {
  local link=$deps/kokkos-$1
  if [[ -f $link/complete ]]; then
    grep -sqx "$kokkos_recipe" "$link/recipe" || kokkos_build "$1"
  else
    kokkos_installed "$1" || kokkos_build "$1"
  fi
}
