#include "metrikos/distributions/metric.hpp"

#include <fmt/format.h>

#include <cmath>

#include "metrikos/core/error.hpp"
#include "metrikos/distributions/formulas.hpp"

namespace metrikos::distributions {
namespace {

struct Rule {
  Formula formula;
  double lowest_order;
  void (*configure)(Plan&, double);
};

#define METRIKOS_OWN(id, Struct, ...) \
  Rule{Formula::id, scalar::Struct::lowest_order, scalar::Struct::configure},
#define METRIKOS_BORROWED(id, Struct, ...) METRIKOS_OWN(totals, Struct, id)
constexpr std::array rules{METRIKOS_DISTRIBUTION_METRICS(METRIKOS_OWN, METRIKOS_BORROWED)};

void check(const Options& options, const MetricInfo& info, double least) {
  if (options.base && !info.takes_base) throw InputError(fmt::format("{} takes no base", info.name));
  if (options.base && !(*options.base > 0 && *options.base != 1 && std::isfinite(*options.base))) {
    throw InputError(fmt::format("the base must be positive, finite and not 1, but is {}", *options.base));
  }
  if (options.alpha.has_value() != info.takes_alpha) {
    throw InputError(fmt::format("{} {} alpha", info.name, info.takes_alpha ? "needs an order," : "takes no"));
  }
  if (options.alpha && !(*options.alpha >= least && *options.alpha <= 1e100)) {
    throw InputError(fmt::format("alpha must be from {} to 1e+100, but is {}", least, *options.alpha));
  }
  if (options.doubled_hellinger && info.id != Metric::hellinger) {
    throw InputError("the entropy-gpu convention applies to hellinger only");
  }
}

}  // namespace

const MetricInfo& find_metric(const std::string& name) {
  std::string choices;
  for (const MetricInfo& info : metrics) {
    if (name == info.name) return info;
    choices += (choices.empty() ? "" : ", ") + std::string(info.name);
  }
  throw InputError(fmt::format("there is no distribution metric '{}'; choose from {}", name, choices));
}

NanPolicy parse_nan_policy(const std::string& word, const std::string& option) {
  if (word == "raise") return NanPolicy::raise;
  if (word == "omit") return NanPolicy::omit;
  if (word == "propagate") return NanPolicy::propagate;
  throw InputError(fmt::format("{} must be 'raise', 'omit' or 'propagate', not '{}'", option, word));
}

Plan make_plan(const Options& options) {
  const MetricInfo& info = metrics.at(static_cast<std::size_t>(options.metric));
  const Rule& rule = rules.at(static_cast<std::size_t>(options.metric));
  check(options, info, rule.lowest_order);
  const double factor = options.base ? 1 / std::log(*options.base) : options.doubled_hellinger ? 2 : 1;
  Plan plan{info.id, rule.formula,      info.inputs,          false,        0,
            factor,  options.normalize, options.empty_is_nan, options.logs, options.nan};
  rule.configure(plan, options.alpha.value_or(0));
  return plan;
}

Operations operations_of(Formula formula) {
  return scalar::with_formula(formula, [](auto f) { return decltype(f)::operations; });
}

bool matches_sums(Formula formula) {
  return scalar::with_formula(formula, [](auto f) { return decltype(f)::matches_sums; });
}

bool can_use_panels(Formula formula) {
  return scalar::with_formula(formula, [](auto f) { return has_factors<decltype(f)>; });
}

bool parse_hellinger_convention(const std::optional<std::string>& word) {
  if (word && *word != "entropy-gpu")
    throw InputError("the only convention is 'entropy-gpu', not '" + *word + "'");
  return word.has_value();
}

}  // namespace metrikos::distributions
