metrikos_include_all(strings/scorers)
metrikos_library(strings_cpu
  SOURCES cpu/match_sink.cpp cpu/panels.cpp cpu/tile.cpp device/lists.cpp matches.cpp metric.cpp string_set.cpp
  WITH HIGHWAY metrikos_core)
metrikos_library(strings SOURCES kernels.cpp WITH KOKKOS metrikos_strings_cpu metrikos_device)
