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

std::string case_name(const std::string& suite, const Group& group, const Case& own) {
  return case_name(suite, group, own.variant) + own.parameters.suffix();
}

double Parameters::operator[](const std::string& key) const {
  for (const Value& own : values) {
    if (own.key == key) return own.value;
  }
  throw InputError("the key '" + key + "' is not among those that were swept");
}

bool Parameters::are_defaults() const { return suffix().empty(); }

std::string Parameters::suffix() const {
  std::string text;
  for (const Value& own : values) text += own.is_default ? "" : fmt::format("/{}:{}", own.key, own.value);
  return text;
}

}  // namespace metrikos::bench
