metrikos_library(suites_cpu SOURCES logarithms/cpu.cpp machine/peak.cpp WITH HIGHWAY metrikos_core)
target_include_directories(metrikos_suites_cpu PUBLIC .)
if(TARGET metrikos::sleef)
  target_link_libraries(metrikos_suites_cpu PRIVATE metrikos::sleef)
  target_compile_definitions(metrikos_suites_cpu PRIVATE METRIKOS_HAS_SLEEF)
endif()

# The portable kernels and their native twins, which get the same flags. Only the divergences need their sums
# reordered to be vectorised. Scores and counts must round as their definitions do.
set(native native_openmp.cpp)
if(METRIKOS_GPU)
  set(native native_gpu.cpp)
endif()
metrikos_library(suites_divergences SOURCES distributions/portable.cpp distributions/${native} WITH KOKKOS UNITY)
metrikos_library(suites_twins SOURCES machine/portable.cpp machine/${native} points/portable.cpp points/${native}
                                      strings/portable.cpp strings/${native} WITH KOKKOS UNITY metrikos_suites_divergences)
foreach(target metrikos_suites_divergences metrikos_suites_twins)
  target_include_directories(${target} PRIVATE .)
  if(NOT METRIKOS_GPU) # without OpenMP, this passes over its pragmas in silence
    target_compile_options(${target} PRIVATE -fopenmp-simd)
  endif()
endforeach()
if(NOT METRIKOS_GPU)
  target_compile_options(metrikos_suites_divergences PRIVATE -ffp-contract=fast -fassociative-math -fno-signed-zeros
                                                             -fno-trapping-math)
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("extern \"C\" void _ZGVbN2v_log(); int main() { _ZGVbN2v_log(); }" METRIKOS_HAS_LIBMVEC)
endif()
if(METRIKOS_HAS_LIBMVEC) # with a true division, since an estimate of p/q fails where p equals q
  metrikos_library(suites_libmvec SOURCES distributions/libmvec.cpp WITH KOKKOS)
  target_include_directories(metrikos_suites_libmvec PRIVATE .)
  target_compile_definitions(metrikos_suites_libmvec INTERFACE METRIKOS_HAS_LIBMVEC)
  target_compile_options(metrikos_suites_libmvec PRIVATE -ffast-math -mrecip=!vec-div -ffp-contract=fast -fopenmp-simd
                                                         $<$<CXX_COMPILER_ID:Clang>:-fveclib=libmvec>)
  target_link_libraries(metrikos_suites_twins PUBLIC metrikos_suites_libmvec)
endif()

set(source_lines "${CMAKE_CURRENT_BINARY_DIR}/source_lines.cpp")
file(GLOB_RECURSE counted CONFIGURE_DEPENDS *pp ../src/metrikos/distributions/*pp ../src/metrikos/points/*pp
     ../src/metrikos/strings/*pp)
add_custom_command(OUTPUT "${source_lines}" DEPENDS ${counted} CountLines.cmake VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DOUT=${source_lines}" "-DSUITES=${CMAKE_CURRENT_SOURCE_DIR}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/CountLines.cmake")
set_source_files_properties("${source_lines}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Object files, so that the linker keeps each suite's registration. Each suite has a namespace of its own.
add_library(metrikos_suites OBJECT
  distributions/axes.cpp
  distributions/whole.cpp
  logarithms/logarithms.cpp
  machine/machine.cpp
  matrices/matrices.cpp
  matrices/pairs.cpp
  points/ladder.cpp
  points/pair_counts.cpp
  strings/suite.cpp
  machine/network.cpp
  machine/node.cpp
  machine/overheads.cpp
  "${source_lines}")
metrikos_target(metrikos_suites KOKKOS UNITY metrikos_suites_cpu metrikos_suites_twins metrikos_bench metrikos_io
                metrikos_io_points metrikos_synthetic)

# Apart, since it has no kernel for the GPU compiler to see.
add_library(metrikos_io_suite OBJECT io/page_cache.cpp io/suite.cpp io/transfers.cpp)
metrikos_target(metrikos_io_suite COLD UNITY metrikos_bench_cpu metrikos_io metrikos::hdf5)
target_include_directories(metrikos_io_suite PRIVATE .)
target_link_libraries(metrikos_suites INTERFACE metrikos_io_suite $<TARGET_OBJECTS:metrikos_io_suite>)

# scripts/prove_advisor.py compiles these with flags of its own. This target only shows them to clang-tidy.
if(METRIKOS_BACKEND STREQUAL "openmp")
  add_library(metrikos_advisor_programs OBJECT EXCLUDE_FROM_ALL
    advisor/loops.cpp advisor/main.cpp advisor/meshes.cpp advisor/particles.cpp advisor/views.cpp)
  metrikos_target(metrikos_advisor_programs KOKKOS)
endif()
