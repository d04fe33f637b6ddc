# A target for each folder, so that the linker keeps dependencies pointing one way. A kernel folder has two:
# NAME_cpu holds what needs no Kokkos, the vector loops included, and never goes to a GPU compiler.

metrikos_library(math SOURCES math/error.cpp math/exact_sum.cpp math/isa.cpp math/shape.cpp WITH HIGHWAY)
target_compile_definitions(metrikos_math PRIVATE ${backend_definition})
metrikos_library(runtime SOURCES math/runtime.cpp WITH KOKKOS metrikos_math)

metrikos_library(distributions_cpu
  SOURCES distributions/cpu.cpp distributions/evaluate.cpp distributions/metric.cpp
  WITH HIGHWAY metrikos_math)
metrikos_library(distributions
  SOURCES distributions/axis.cpp distributions/whole.cpp
  WITH KOKKOS metrikos_distributions_cpu)

metrikos_library(strings_cpu
  SOURCES strings/cpu.cpp strings/match_sink.cpp strings/matches.cpp strings/panels.cpp strings/string_set.cpp
  WITH HIGHWAY metrikos_math)
metrikos_library(strings SOURCES strings/kernels.cpp WITH KOKKOS metrikos_strings_cpu)

metrikos_library(points_cpu SOURCES points/bins.cpp points/cpu.cpp points/plan.cpp points/split.cpp WITH HIGHWAY metrikos_math)
metrikos_library(points SOURCES points/cells.cpp points/kernels.cpp WITH KOKKOS metrikos_points_cpu)

add_library(metrikos_kernels INTERFACE)
target_link_libraries(metrikos_kernels INTERFACE metrikos_distributions metrikos_points metrikos_strings
                      "$<INSTALL_INTERFACE:Kokkos::kokkos>")

metrikos_library(mpi SOURCES mpi/messages.cpp mpi/placement.cpp mpi/regions.cpp mpi/world.cpp
                     WITH metrikos_math MPI::MPI_C)
metrikos_library(mpi_kernels SOURCES mpi/pair_counts.cpp WITH KOKKOS metrikos_mpi metrikos_points)

metrikos_library(io
  SOURCES io/array.cpp io/hdf5.cpp io/hdf5_dataset.cpp io/hdf5_read.cpp io/hdf5_write.cpp io/layout.cpp
          io/output.cpp io/point_options.cpp io/records.cpp io/spec.cpp io/strings.cpp io/table.cpp io/text.cpp
  WITH metrikos_math metrikos_points_cpu HDF5::HDF5 MPI::MPI_C metrikos::csv metrikos::lzf metrikos::utf8proc)

metrikos_library(advise
  SOURCES advise/advice.cpp advise/costs.cpp advise/cpu_rules.cpp advise/disassembly.cpp advise/gpu_rules.cpp
          advise/ncu_reader.cpp advise/perf_reader.cpp advise/process.cpp advise/profile.cpp advise/render.cpp
          advise/sass.cpp
  WITH COLD metrikos_math metrikos::csv metrikos::json ${CMAKE_DL_LIBS})

foreach(target metrikos_mpi metrikos_io)
  target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endforeach()

string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} -ffp-contract=off -fno-math-errno" flags)
set(build_info "${CMAKE_CURRENT_BINARY_DIR}/build.cpp")
add_custom_target(metrikos_build_info BYPRODUCTS "${build_info}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DOUT=${build_info}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" "-DFLAGS=${flags}"
          "-DPYTHON=${Python_EXECUTABLE}" -P "${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake")

metrikos_library(read_loops SOURCES bench/read_loops.cpp WITH HIGHWAY metrikos_math)
metrikos_library(bench_cpu
  SOURCES bench/config.cpp bench/context.cpp bench/folder.cpp bench/generate.cpp bench/inputs.cpp bench/peers.cpp
          bench/python.cpp bench/results.cpp bench/runner.cpp bench/suite.cpp
          bench/summary.cpp bench/table.cpp bench/timing.cpp "${build_info}"
  WITH COLD metrikos_read_loops metrikos_io metrikos_mpi metrikos_runtime metrikos_strings_cpu benchmark::benchmark metrikos::json metrikos::toml)
add_dependencies(metrikos_bench_cpu metrikos_build_info)
metrikos_library(bench SOURCES bench/ceiling.cpp bench/read_points.cpp WITH KOKKOS metrikos_bench_cpu metrikos_mpi_kernels)
