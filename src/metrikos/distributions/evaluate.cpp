#include "metrikos/distributions/evaluate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "metrikos/distributions/formulas.hpp"

namespace metrikos::distributions {
namespace {

scalar::Sums<double> sums_of(const Partial& partial) {
  const Tally t = partial.rounded();
  return {t.sum[0].high, t.sum[1].high, t.sum[2].high, t.sum[3].high, t.low[0], t.low[1]};
}

/// The scale that matches q to p, which JS needs before it starts. Inputs whose first block sums to at most 1
/// are taken to be normalised, and a wrong guess costs a second pass; any others have their sums read first.
double guess_scale(const Sweep& sweep) {
  Pass pass;
  pass.first_block_only = true;
  if (const auto first = sums_of(sweep(pass)); first.p < 1.001 && first.q < 1.001) return 1;
  const auto whole = sums_of(sweep(Pass{}));
  return whole.p / whole.q;
}

bool is_usable_scale(double scale) { return scale > 0x1p-60 && scale < 0x1p60; }

/// The value by fast passes, or NaN.
double try_fast(const Plan& plan, bool single, Index size, const Sweep& sweep) {
  const bool scales_q = matches_sums(plan.formula) && plan.normalize;
  Pass pass{Stage::fast, plan.formula, plan.swapped, plan.t};
  if (matches_sums(plan.formula)) pass.parameter = scales_q ? guess_scale(sweep) : 1;
  for (bool rescaled = false; !scales_q || is_usable_scale(pass.parameter);) {
    const bool single_lanes = single && pass.stage == Stage::fast;
    const scalar::Sums<double> sums = sums_of(sweep(pass));
    const double value = fast_value(plan, sums, limits_of(single_lanes, single, size));
    if (!std::isnan(value) || sums.least < 0) return value;
    if (scales_q && !rescaled && std::fabs(sums.p / sums.q - 1) > 1e-6) {
      pass.parameter *= sums.p / sums.q;
      rescaled = true;
    } else if (single_lanes) {
      pass.stage = Stage::wide;
    } else {
      break;
    }
  }
  return not_a_number;
}

Index require_elements(const Inputs& inputs) {
  const Index size = element_count(inputs.shape);
  if (size == 0) throw InputError(inputs.names[0] + " is empty");
  return size;
}

}  // namespace

double evaluate(const Plan& plan, Precision precision, const Inputs& inputs, const Sweep& sweep) {
  const double value = try_fast(plan, precision == Precision::f32, require_elements(inputs), sweep);
  if (!std::isnan(value)) return value;
  const careful::Outcome outcome =
      careful::evaluate(plan, [&](const Pass& pass) { return sweep(pass).rounded(); });
  if (outcome.is_error(plan)) reject(outcome, inputs);
  return outcome.value;
}

Total total_weight(const Inputs& inputs, const Sweep& sweep) {
  require_elements(inputs);
  const auto sums = sums_of(sweep(Pass{Stage::wide}));
  if (sums.least >= 0 && sums.p > 0 && sums.p < infinity) return careful::split({sums.p, 0});
  evaluate(make_plan({}), Precision::f64, inputs, sweep);  // throws unless the sum merely overflowed
  Tally survey = sweep(Pass{Stage::survey}).rounded();
  return careful::Survey(survey).total(0);
}

void require_same_shape(const Inputs& inputs, const Shape& second) {
  if (inputs.shape == second) return;
  throw InputError(fmt::format("the shapes differ: {} is {} but {} is {}", inputs.names[0],
                               describe(inputs.shape), inputs.names[1], describe(second)));
}

void reject(const careful::Outcome& outcome, const Inputs& inputs) {
  const std::optional<std::size_t> axis = inputs.axis;
  const std::string& name = inputs.names.at(outcome.input);
  const bool all_zero = outcome.flaw == careful::Flaw::all_zero;
  const Shape index = unflatten(inputs.shape, outcome.index);
  std::vector<std::string> parts;
  for (std::size_t d = 0; d < index.size(); ++d) {
    parts.push_back(all_zero && d == axis
                        ? ":"
                        : std::to_string(index[d] + (inputs.origin.empty() ? 0 : inputs.origin[d])));
  }
  const std::string place = parts.size() > 1 ? fmt::format("({})", fmt::join(parts, ", "))
                            : parts.empty()  ? "0"
                                             : parts[0];
  if (all_zero && axis && index.size() > 1) {
    throw InputError(
        fmt::format("{} is all zero in the slice {}; {} gives NaN there", name, place, inputs.empty_option));
  }
  if (all_zero) throw InputError(name + " is all zero");
  constexpr std::array<const char*, 3> flaws = {"a NaN", "an infinite weight", "a negative weight"};
  throw InputError(fmt::format("{} has {} at index {}", name, flaws.at(static_cast<int>(outcome.flaw)), place));
}

}  // namespace metrikos::distributions
