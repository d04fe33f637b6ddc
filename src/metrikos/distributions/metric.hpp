// The distribution metrics, their options, and the plan by which the kernels compute one.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "metrikos/distributions/table.hpp"

namespace metrikos::distributions {

#define METRIKOS_ROW(id, ...) id,
enum class Metric { METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_ROW) };

/// What a pass sums. `power` is sum p^(1-t) q^t; `totals` is only the weights.
enum class Formula { totals, METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_SKIP_ROW) power };
#undef METRIKOS_ROW

struct MetricInfo {
  Metric id;
  const char *name, *title;
  int inputs;
  bool takes_base, takes_alpha;
  const char* meaning;
};

#define METRIKOS_ROW(id, Struct, ...) MetricInfo{Metric::id, __VA_ARGS__},
inline constexpr std::array metrics{METRIKOS_DISTRIBUTION_METRICS(METRIKOS_ROW, METRIKOS_ROW)};
#undef METRIKOS_ROW

/// Throws InputError, listing the metrics, when there is none of this name.
const MetricInfo& find_metric(const std::string& name);

/// What a NaN in an input does. `omit` leaves it out, with the other input's element at its place. `propagate`
/// makes its distribution's value NaN.
enum class NanPolicy { raise, omit, propagate };

/// Throws InputError, which calls the setting `option`, for any other word than the policies' names.
NanPolicy parse_nan_policy(const std::string& word, const std::string& option);

/// Whether the word names a convention that doubles Hellinger's distance. Throws InputError for an unknown one.
bool parse_hellinger_convention(const std::optional<std::string>& word);

struct Options {
  Metric metric = Metric::entropy;
  std::optional<double> base = {}, alpha = {};
  bool normalize = true;
  bool doubled_hellinger = false;  ///< entropy-gpu's convention
  bool empty_is_nan = false;       ///< an all-zero slice along an axis gives NaN, not an error
  bool logs = false;               ///< the inputs are logarithms of weights
  NanPolicy nan = NanPolicy::raise;
};

/// Options, checked and reduced to what a kernel needs.
struct Plan {
  Metric metric;
  Formula formula;
  int inputs;
  bool swapped;   ///< the formula sees q, p; this keeps t at or below 1/2
  double t;       ///< the exponent of the formula's second input
  double factor;  ///< base, convention and order, applied last
  bool normalize, empty_is_nan;
  bool logs = false;
  NanPolicy nan = NanPolicy::raise;
};

/// Throws InputError for an option that the metric does not take, or a value out of range.
Plan make_plan(const Options& options);

/// The work of the fast pass for one element.
struct Operations {
  int arithmetic = 0;  ///< a multiply-add is two, and a division or a root one
  int logarithms = 0, log_ratios = 0, exponentials = 0;
};

Operations operations_of(Formula formula);

/// Whether the formula needs q scaled to the sum of p before it starts.
bool matches_sums(Formula formula);

/// Whether pairs of rows can be summed like a matrix product.
bool can_use_panels(Formula formula);

}  // namespace metrikos::distributions
