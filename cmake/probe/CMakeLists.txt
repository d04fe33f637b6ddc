# Configures only where a Kokkos with the back end METRIKOS_BACKEND is installed.
cmake_minimum_required(VERSION 3.21)
project(KokkosProbe CXX)
find_package(Kokkos 3.4 REQUIRED)
string(TOUPPER "${METRIKOS_BACKEND}" wanted)
if(NOT wanted IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "Kokkos has ${Kokkos_DEVICES}")
endif()
