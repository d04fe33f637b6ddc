#include "metrikos/distributions/metric.hpp"

#include <fmt/format.h>

#include <cmath>

#include "metrikos/core/error.hpp"

namespace metrikos::distributions {
namespace {

void check(const Options& options, const MetricInfo& info) {
  if (options.base && !info.takes_base) throw InputError(fmt::format("{} takes no base", info.name));
  if (options.base && !(*options.base > 0 && *options.base != 1 && std::isfinite(*options.base))) {
    throw InputError(fmt::format("the base must be positive, finite and not 1, but is {}", *options.base));
  }
  if (options.alpha.has_value() != info.takes_alpha) {
    throw InputError(fmt::format("{} {} alpha", info.name, info.takes_alpha ? "needs an order," : "takes no"));
  }
  const double least = info.id == Metric::renyi ? 0 : -1e100;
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

Plan make_plan(const Options& options) {
  const MetricInfo& info = metrics.at(static_cast<std::size_t>(options.metric));
  check(options, info);
  const double factor = options.base ? 1 / std::log(*options.base) : options.doubled_hellinger ? 2 : 1;
  const auto plan = [&](Formula formula, bool swapped = false, double t = 0, double divisor = 1) {
    return Plan{info.id, formula,          info.inputs,       swapped,
                t,       factor / divisor, options.normalize, options.empty_is_nan};
  };
  const double a = options.alpha.value_or(0);
  switch (info.id) {
    case Metric::entropy: return plan(Formula::entropy);
    case Metric::cross_entropy: return plan(Formula::cross_entropy);
    case Metric::kl: return plan(Formula::kl);
    case Metric::js: return plan(Formula::js);
    case Metric::hellinger: return plan(Formula::hellinger, false, 0.5);
    case Metric::alpha: {
      const double t = (1 - std::fabs(a)) / 2;
      return t == 0 ? plan(Formula::kl, a > 0) : plan(Formula::power, a > 0, t, t * (t - 1));
    }
    case Metric::renyi: break;
  }
  return a == 1 ? plan(Formula::kl) : plan(Formula::power, a < 0.5, a < 0.5 ? a : 1 - a, a - 1);
}

}  // namespace metrikos::distributions
