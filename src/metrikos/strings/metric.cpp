#include "metrikos/strings/metric.hpp"

#include <fmt/format.h>

#include "metrikos/core/error.hpp"

namespace metrikos::strings {

void Scoring::check() const {
  if (prefix_weight && metric != Metric::jaro_winkler)
    throw InputError("only Jaro-Winkler has a prefix weight");
  if (prefix_weight && !(*prefix_weight >= 0 && *prefix_weight <= 1))
    throw InputError(fmt::format("the prefix weight must be from 0 to 1, not {}", *prefix_weight));
}

const MetricInfo& find_metric(const std::string& name) {
  std::string names;
  for (const MetricInfo& metric : metrics) {
    if (name == metric.name) return metric;
    names += (names.empty() ? "" : ", ") + std::string(metric.name);
  }
  throw InputError("there is no string metric '" + name + "'; choose from " + names);
}

}  // namespace metrikos::strings
