#include "metrikos/strings/metric.hpp"

#include "metrikos/core/error.hpp"

namespace metrikos::strings {

const MetricInfo& find_metric(const std::string& name) {
  std::string names;
  for (const MetricInfo& metric : metrics) {
    if (name == metric.name) return metric;
    names += (names.empty() ? "" : ", ") + std::string(metric.name);
  }
  throw InputError("there is no string metric '" + name + "'; choose from " + names);
}

}  // namespace metrikos::strings
