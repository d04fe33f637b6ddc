metrikos_library(advise
  SOURCES advice.cpp costs.cpp cpu_rules.cpp disassembly.cpp gpu_rules.cpp ncu_reader.cpp perf_reader.cpp profile.cpp
          render.cpp sass.cpp
  WITH COLD UNITY metrikos_io metrikos_io_json metrikos::json ${CMAKE_DL_LIBS})
