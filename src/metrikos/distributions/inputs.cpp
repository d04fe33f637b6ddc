#include "metrikos/distributions/inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "metrikos/core/error.hpp"

namespace metrikos::distributions {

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

void reject(const Outcome& outcome, const Inputs& inputs) {
  std::vector<std::size_t> axes = inputs.more_axes;
  if (inputs.axis) axes.push_back(*inputs.axis);
  const std::string& name = inputs.names.at(outcome.input);
  const bool all_zero = outcome.flaw == Flaw::all_zero;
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

Shape broadcast_operands(Operand& p, Operand& q, Inputs inputs) {
  inputs.shape = shape_of_operand(p);
  const Shape second = shape_of_operand(q);
  Shape common = broadcast_shape(inputs, second);
  for (Operand* operand : {&p, &q}) {
    if (auto* const dense = std::get_if<AnyArray>(operand)) {
      *dense = broadcast(*dense, common);
    } else if (shape_of_operand(*operand) != common) {
      require_same_shape(inputs, second);
    }
  }
  return common;
}

std::size_t broadcast_along(Operand& p, Operand& q, Inputs& inputs, Index axis) {
  inputs.shape = shape_of_operand(p);
  const std::size_t resolved = require_same_length(inputs, shape_of_operand(q), axis);
  inputs.shape = broadcast_operands(p, q, inputs);
  return resolved;
}

}  // namespace metrikos::distributions
