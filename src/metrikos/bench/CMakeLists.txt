string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} -ffp-contract=off -fno-math-errno" flags)
set(build_info "${CMAKE_CURRENT_BINARY_DIR}/build.cpp")
add_custom_target(metrikos_build_info BYPRODUCTS "${build_info}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DOUT=${build_info}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" "-DFLAGS=${flags}"
          -P "${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake")

metrikos_library(memory_loops SOURCES memory_loops.cpp WITH HIGHWAY metrikos_core)
metrikos_library(bench_cpu
  SOURCES case.cpp config.cpp context.cpp folder.cpp hardware.cpp load.cpp peer_process.cpp results.cpp rows.cpp runner.cpp
          soak_table.cpp statistics.cpp suite.cpp summary.cpp summary_csv.cpp summary_tables.cpp timer.cpp timing.cpp "${build_info}"
  WITH COLD UNITY metrikos_io metrikos_io_json metrikos_runtime benchmark::benchmark metrikos::json)
# It changes with every commit.
set_source_files_properties("${build_info}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(metrikos_bench_cpu metrikos_build_info)
target_link_libraries(metrikos_bench_cpu PUBLIC metrikos_world)

metrikos_library(bench SOURCES ceiling.cpp WITH KOKKOS metrikos_memory_loops)
target_link_libraries(metrikos_bench PUBLIC metrikos_bench_cpu metrikos_distributed)
set_target_properties(metrikos_bench PROPERTIES EXPORT_NAME bench)
