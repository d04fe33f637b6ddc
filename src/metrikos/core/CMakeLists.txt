metrikos_library(core SOURCES error.cpp isa.cpp shape.cpp WITH HIGHWAY)
target_compile_definitions(metrikos_core PRIVATE ${backend_definition})
metrikos_library(device SOURCES sort.cpp WITH KOKKOS metrikos_core)
metrikos_library(runtime SOURCES runtime.cpp WITH KOKKOS COLD metrikos_core)
