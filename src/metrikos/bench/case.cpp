#include "metrikos/bench/case.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace metrikos::bench {

std::string case_name(const std::string& suite, const Group& group, const std::string& variant) {
  std::string workload = group.workload;
  workload.erase(std::remove(workload.begin(), workload.end(), ','), workload.end());
  std::replace(workload.begin(), workload.end(), ' ', '_');
  return fmt::format("{}/{}/{}/{}/{}{}", suite, group.metric, variant, name(group.precision), group.n,
                     workload.empty() ? "" : "/" + workload);
}

}  // namespace metrikos::bench
