// The sequence of careful passes that gives a value, or finds the flaw in the input.
#pragma once

#include "metrikos/distributions/formulas.hpp"
#include "metrikos/distributions/passes/outcome.hpp"
#include "metrikos/distributions/passes/source.hpp"

namespace metrikos::distributions::careful {

/// Names the PassSums of the first careful pass.
struct Survey {
  DoubleDouble *sums, *small_sums;  ///< of each input; the second times 2^-64, in case the first overflows
  double& first_flaw;               ///< its key, or infinity
  /// Merges by minimum. Without `omit`, 0 if any element is NaN. With it, 1 if all elements are omitted.
  double& nan_mark;

  METRIKOS_FN explicit Survey(PassSums& result)
      : sums(result.sum), small_sums(result.sum + 2), first_flaw(result.low[0]), nan_mark(result.low[1]) {}

  METRIKOS_FN void add(double x, int input, Index index) const {
    if (x >= 0 && x < infinity) {
      sums[input] += x;
      small_sums[input] += x * 0x1p-64;
    } else {
      if (x != x) nan_mark = 0;
      const Flaw flaw = x != x ? Flaw::nan : x < 0 ? Flaw::negative : Flaw::infinite;
      first_flaw = lesser(first_flaw, static_cast<double>(Outcome{not_a_number, flaw, input, index}.key()));
    }
  }

  METRIKOS_FN Total total(int input) const {
    const bool overflows = !(sums[input].high < 0x1p1020);
    return overflows ? split(small_sums[input].tidy(), 64) : split(sums[input].tidy());
  }
};

/// A careful pass, or one for the peaks, over every `step`-th of the elements `range`.
template <class F>
METRIKOS_FN PassSums sum_carefully(const Pass& pass, const Segment& input, Range range, Index step) {
  PassSums result;
  for (Index i = range.begin; i < range.end; i += step) {
    const double x = input.p[i], y = input.q_at(i);
    const bool omitted = pass.omits_nan && (x != x || y != y);
    if (pass.omits_nan && pass.stage == Stage::survey)
      Survey(result).nan_mark = lesser(Survey(result).nan_mark, omitted ? 1.0 : 0.0);
    if (omitted) continue;
    if (pass.stage == Stage::peaks) {
      result.low[0] = lesser(-x, result.low[0]);
      result.low[1] = lesser(-y, result.low[1]);
    } else if (pass.stage == Stage::survey) {
      // A flaw may have spoilt the peak.
      const auto weight = [&](double stored, double peak) {
        return stored < infinity ? weight_of(pass, stored, peak > stored ? peak : stored) : stored;
      };
      Survey(result).add(weight(x, pass.peak_p), 0, input.first + i);
      Survey(result).add(weight(y, pass.peak_q), 1, input.first + i);
    } else {
      F::add_carefully(Terms(result), pass, Element(pass, x, y));
    }
  }
  return result;
}

/// How far one distribution has come. Until it is done, run `pass` and give its sums to advance().
struct Progress {
  Pass pass;
  Outcome outcome = {};
  bool done = false;

  METRIKOS_FN explicit Progress(const Plan& plan)
      : pass(pass_of(plan, plan.logs ? Stage::peaks : Stage::survey)) {}

  template <class F>
  METRIKOS_FN void advance(const Plan& plan, PassSums result) {
    if (pass.stage == Stage::peaks) {
      pass.stage = Stage::survey;
      pass.peak_p = -result.low[0];
      pass.peak_q = -result.low[1];
    } else if (pass.stage == Stage::survey) {
      take_survey(plan, Survey(result), F::matches_sums);
    } else {
      take_terms<F>(plan, Terms(result));
    }
  }

 private:
  METRIKOS_FN void take_survey(const Plan& plan, const Survey& survey, bool matches_sums) {
    done = plan.nan == NanPolicy::omit ? survey.nan_mark == 1
                                       : plan.nan == NanPolicy::propagate && survey.nan_mark == 0;
    if (done) return;
    if (survey.first_flaw < infinity) {
      outcome = Outcome::from_key(static_cast<Index>(survey.first_flaw));
    } else if (survey.sums[0].high == 0 || survey.sums[1].high == 0) {
      outcome = {not_a_number, Flaw::all_zero, survey.sums[0].high == 0 ? 0 : 1};
    }
    outcome.input ^= plan.swapped ? 1 : 0;
    done = outcome.flaw != Flaw::none;
    pass.stage = Stage::terms;
    pass.p = survey.total(0);
    pass.q = survey.total(1);
    // KL as given is then summed directly: normalising would add a term that the end must cancel.
    if (plan.formula == Formula::kl && !plan.normalize) {
      pass.q = pass.p;
      pass.peak_q = pass.peak_p;
    }
    // As given, such a formula can only be scaled as a whole, so both inputs are divided by the larger total.
    if (matches_sums && !plan.normalize) {
      const bool p_is_larger = plan.logs ? pass.peak_p > pass.peak_q : pass.p.exponent > pass.q.exponent;
      p_is_larger ? pass.q = pass.p : pass.p = pass.q;
      pass.peak_p = pass.peak_q = greater(pass.peak_p, pass.peak_q);
    }
  }

  template <class F>
  METRIKOS_FN void take_terms(const Plan& plan, const Terms& terms) {
    const Stage stage = pass.stage;
    double core = F::careful_core(terms, pass);
    done = pass.stage == stage;  // a formula asks for another pass by changing the stage
    if (!plan.normalize) {
      const Total one = split({1, 0});
      const Scales scales{share(pass.p, one) * std::exp(pass.peak_p),
                          share(pass.q, one) * std::exp(pass.peak_q), log_share(pass.p, one) + pass.peak_p,
                          log_share(pass.q, one) + pass.peak_q,
                          log_share(pass.p, pass.q) + (pass.peak_p - pass.peak_q)};
      const double given = F::unnormalise(plan, core, scales).core;
      core = given != given && core == 0 ? 0 : given;  // zero times a total that overflows
    }
    outcome.value = scalar::value_of_core<F>(plan, core);
  }
};

/// `sweep(pass)` gives the sums of a pass over the whole input.
template <class Sweep>
Outcome evaluate(const Plan& plan, const Sweep& sweep) {
  Progress progress(plan);
  while (!progress.done) {
    const PassSums result = sweep(progress.pass);
    scalar::with_formula(plan.formula, [&](auto f) { progress.advance<decltype(f)>(plan, result); });
  }
  return progress.outcome;
}

}  // namespace metrikos::distributions::careful
