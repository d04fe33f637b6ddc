metrikos_include_all(strings/scorers)
metrikos_library(strings_loops
  SOURCES cpu/aligned.cpp cpu/match_sink.cpp cpu/panels.cpp cpu/tables.cpp cpu/tile.cpp device/lists.cpp fold.cpp
          groups.cpp keys.cpp matches.cpp metric.cpp order.cpp prepared_list.cpp repeats.cpp string_set.cpp
          cpu/candidates.cpp cpu/verifier.cpp search/bags.cpp search/estimates.cpp search/filter.cpp
          search/partitions.cpp search/planner.cpp search/search.cpp search/sort.cpp search/starts.cpp
          search/table.cpp
  WITH HIGHWAY UNITY metrikos_core metrikos::utf8proc)
set_source_files_properties(cpu/candidates.cpp cpu/tile.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # each includes itself
# A GPU build has the CPU's engine too, for the pairs that it leaves to the host.
metrikos_family(strings SOURCES aligned_columns.cpp cpu/engine.cpp engine.cpp scorer.cpp
                DEVICE device/candidates.cpp device/engine.cpp)
