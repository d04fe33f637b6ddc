metrikos_include_all(points/binnings)
metrikos_library(points_cpu
  SOURCES bins.cpp cpu/count.cpp cpu/histogram.cpp cpu/split.cpp device/quick_bins.cpp estimators.cpp grid.cpp plan.cpp
          spacing.cpp
  WITH HIGHWAY UNITY metrikos_core)
set_source_files_properties(cpu/count.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it includes itself
metrikos_library(points SOURCES admit.cpp cells.cpp counter.cpp forest.cpp kernels.cpp patches.cpp sets.cpp
                 WITH KOKKOS UNITY metrikos_points_cpu metrikos_device)
