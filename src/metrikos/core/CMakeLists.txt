metrikos_library(core SOURCES caller.cpp display_table.cpp dry_run.cpp isa.cpp log.cpp memory_limit.cpp shape.cpp
                              WITH HIGHWAY UNITY)
set_source_files_properties(isa.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # the model of a GPU links its own
target_compile_definitions(metrikos_core PRIVATE ${backend_definition})
metrikos_library(launch SOURCES gather.cpp host_tasks.cpp sort.cpp WITH KOKKOS UNITY metrikos_core)
metrikos_library(runtime SOURCES runtime.cpp WITH KOKKOS COLD metrikos_core)
