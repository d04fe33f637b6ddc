# shellcheck shell=bash
# The fallback Kokkos, for machines that have none with the wanted back end: the copy inside the distribution's
# Trilinos source package (3.4.01 on Debian 12). Its workarounds stay here and in cmake/fallback.
# shellcheck disable=SC2154 # root, deps and cache come from common.sh

# kokkos_installed PRESET: whether CMake finds a Kokkos with that back end.
kokkos_installed() {
  local probe status=0
  probe=$(mktemp -d)
  cmake -S "$root/cmake/probe" -B "$probe" -DMETRIKOS_BACKEND="$1" >/dev/null 2>&1 || status=1
  rm -rf "$probe"
  return $status
}

kokkos_source() {
  [[ ! -d $cache/kokkos-source ]] || return 0
  say "downloading Kokkos inside the trilinos source package (about 170 MB)"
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

# kokkos_build PRESET: builds the fallback into the cache and links it as $deps/kokkos-PRESET.
kokkos_build() {
  local preset=$1 compiler=${CXX:-g++} nvcc_flags="" target=""
  local flags=(-DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 -DCMAKE_POSITION_INDEPENDENT_CODE=ON
    -DKokkos_ENABLE_SERIAL=ON)
  case $preset in
    openmp) flags+=(-DKokkos_ENABLE_OPENMP=ON) ;;
    cuda)
      # 3.4 knows nothing newer than Ampere; nvcc's last -arch wins.
      flags+=(-DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON -DKokkos_ARCH_AMPERE80=ON)
      nvcc_flags="-arch=${METRIKOS_GPU_ARCH:-sm_90} -DKOKKOS_CUDA_HALF_HPP_ -include $cache/cuda13.hpp"
      mkdir -p "$cache" && cp -u "$root/cmake/fallback/cuda13.hpp" "$cache"
      ;;
    hip)
      compiler=hipcc target=${METRIKOS_GPU_ARCH:-gfx906}
      [[ $target == gfx90[68] ]] || die "the fallback Kokkos knows gfx906 and gfx908 only; $target needs Kokkos 4"
      flags+=(-DKokkos_ENABLE_HIP=ON "-DKokkos_ARCH_VEGA${target#gfx}=ON")
      ;;
  esac
  local key prefix work
  key=$({
    "$compiler" --version 2>/dev/null
    [[ $preset != cuda ]] || nvcc --version
    echo "${flags[*]} ${nvcc_flags%% -include*} ${CXXFLAGS:-}"
  } | sha256sum | cut -c1-12)
  prefix=$cache/kokkos-$preset-$key
  if [[ ! -f $prefix/complete ]]; then
    kokkos_source
    say "building Kokkos for $preset in $prefix"
    work=$(mktemp -d)
    (
      export NVCC_APPEND_FLAGS=$nvcc_flags HCC_AMDGPU_TARGET=$target
      quietly cmake -S "$cache/kokkos-source" -B "$work" -G Ninja -DCMAKE_CXX_COMPILER="$compiler" \
        -DCMAKE_INSTALL_PREFIX="$prefix" "${flags[@]}"
      quietly cmake --build "$work" --parallel "$(nproc)" --target install
    )
    rm -rf "$work"
  fi
  # The marker lists the environment that applications must be compiled in; cmake/Backend.cmake reads it.
  printf '%s' "${nvcc_flags:+NVCC_APPEND_FLAGS=$nvcc_flags}${target:+HCC_AMDGPU_TARGET=$target}" >"$prefix/complete"
  ln -sfn "$prefix" "$deps/kokkos-$preset"
}

kokkos_provide() {
  [[ -f $deps/kokkos-$1/complete ]] || kokkos_installed "$1" || kokkos_build "$1"
}
