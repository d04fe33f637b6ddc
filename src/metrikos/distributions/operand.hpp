#pragma once

#include <variant>

#include "metrikos/core/sparse_matrix.hpp"
#include "metrikos/distributions/evaluate.hpp"

namespace metrikos::distributions {

/// An input of either kind. Beside a sparse one, a dense one costs little if it repeats one slice.
using Operand = std::variant<AnyArray, SparseMatrix>;

inline const Shape& shape_of_operand(const Operand& operand) {
  return std::visit([](const auto& kind) -> const Shape& { return kind.shape; }, operand);
}

/// Repeats a dense input to the shape that both then have, and returns it. `inputs` names them.
Shape broadcast_operands(Operand& p, Operand& q, Inputs inputs);

/// The same for slices along `axis` of that shape, whose lengths must match. It sets `inputs.shape`, and
/// returns the axis counted from 0.
std::size_t broadcast_along(Operand& p, Operand& q, Inputs& inputs, Index axis);

}  // namespace metrikos::distributions
