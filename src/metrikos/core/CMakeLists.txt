metrikos_library(core SOURCES caller.cpp error.cpp isa.cpp log.cpp shape.cpp WITH HIGHWAY)
target_compile_definitions(metrikos_core PRIVATE ${backend_definition})
metrikos_library(device SOURCES gather.cpp host_tasks.cpp sort.cpp WITH KOKKOS UNITY metrikos_core)
metrikos_library(runtime SOURCES runtime.cpp WITH KOKKOS COLD metrikos_core)
