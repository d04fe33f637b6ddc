// Chooses the passes that one distribution needs, wherever its elements are.
#pragma once

#include <functional>

#include "metrikos/core/precision.hpp"
#include "metrikos/core/shape.hpp"
#include "metrikos/distributions/careful.hpp"

namespace metrikos::distributions {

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

/// Runs a pass over the whole input: in memory, streamed from a file, or merged over ranks.
using Sweep = std::function<Partial(const Pass&)>;

using TallySweep = std::function<Tally(const Pass&)>;

/// What decides which passes a distribution gets.
struct Extent {
  Index size;
  bool single;    ///< the weights are floats of at most 32 bits
  bool thorough;  ///< it is a whole input of at most thorough_size elements
};

/// The value or the flaw of one distribution.
careful::Outcome evaluate_by_vectors_first(const Plan& plan, const Extent& extent, const TallySweep& sweep);

/// Unrelated weights cost one fast pass, and similar or confident ones a steady pass too.
/// Throws InputError, naming the input and the index, for a bad weight.
double evaluate(const Plan& plan, Precision precision, const Inputs& inputs, const Sweep& sweep);

/// The sum of valid weights, by one pass where that is enough. Throws like evaluate().
Total total_weight(const Inputs& inputs, const Sweep& sweep);

/// Throws InputError unless the shapes are equal.
void require_same_shape(const Inputs& inputs, const Shape& second);

/// The shape that NumPy would repeat both to. Throws InputError, naming both shapes, if there is none.
Shape broadcast_shape(const Inputs& inputs, const Shape& second);

/// The axis of that shape, counted from 0. Throws InputError unless both have its whole length.
std::size_t require_same_length(const Inputs& inputs, const Shape& second, Index axis);

/// Throws the InputError for a flaw at the flat index `outcome.index`.
[[noreturn]] void reject(const careful::Outcome& outcome, const Inputs& inputs);

}  // namespace metrikos::distributions
