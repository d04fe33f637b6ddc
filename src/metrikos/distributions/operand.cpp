#include "metrikos/distributions/operand.hpp"

namespace metrikos::distributions {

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
