// The definitions, written plainly in long double. They share no code with the kernels.
#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "metrikos/core/portable.hpp"
#include "metrikos/distributions/metric.hpp"

namespace metrikos::suites {

struct Reference {
  distributions::Metric metric;
  long double a = 0;

  /// Of normalised weights.
  long double term(long double p, long double q) const {
    using distributions::Metric;
    const auto relative = [](long double x, long double y) { return x > 0 ? x * std::log(x / y) : 0; };
    switch (metric) {
      case Metric::entropy: return -relative(p, 1);
      case Metric::cross_entropy: return p > 0 ? -p * std::log(q) : 0;
      case Metric::kl: return relative(p, q);
      case Metric::js: return (relative(p, (p + q) / 2) + relative(q, (p + q) / 2)) / 2;
      case Metric::hellinger: return (std::sqrt(p) - std::sqrt(q)) * (std::sqrt(p) - std::sqrt(q)) / 2;
      case Metric::alpha:
        return p > 0 && q > 0 ? p * std::exp((1 + a) / 2 * std::log(q / p))
               : p + q > 0    ? std::pow(p, (1 - a) / 2) * std::pow(q, (1 + a) / 2)
                              : 0;
      case Metric::renyi: return p > 0 ? p * std::exp((1 - a) * std::log(q / p)) : 0;
    }
    return not_a_number;  // a new metric fails every test until it is defined above
  }

  double value(long double sum) const {
    using distributions::Metric;
    if (metric == Metric::hellinger) sum = std::sqrt(sum);
    if (metric == Metric::alpha) sum = 4 / (1 - a * a) * (1 - sum);
    if (metric == Metric::renyi) sum = std::log(sum) / (a - 1);
    return static_cast<double>(sum);
  }

  /// Of `count` weights `stride` apart.
  template <class Real>
  double operator()(const Real* p, const Real* q, Index count, Index stride = 1) const {
    const auto in_turn = [](Index blocks, const auto& body) {
      for (Index block = 0; block < blocks; ++block) body(block);
    };
    return (*this)(p, q, count, stride, in_turn, [](long double sum) { return sum; });
  }

  /// `for_each(blocks, body)` may share the work among threads, and `merge` sums over ranks.
  template <class Real, class ForEach, class Merge>
  double operator()(const Real* p, const Real* q, Index count, Index stride, const ForEach& for_each,
                    const Merge& merge) const {
    constexpr Index block_size = 4096;
    std::vector<long double> parts(ceil_div(count, block_size));
    const auto sum = [&](const auto& element) {
      for_each(static_cast<Index>(parts.size()), [&](Index block) {
        long double part = 0;
        for (Index i = block * block_size; i < lesser((block + 1) * block_size, count); ++i)
          part += element(i * stride);
        parts[block] = part;
      });
      return merge(std::accumulate(parts.begin(), parts.end(), 0.0L));
    };
    const long double total_p = sum([&](Index i) { return p[i]; }),
                      total_q = sum([&](Index i) { return q[i]; });
    const long double terms = sum([&](Index i) { return term(p[i] / total_p, q[i] / total_q); });
    // These two take the sum's distance from 1, which the rounded shares themselves miss by some 1e-18.
    const bool is_power = metric == distributions::Metric::alpha || metric == distributions::Metric::renyi;
    return value(is_power ? terms / sum([&](Index i) { return p[i] / total_p; }) : terms);
  }
};

}  // namespace metrikos::suites
