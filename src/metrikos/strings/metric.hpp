// The table of string scorers. docs/architecture.md says how to add one.
#pragma once

#include <array>
#include <string>

/// ROW(id, name, title, meaning). `scorers::id()`, in scorers/id.hpp, returns the scorer. The table feeds
/// `compute`, `list`, the suite, the Python module and the public functions.
#define METRIKOS_STRING_SCORERS(ROW)                         \
  ROW(jaro, "jaro", "Jaro", "Jaro similarity of every pair") \
  ROW(jaro_winkler, "jaro-winkler", "Jaro-Winkler", "the same, with a bonus for a common prefix")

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

/// Throws InputError, listing the metrics, when there is none of this name.
const MetricInfo& find_metric(const std::string& name);

}  // namespace metrikos::strings
