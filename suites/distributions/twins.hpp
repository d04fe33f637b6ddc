// Calls the portable or the native divergences, over ranks.
#pragma once

#include "distributions/job.hpp"
#include "distributions/reference.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "variants.hpp"

namespace metrikos::suites::divergences {

/// Nothing for a metric that has no portable kernel.
inline std::optional<Formula> formula_of(const Reference& definition) {
  using distributions::Metric;
  const Metric metric = definition.metric;
  const auto a = static_cast<double>(definition.a);
  if (metric == Metric::entropy) return Formula{metric, Term::p_log_p};
  if (metric == Metric::cross_entropy) return Formula{metric, Term::p_log_q};
  if (metric == Metric::kl) return Formula{metric, Term::p_log_ratio};
  if (metric == Metric::js) return Formula{metric, Term::js};
  if (metric == Metric::hellinger) return Formula{metric, Term::root_gap};
  if (metric == Metric::alpha) return Formula{metric, Term::power, (1 + a) / 2};
  if (metric == Metric::renyi) return Formula{metric, Term::power, 1 - a};
  return std::nullopt;
}

/// Why plain sums could not give the metric of slices this long to the tolerance, or else an empty string.
inline std::string why_unfit(const Formula& formula, Index length) {
  if (length == 1) return "a slice of one element has the value 0, which plain sums miss by their rounding";
  const double t = formula.exponent,
               from_kl = std::fabs(formula.metric == distributions::Metric::alpha ? t * (1 - t) : t);
  if (formula.term == Term::power && (std::fabs(t) > 16 || from_kl < 1e-3))
    return "plain sums overflow or cancel at this alpha";
  return "";
}

/// Collective. The metric of one array, of which each rank has a part.
template <class Real>
double whole(Twin twin, Job<Real> job, double& communication) {
  const auto pass = [&](const Formula& formula) {
    job.formula = formula;
    const Sums own = twin == Twin::portable ? portable::sum(job) : native::sum(job);
    const Timed timed(communication);
    return formula.value(world().all_merge(own));
  };
  const Formula wanted = job.formula;
  if (wanted.term == Term::js) job.scale = pass({wanted.metric, Term::none});
  return pass(wanted);
}

template <class Real>
void along(Twin twin, const Job<Real>& job) {
  if (job.slices == 0) return;
  const auto pass = twin == Twin::portable ? portable::along<Real> : native::along<Real>;
  if (job.formula.term == Term::js) {
    Job<Real> totals = job;
    totals.formula.term = Term::none;
    pass(totals);
  }
  pass(job);
}

}  // namespace metrikos::suites::divergences
