# The three programs of scripts/simulate, as the target `simulation`.
find_library(METRIKOS_SIMGRID_LIBRARY simgrid)
find_path(METRIKOS_SIMGRID_INCLUDE smpi/mpi.h)
if(NOT METRIKOS_SIMGRID_LIBRARY OR NOT METRIKOS_SIMGRID_INCLUDE OR METRIKOS_GPU)
  return()
endif()

# SimGrid loads a copy of this module for each rank. What includes mpi.h is compiled again, against SimGrid's.
set(with_mpi ../metrikos/synthetic/recipes.cpp)
foreach(target metrikos_communicator metrikos_distributed)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources PREPEND ../metrikos/distributed/)
  list(APPEND with_mpi ${sources})
endforeach()
add_library(metrikos_simulated_ranks MODULE EXCLUDE_FROM_ALL ranks.cpp traffic.cpp turns.cpp workloads.cpp
                                                             ${with_mpi})
metrikos_target(metrikos_simulated_ranks KOKKOS UNITY metrikos_kernels metrikos_runtime metrikos::json
                "${METRIKOS_SIMGRID_LIBRARY}")
set_source_files_properties(traffic.cpp turns.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # they replace functions
target_include_directories(metrikos_simulated_ranks PRIVATE "${PROJECT_SOURCE_DIR}/suites")
target_include_directories(metrikos_simulated_ranks SYSTEM PRIVATE "${METRIKOS_SIMGRID_INCLUDE}/smpi"
                                                                   "${METRIKOS_SIMGRID_INCLUDE}")
# With muldefs the linker keeps the first definition of a function, which is the one in turns.cpp.
target_link_options(metrikos_simulated_ranks PRIVATE LINKER:-z,defs LINKER:-z,muldefs LINKER:--strip-debug)
set_target_properties(metrikos_simulated_ranks PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_executable(metrikos_record_simulation EXCLUDE_FROM_ALL record.cpp)
metrikos_target(metrikos_record_simulation COLD metrikos_command_line metrikos_suites metrikos_world metrikos::json)
add_executable(metrikos_stage_simulation EXCLUDE_FROM_ALL stage.cpp)
metrikos_target(metrikos_stage_simulation KOKKOS COLD metrikos_command_line metrikos_distributed metrikos_io_points
                metrikos_synthetic metrikos_io_json)
target_include_directories(metrikos_stage_simulation PRIVATE "${PROJECT_SOURCE_DIR}/suites")
add_custom_target(simulation DEPENDS metrikos_simulated_ranks metrikos_stage_simulation metrikos_record_simulation)
