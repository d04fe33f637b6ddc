metrikos_library(advise
  SOURCES advice.cpp costs.cpp cpu_rules.cpp disassembly.cpp gpu_rules.cpp
          ncu_reader.cpp perf_reader.cpp process.cpp profile.cpp render.cpp
          sass.cpp
  WITH COLD metrikos_core metrikos::csv metrikos::json ${CMAKE_DL_LIBS})
