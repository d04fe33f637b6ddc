# The `compute` command. It does not link the harness.
metrikos_library(compute_output
  SOURCES array_output.cpp each.cpp group_output.cpp histogram_output.cpp match_output.cpp output.cpp parquet_output.cpp
          forecast_output.cpp plot.cpp progress.cpp
          lasting_array.cpp resumable_job.cpp resumed_array.cpp resumed_matches.cpp
  WITH UNITY metrikos_io metrikos_io_json metrikos::json)
metrikos_library(compute
  SOURCES compute.cpp compute_distributions.cpp compute_points.cpp compute_strings.cpp keyed_lists.cpp point_inputs.cpp
  WITH KOKKOS COLD UNITY metrikos_compute_output metrikos_catalogues metrikos_distributed metrikos_io_points)

set(METRIKOS_PART bench)
metrikos_library(command_line SOURCES arguments.cpp program.cpp WITH COLD UNITY metrikos_bench_cpu metrikos::cli11 metrikos::json)
metrikos_library(bench_main SOURCES bench_main.cpp WITH COLD metrikos_command_line)
target_link_libraries(metrikos_bench_main PUBLIC metrikos_bench)
set_target_properties(metrikos_bench_main PROPERTIES EXPORT_NAME bench_main)

add_executable(metrikos_program advise.cpp info.cpp list.cpp main.cpp python.cpp)
metrikos_target(metrikos_program COLD UNITY metrikos_advise metrikos_command_line metrikos_compute metrikos_bench
                metrikos_synthetic metrikos_world)
set_target_properties(metrikos_program PROPERTIES OUTPUT_NAME metrikos)
