metrikos_include_all(strings/scorers)
metrikos_library(strings_cpu
  SOURCES columns.cpp cpu/aligned.cpp cpu/match_sink.cpp cpu/panels.cpp cpu/tables.cpp cpu/tile.cpp device/lists.cpp
          matches.cpp metric.cpp repeats.cpp string_set.cpp
  WITH HIGHWAY UNITY metrikos_core)
set_source_files_properties(cpu/tile.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it includes itself
metrikos_library(strings SOURCES engine.cpp kernels.cpp WITH KOKKOS UNITY metrikos_strings_cpu metrikos_device)
