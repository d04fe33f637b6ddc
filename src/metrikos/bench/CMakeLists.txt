string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} -ffp-contract=off -fno-math-errno" flags)
set(build_info "${CMAKE_CURRENT_BINARY_DIR}/build.cpp")
add_custom_target(metrikos_build_info BYPRODUCTS "${build_info}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DOUT=${build_info}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" "-DFLAGS=${flags}"
          "-DPYTHON=${Python_EXECUTABLE}" -P "${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake")

metrikos_library(read_loops SOURCES read_loops.cpp WITH HIGHWAY metrikos_core)
metrikos_library(bench_cpu
  SOURCES config.cpp context.cpp folder.cpp generate.cpp peers.cpp
          python.cpp results.cpp runner.cpp suite.cpp
          summary.cpp table.cpp timing.cpp "${build_info}"
  WITH COLD metrikos_read_loops metrikos_io metrikos_runtime metrikos_strings_cpu benchmark::benchmark metrikos::json metrikos::toml)
add_dependencies(metrikos_bench_cpu metrikos_build_info)
metrikos_library(bench SOURCES ceiling.cpp WITH KOKKOS metrikos_bench_cpu metrikos_distributed metrikos_io_points)
target_link_libraries(metrikos_bench_cpu PUBLIC metrikos_world)
