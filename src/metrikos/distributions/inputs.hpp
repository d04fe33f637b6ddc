// The inputs of a call: their forms, their shapes, and the messages about them.
#pragma once

#include <variant>

#include "metrikos/core/sparse_matrix.hpp"
#include "metrikos/distributions/passes/outcome.hpp"

namespace metrikos::distributions {

/// An input of either kind. Beside a sparse one, a dense one costs little if it repeats one slice.
using Operand = std::variant<AnyArray, SparseMatrix>;

inline const Shape& shape_of_operand(const Operand& operand) {
  return std::visit([](const auto& kind) -> const Shape& { return kind.shape; }, operand);
}

/// How messages refer to the inputs.
struct Inputs {
  Shape shape;
  std::array<std::string, 2> names = {"p", "q"};
  /// Where this part starts in a larger array, along each dimension; empty for a whole one.
  Shape origin = {};
  /// The axis along which distributions lie, if there is one.
  std::optional<std::size_t> axis = {};
  /// How the caller asks for NaN from an all-zero slice.
  const char* empty_option = "the option empty_is_nan";
  /// Further axes that each distribution spans.
  std::vector<std::size_t> more_axes = {};
};

/// Throws InputError unless the shapes are equal.
void require_same_shape(const Inputs& inputs, const Shape& second);

/// The shape that NumPy would repeat both to. Throws InputError, naming both shapes, if there is none.
Shape broadcast_shape(const Inputs& inputs, const Shape& second);

/// The axis of that shape, counted from 0. Throws InputError unless both have its whole length.
std::size_t require_same_length(const Inputs& inputs, const Shape& second, Index axis);

/// Throws the InputError for a flaw at the flat index `outcome.index`.
[[noreturn]] void reject(const Outcome& outcome, const Inputs& inputs);

/// Repeats a dense input to the shape that both then have, and returns it. `inputs` names them.
Shape broadcast_operands(Operand& p, Operand& q, Inputs inputs);

/// The same for slices along `axis` of that shape, whose lengths must match. It sets `inputs.shape`, and
/// returns the axis counted from 0.
std::size_t broadcast_along(Operand& p, Operand& q, Inputs& inputs, Index axis);

}  // namespace metrikos::distributions
