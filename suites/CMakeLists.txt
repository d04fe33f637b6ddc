metrikos_library(suites_cpu SOURCES logarithms/cpu.cpp machine/peak.cpp WITH HIGHWAY metrikos_core)
target_include_directories(metrikos_suites_cpu PUBLIC .)
if(TARGET metrikos::sleef)
  target_link_libraries(metrikos_suites_cpu PRIVATE metrikos::sleef)
  target_compile_definitions(metrikos_suites_cpu PRIVATE METRIKOS_HAS_SLEEF)
endif()

# Object files, so that the linker keeps each suite's registration. Each suite has a namespace of its own.
add_library(metrikos_suites OBJECT
  distributions/axes.cpp
  distributions/whole.cpp
  logarithms/logarithms.cpp
  machine/machine.cpp
  matrices/matrices.cpp
  points/ladder.cpp
  points/pair_counts.cpp
  strings/all_pairs.cpp
  machine/network.cpp
  machine/node.cpp)
metrikos_target(metrikos_suites KOKKOS UNITY metrikos_suites_cpu metrikos_bench metrikos_io metrikos_io_points)

# scripts/prove_advisor.py compiles these with flags of its own. This target only shows them to clang-tidy.
if(METRIKOS_BACKEND STREQUAL "openmp")
  add_library(metrikos_advisor_programs OBJECT EXCLUDE_FROM_ALL
    advisor/arithmetic.cpp advisor/main.cpp advisor/memory.cpp advisor/views.cpp)
  metrikos_target(metrikos_advisor_programs KOKKOS)
endif()
