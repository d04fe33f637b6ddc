// The distribution metrics, their options, and the plan by which the kernels compute one.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace metrikos::distributions {

enum class Metric { entropy, cross_entropy, kl, js, hellinger, alpha, renyi };

struct MetricInfo {
  Metric id;
  const char *name, *title;
  int inputs;
  bool takes_base, takes_alpha;
  const char* meaning;
};

/// Feeds the flags, `list`, the Python module and the suites.
inline constexpr std::array<MetricInfo, 7> metrics{{
    {Metric::entropy, "entropy", "Entropy", 1, true, false, "-sum p log p"},
    {Metric::cross_entropy, "cross-entropy", "Cross-entropy", 2, true, false, "-sum p log q"},
    {Metric::kl, "kl", "KL divergence", 2, true, false, "sum p log(p/q)"},
    {Metric::js, "js", "JS divergence", 2, true, false, "(KL(p, m) + KL(q, m))/2 with m = (p + q)/2"},
    {Metric::hellinger, "hellinger", "Hellinger distance", 2, false, false, "sqrt(sum (sqrt p - sqrt q)^2/2)"},
    {Metric::alpha, "alpha", "Alpha divergence", 2, false, true, "4/(1-a^2) (1 - sum p^((1-a)/2) q^((1+a)/2))"},
    {Metric::renyi, "renyi", "Renyi divergence", 2, true, true, "log(sum p^a q^(1-a))/(a-1)"},
}};

/// Throws InputError, listing the metrics, when there is none of this name.
const MetricInfo& find_metric(const std::string& name);

struct Options {
  Metric metric = Metric::entropy;
  std::optional<double> base = {}, alpha = {};
  bool normalize = true;
  bool doubled_hellinger = false;  ///< entropy-gpu's convention
  bool empty_is_nan = false;       ///< an all-zero slice along an axis gives NaN, not an error
};

/// What a pass sums. `power` is sum p^(1-t) q^t; `totals` is only the weights.
enum class Formula { totals, entropy, cross_entropy, kl, js, hellinger, power };

/// Options, checked and reduced to what a kernel needs.
struct Plan {
  Metric metric;
  Formula formula;
  int inputs;
  bool swapped;   ///< the formula sees q, p; this keeps t at or below 1/2
  double t;       ///< the exponent of the formula's second input
  double factor;  ///< base, convention and order, applied last
  bool normalize, empty_is_nan;
};

/// Throws InputError for an option that the metric does not take, or a value out of range.
Plan make_plan(const Options& options);

}  // namespace metrikos::distributions
