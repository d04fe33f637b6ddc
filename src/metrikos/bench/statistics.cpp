#include "metrikos/bench/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace metrikos::bench {

Estimate estimate(std::vector<double> values) {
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

bool is_noisy(const std::vector<double>& values) {
  if (values.empty()) return false;
  Estimate interval = estimate(values);
  if (std::isnan(interval.low)) {
    interval.low = *std::min_element(values.begin(), values.end());
    interval.high = *std::max_element(values.begin(), values.end());
  }
  return !interval.is_within(0.2);
}

double spread(std::vector<double> values) {
  if (values.size() < 2) return not_a_number;
  std::sort(values.begin(), values.end());
  const std::size_t quarter = values.size() / 4;
  return (values[values.size() - 1 - quarter] - values[quarter]) / 2 / estimate(values).median;
}

std::vector<double> over_the_others(const std::vector<double>& times) {
  std::vector<double> sorted = times, ratios(times.size(), not_a_number);
  if (times.size() < 2) return ratios;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t others = times.size() - 1;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto other = [&](std::size_t k) { return sorted[sorted[k] < times[i] ? k : k + 1]; };
    ratios[i] = 2 * times[i] / (other((others - 1) / 2) + other(others / 2));
  }
  return ratios;
}

std::vector<double> by_period(const std::vector<double>& rounds) {
  const std::size_t count = std::clamp<std::size_t>(rounds.size() / 5, 1, most_periods);
  std::vector<double> medians;
  for (std::size_t period = 0; period < count; ++period) {
    std::vector<double> own;
    for (std::size_t k = period * rounds.size() / count; k < (period + 1) * rounds.size() / count; ++k) {
      if (rounds[k] > 0) own.push_back(rounds[k]);
    }
    medians.push_back(estimate(own).median);
  }
  return medians;
}

}  // namespace metrikos::bench
