# A project that uses an installed Metrikos. tests/python/test_install.py builds it and runs its programs.
cmake_minimum_required(VERSION 3.21)
project(InstalledMetrikos LANGUAGES C CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

add_subdirectory(released)
add_subdirectory(../../examples/kokkos-app kokkos-app)
