# Object files, so that the tests can link the same program with suites of their own.
add_library(metrikos_cli OBJECT advise.cpp arguments.cpp compute.cpp info.cpp list.cpp main.cpp match_output.cpp output.cpp
                                histogram_output.cpp progress.cpp python.cpp)
metrikos_target(metrikos_cli COLD metrikos_advise metrikos_compute metrikos_bench_cpu metrikos::cli11 metrikos::json)

metrikos_library(compute
  SOURCES compute_distributions.cpp compute_points.cpp compute_strings.cpp
  WITH KOKKOS metrikos_bench metrikos_distributed)

add_executable(metrikos_program)
set_target_properties(metrikos_program PROPERTIES OUTPUT_NAME metrikos)
target_link_libraries(metrikos_program PRIVATE metrikos_cli metrikos_suites)
