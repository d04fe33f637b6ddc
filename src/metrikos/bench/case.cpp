#include "metrikos/bench/case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/error.hpp"

namespace metrikos::bench {

std::string case_name(const std::string& suite, const Group& group, const std::string& variant) {
  std::string workload = group.workload;
  workload.erase(std::remove(workload.begin(), workload.end(), ','), workload.end());
  std::replace(workload.begin(), workload.end(), ' ', '_');
  return fmt::format("{}/{}/{}/{}/{}{}", suite, group.metric, variant, name(group.precision), group.n,
                     workload.empty() ? "" : "/" + workload);
}

std::string case_name(const std::string& suite, const Group& group, const Case& timed) {
  return case_name(suite, group, timed.variant) + timed.parameters.suffix();
}

double Parameters::operator[](const std::string& key) const {
  for (const Value& parameter : values) {
    if (parameter.key == key) return parameter.value;
  }
  throw InputError("the key '" + key + "' is not among those that were swept");
}

bool Parameters::are_defaults() const { return suffix().empty(); }

std::string Parameters::suffix() const {
  std::string text;
  for (const Value& parameter : values)
    text += parameter.is_default ? "" : fmt::format("/{}:{}", parameter.key, parameter.value);
  return text;
}

}  // namespace metrikos::bench
