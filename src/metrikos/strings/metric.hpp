// The table of string scorers. docs/architecture.md says how to add one.
#pragma once

#include <array>
#include <optional>
#include <string>

/// ROW(id, name, title, meaning). `scorers::id()`, in scorers/id.hpp, returns the scorer. The table feeds
/// `compute`, `list`, the suite, the Python module and the public functions.
#define METRIKOS_STRING_SCORERS(ROW)                                                                \
  ROW(jaro, "jaro", "Jaro", "Jaro similarity of every pair")                                        \
  ROW(jaro_winkler, "jaro-winkler", "Jaro-Winkler", "the same, with a bonus for a common prefix")   \
  ROW(levenshtein, "levenshtein", "Levenshtein", "1 less the edit distance over the longer length") \
  ROW(indel, "indel", "Indel", "the same with no substitutions, over both lengths")                 \
  ROW(osa, "osa", "OSA", "Levenshtein, with a swap of two neighbours as one edit")

namespace metrikos::strings {

#define METRIKOS_ROW(id, ...) id,
enum class Metric { METRIKOS_STRING_SCORERS(METRIKOS_ROW) };
#undef METRIKOS_ROW

struct MetricInfo {
  Metric id;
  const char *name, *title, *meaning;
};

#define METRIKOS_ROW(id, ...) MetricInfo{Metric::id, __VA_ARGS__},
inline constexpr std::array metrics{METRIKOS_STRING_SCORERS(METRIKOS_ROW)};
#undef METRIKOS_ROW

/// A metric with its options.
struct Scoring {
  Metric metric;
  std::optional<double> prefix_weight;  ///< Winkler's bonus for each letter of a common prefix
  bool distance;  ///< results are numbers of edits, and NaN for a missing string, in place of scores

  Scoring(Metric metric = {}, std::optional<double> prefix_weight = {}, bool distance = false)
      : metric(metric), prefix_weight(prefix_weight), distance(distance) {}
  operator Metric() const { return metric; }

  bool counts_edits() const;

  /// Throws InputError for an option that is out of range, or that the metric does not have.
  void check() const;
};

/// Throws InputError, listing the metrics, when there is none of this name.
const MetricInfo& find_metric(const std::string& name);

}  // namespace metrikos::strings
