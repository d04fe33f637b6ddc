// Steps of the distribution metrics that release 0.1's kernels.hpp brought in, over the formulas that now hold
// them. They choose the formula at run time, so they are for the host. Only forwarders include this folder.
#pragma once

#include "metrikos/distributions/careful.hpp"

namespace metrikos::distributions {

inline double present(const Plan& plan, double core) {
  return scalar::with_formula(plan.formula, [&](auto f) { return scalar::present<decltype(f)>(plan, core); });
}

inline double present_fast(const Plan& plan, double core, double p, double q) {
  return scalar::with_formula(plan.formula,
                              [&](auto f) { return scalar::present_fast<decltype(f)>(plan, core, p, q); });
}

inline double as_given(const Plan& plan, double core, const Scales& scales) {
  return scalar::with_formula(plan.formula, [&](auto f) { return f.as_given(plan, core, scales).core; });
}

inline bool survives_scaling(const Plan& plan, double core, double /*given*/, const Scales& scales) {
  return scalar::with_formula(plan.formula,
                              [&](auto f) { return f.as_given(plan, core, scales).keeps_accuracy; });
}

namespace careful {

METRIKOS_FN double value_of(const Total& total) { return std::ldexp(total.mantissa.high, total.exponent); }

METRIKOS_FN Total total_of(Tally survey, int input) { return Survey(survey).total(input); }

METRIKOS_FN void survey(Tally& tally, double x, int input, Index index) { Survey(tally).add(x, input, index); }

/// Of two shares, with y = log(q/p).
METRIKOS_FN double js_term(double p, double q, double y) {
  y = std::fabs(y);
  const double z = std::tanh(y / 2);
  return y < 1 ? (p + q) / 4 * (std::log1p(-z * z) + z * y)
               : ((p + q) * (ln2 - std::log1p(std::exp(-y))) - lesser(p, q) * y) / 2;
}

inline void add_term(Tally& tally, const Pass& pass, double weight_p, double weight_q) {
  scalar::with_formula(pass.formula,
                       [&](auto f) { f.add_carefully(Terms(tally), pass, Element(pass, weight_p, weight_q)); });
}

template <class Real>
Tally tally_of(const Pass& pass, const Real* p, const Real* q, Index count, Index stride, Index first) {
  return scalar::with_formula(pass.formula, [&](auto f) {
    const Stretch input{
        {p, element_type_of<Real>, 0, stride}, {q, element_type_of<Real>, 0, stride}, count, first};
    return tally_of<decltype(f)>(pass, input, {0, count}, 1);
  });
}

template <class Sweep>
double log_power_sum(Pass pass, Tally terms, const Sweep& sweep) {
  const double core = scalar::PowerFormula::careful_core(Terms(terms), pass);
  if (pass.stage != Stage::log_sum_exp) return core;
  terms = sweep(pass);
  return scalar::PowerFormula::careful_core(Terms(terms), pass);
}

}  // namespace careful
}  // namespace metrikos::distributions
