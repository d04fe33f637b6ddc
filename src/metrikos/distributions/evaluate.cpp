#include "metrikos/distributions/evaluate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "metrikos/distributions/formulas.hpp"

namespace metrikos::distributions {
namespace {

using Sums = scalar::Sums<double>;

Sums sums_of(const Tally& t) {
  return {t.sum[0].value(), t.sum[1].value(), t.sum[2].value(), t.sum[3].value(), t.low[0], t.low[1]};
}

/// The vector passes over one distribution, each tried only if the one before could not prove its value.
template <class F>
class VectorPasses {
 public:
  VectorPasses(const Plan& plan, const Extent& extent, const TallySweep& sweep)
      : plan_(plan), extent_(extent), sweep_(sweep), pass_(pass_of(plan, Stage::fast)) {
    pass_.thorough = extent.thorough;
  }

  std::optional<double> run() {
    if (plan_.logs && plan_.normalize) {
      const Sums peaks = sums(Stage::peaks, Formula::totals, 0);
      anchor_.peak_p = pass_.peak_p = -peaks.least;
      anchor_.peak_q = pass_.peak_q = -peaks.guard;
    }
    for (const bool narrow : {true, false}) {
      if (narrow && (!extent_.single || plan_.logs || extent_.thorough)) continue;
      const double value = extent_.thorough ? totals() : fast(narrow);
      if (!std::isnan(value)) return value;
      if (has_nan_) return plan_.nan == NanPolicy::propagate ? std::optional(value) : std::nullopt;
      if (const double other = steady(narrow); !std::isnan(other)) return other;
    }
    return std::nullopt;
  }

 private:
  Sums sums(Stage stage, Formula formula, double parameter) {
    pass_.stage = stage;
    pass_.formula = formula;
    pass_.parameter = parameter;
    return sums_of(sweep_(pass_));
  }

  void keep(const Sums& found) {
    scalar::take_sums<F>(anchor_, found);
    has_nan_ = !plan_.logs && std::isnan(found.p + found.q) && !(found.least < 0);
  }

  double totals() {
    keep(sums(Stage::wide, Formula::totals, 0));
    return not_a_number;
  }

  /// The scale that matches q to p. Inputs whose first block sums to at most 1 are taken to be normalised, and
  /// a wrong guess costs a steady pass; any others have their sums read first.
  double guess_scale(Stage stage) {
    pass_.first_block_only = true;
    Sums found = sums(stage, Formula::totals, 0);
    pass_.first_block_only = false;
    if (extent_.size > block_size) {
      if (found.p < 1.001 && found.q < 1.001 && !plan_.logs) return 1;
      found = sums(stage, Formula::totals, 0);
    }
    const double scale = found.p / found.q;
    return scale > 0x1p-60 && scale < 0x1p60 ? scale : 1;
  }

  double fast(bool narrow) {
    const Stage stage = narrow ? Stage::fast : Stage::wide;
    const double scale = F::matches_sums && plan_.normalize ? guess_scale(stage) : 1;
    Sums found = sums(stage, plan_.formula, F::matches_sums ? scale : plan_.t);
    Limits limits = limits_of(narrow, extent_.single, extent_.size);
    if (plan_.logs && extent_.single) limits.unit = scalar::exp2_error;
    const double value = fast_value<F>(plan_, found, limits);
    found.q /= narrow ? static_cast<float>(scale) : scale;
    keep(found);
    return value;
  }

  template <template <class> class Frame>
  double steady_in(bool narrow) {
    scalar::Anchor<double> anchor = anchor_;
    pass_.sum_p = anchor.p = narrow ? static_cast<float>(anchor.p) : anchor.p;
    pass_.sum_q = anchor.q = narrow ? static_cast<float>(anchor.q) : anchor.q;
    const auto frame = Frame<double>::of(anchor, F::compares, plan_.normalize, narrow);
    if (std::isnan(frame.scale + anchor.p)) return not_a_number;
    const Sums found = sums(narrow ? Stage::steady : Stage::wide_steady, plan_.formula, plan_.t);
    const Limits limits = limits_of(narrow, extent_.single, extent_.size);
    return scalar::present_steady<F>(
        plan_, scalar::certified_steadily<F>(found, frame.scale, frame.total, plan_, limits));
  }

  double steady(bool narrow) {
    return plan_.logs ? steady_in<scalar::LogFrame>(narrow) : steady_in<scalar::WeightFrame>(narrow);
  }

  const Plan& plan_;
  const Extent& extent_;
  const TallySweep& sweep_;
  Pass pass_;
  scalar::Anchor<double> anchor_ = {};
  bool has_nan_ = false;
};

Index require_elements(const Inputs& inputs) {
  const Index size = element_count(inputs.shape);
  if (size == 0) throw InputError(inputs.names[0] + " is empty");
  return size;
}

}  // namespace

careful::Outcome evaluate_by_vectors_first(const Plan& plan, const Extent& extent, const TallySweep& sweep) {
  const std::optional<double> value = scalar::with_formula(
      plan.formula, [&](auto f) { return VectorPasses<decltype(f)>(plan, extent, sweep).run(); });
  return value ? careful::Outcome{*value} : careful::evaluate(plan, sweep);
}

double evaluate(const Plan& plan, Precision precision, const Inputs& inputs, const Sweep& sweep) {
  const Index size = require_elements(inputs);
  const careful::Outcome outcome =
      evaluate_by_vectors_first(plan, {size, precision == Precision::f32, size <= thorough_size},
                                [&](const Pass& pass) { return sweep(pass).rounded(); });
  if (outcome.is_error(plan)) reject(outcome, inputs);
  return outcome.value;
}

Total total_weight(const Inputs& inputs, const Sweep& sweep) {
  require_elements(inputs);
  const auto sums = sums_of(sweep(Pass{Stage::wide}).rounded());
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

Shape broadcast_shape(const Inputs& inputs, const Shape& second) {
  const bool first_is_longer = inputs.shape.size() >= second.size();
  Shape common = first_is_longer ? inputs.shape : second;
  const Shape& other = first_is_longer ? second : inputs.shape;
  for (std::size_t d = 0; d < other.size(); ++d) {
    Index& extent = common[common.size() - other.size() + d];
    if (extent != other[d] && extent != 1 && other[d] != 1) require_same_shape(inputs, second);
    if (extent == 1) extent = other[d];
  }
  return common;
}

std::size_t require_same_length(const Inputs& inputs, const Shape& second, Index axis) {
  const Shape common = broadcast_shape(inputs, second);
  const std::size_t resolved = resolve_axis(common, axis), from_last = common.size() - resolved;
  for (const Shape* shape : {&inputs.shape, &second}) {
    if (shape->size() < from_last || (*shape)[shape->size() - from_last] != common[resolved])
      require_same_shape(inputs, second);
  }
  return resolved;
}

void reject(const careful::Outcome& outcome, const Inputs& inputs) {
  std::vector<std::size_t> axes = inputs.more_axes;
  if (inputs.axis) axes.push_back(*inputs.axis);
  const std::string& name = inputs.names.at(outcome.input);
  const bool all_zero = outcome.flaw == careful::Flaw::all_zero;
  const Shape index = unflatten(inputs.shape, outcome.index);
  std::vector<std::string> parts;
  for (std::size_t d = 0; d < index.size(); ++d) {
    parts.push_back(all_zero && std::count(axes.begin(), axes.end(), d) > 0
                        ? ":"
                        : std::to_string(index[d] + (inputs.origin.empty() ? 0 : inputs.origin[d])));
  }
  const std::string place = parts.size() > 1 ? fmt::format("({})", fmt::join(parts, ", "))
                            : parts.empty()  ? "0"
                                             : parts[0];
  if (all_zero && !axes.empty() && index.size() > axes.size()) {
    throw InputError(
        fmt::format("{} is all zero in the slice {}; {} gives NaN there", name, place, inputs.empty_option));
  }
  if (all_zero) throw InputError(name + " is all zero");
  constexpr std::array<const char*, 3> flaws = {"a NaN", "an infinite weight", "a negative weight"};
  throw InputError(fmt::format("{} has {} at index {}", name, flaws.at(static_cast<int>(outcome.flaw)), place));
}

}  // namespace metrikos::distributions
