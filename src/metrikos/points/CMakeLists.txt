metrikos_include_all(points/binnings)
metrikos_library(points_loops
  SOURCES bins.cpp cosmology.cpp cpu/count.cpp cpu/histogram.cpp cpu/split.cpp device/quick_bins.cpp estimators.cpp
          grid.cpp plan.cpp lattice.cpp random_pairs.cpp spacing.cpp
  WITH HIGHWAY UNITY metrikos_checkpoint metrikos_numerics)
set_source_files_properties(cpu/count.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it includes itself
metrikos_family(points
  SOURCES analyse.cpp arrays.cpp context.cpp counter.cpp forest.cpp patches.cpp reader.cpp sets.cpp validate.cpp
          frame_box.cpp frame_sums.cpp images.cpp parts.cpp steps.cpp survey.cpp
  CPU cpu/backend.cpp cpu/cells.cpp
  DEVICE device/backend.cpp)
