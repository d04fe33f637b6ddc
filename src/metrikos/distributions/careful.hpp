// The sequence of careful passes that gives a value, or the flaw in the input.
#pragma once

#include "metrikos/distributions/careful_terms.hpp"
#include "metrikos/distributions/present.hpp"

namespace metrikos::distributions::careful {

struct Outcome {
  double value = not_a_number;
  Flaw flaw = Flaw::none;
  int input = 0;  ///< the flawed one, in the caller's order
  Index index = 0;
};

METRIKOS_FN Total total_of(const Tally& survey, int input) {
  const bool overflows = !(survey.sum[input].high < 0x1p1020);
  return overflows ? split(survey.sum[input + 2].tidy(), 64) : split(survey.sum[input].tidy());
}

METRIKOS_FN double value_of(const Total& total) { return std::ldexp(total.mantissa.high, total.exponent); }

/// The logarithm of the power sum: from its distance to 1 when that is accurate, else from the terms
/// themselves.
template <class Sweep>
METRIKOS_HOST_DEVICE double log_power_sum(Pass pass, const Tally& terms, const Sweep& sweep) {
  const double t = pass.parameter, missing = (1 - t) * (t * terms.sum[0].value() + terms.sum[1].value());
  if (missing < 0.5 && missing > -1e100) return std::log1p(-missing);
  if (terms.low[0] == infinity) return -infinity;
  pass.stage = Stage::log_sum_exp;
  pass.shift = -terms.low[0];
  return pass.shift + std::log(sweep(pass).sum[0].value());
}

/// `sweep(pass)` gives the tally of a pass over the whole input.
template <class Sweep>
METRIKOS_HOST_DEVICE Outcome evaluate(const Plan& plan, const Sweep& sweep) {
  Pass pass{Stage::survey, plan.formula, plan.swapped, plan.t};
  const Tally survey = sweep(pass);
  const int flip = plan.swapped ? 1 : 0;
  if (survey.low[0] < infinity) {
    const auto code = static_cast<Index>(survey.low[0]);
    return {not_a_number, static_cast<Flaw>(code % 4), static_cast<int>(code / 4 % 2) ^ flip, code / 8};
  }
  for (int input = 0; input < 2; ++input) {
    if (survey.sum[input].high == 0) return {not_a_number, Flaw::all_zero, input ^ flip};
  }
  pass.stage = Stage::terms;
  pass.p = total_of(survey, 0);
  pass.q = total_of(survey, 1);
  if (!plan.normalize && plan.formula == Formula::js) {
    pass.p = pass.q = pass.p.exponent > pass.q.exponent ? pass.p : pass.q;
  }
  const Tally terms = sweep(pass);
  const bool unsupported = terms.low[1] == 0;
  double core = terms.sum[0].value();
  if (plan.formula == Formula::hellinger) {
    core = lesser(core / 4 + terms.sum[1].value() / 2, 1.0);
  } else if (plan.formula == Formula::power) {
    core = unsupported && plan.t < 0 ? infinity : log_power_sum(pass, terms, sweep);
  } else if (unsupported) {
    core = infinity;
  }
  if (!plan.normalize) {
    const Total one = split({1, 0});
    core = as_given(plan, core,
                    {value_of(pass.p), value_of(pass.q), log_share(pass.p, one), log_share(pass.q, one),
                     log_share(pass.p, pass.q)});
  }
  return {present(plan, core)};
}

}  // namespace metrikos::distributions::careful
