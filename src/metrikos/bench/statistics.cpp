#include "metrikos/bench/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace metrikos::bench {

Estimate estimate(Values values) {
  if (values.empty()) return {};
  std::sort(values.begin(), values.end());
  const std::size_t size = values.size();
  Estimate result{(values[size / 2] + values[(size - 1) / 2]) / 2};
  // The number of values below the true median is binomial. Each end moves in while its tail holds 2.5% or
  // less.
  double log_term = -static_cast<double>(size) * std::log(2.0), tail = std::exp(log_term);
  for (std::size_t k = 0; tail <= 0.025; ++k) {
    result.low = values[k];
    result.high = values[size - 1 - k];
    log_term += std::log(static_cast<double>(size - k) / static_cast<double>(k + 1));
    tail += std::exp(log_term);
  }
  return result;
}

bool is_noisy(const Values& values) {
  if (values.empty()) return false;
  Estimate own = estimate(values);
  if (std::isnan(own.low)) {
    own.low = *std::min_element(values.begin(), values.end());
    own.high = *std::max_element(values.begin(), values.end());
  }
  return !own.is_within(0.2);
}

double spread(Values values) {
  if (values.size() < 2) return not_a_number;
  std::sort(values.begin(), values.end());
  const std::size_t quarter = values.size() / 4;
  return (values[values.size() - 1 - quarter] - values[quarter]) / 2 / estimate(values).median;
}

Values over_the_others(const Values& times) {
  Values sorted = times, ratios(times.size(), not_a_number);
  if (times.size() < 2) return ratios;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t others = times.size() - 1;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto other = [&](std::size_t k) { return sorted[sorted[k] < times[i] ? k : k + 1]; };
    ratios[i] = 2 * times[i] / (other((others - 1) / 2) + other(others / 2));
  }
  return ratios;
}

}  // namespace metrikos::bench
