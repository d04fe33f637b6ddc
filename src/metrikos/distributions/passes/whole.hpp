// Takes one distribution through its passes, wherever its elements are.
#pragma once

#include <functional>

#include "metrikos/distributions/inputs.hpp"
#include "metrikos/distributions/passes/pass.hpp"

namespace metrikos::distributions {

/// Runs a pass over the whole input: in memory, streamed from a file, or merged over ranks.
using Sweep = std::function<Partial(const Pass&)>;

/// The same for one slice of an array, whose sums need not merge exactly.
using SliceSweep = std::function<PassSums(const Pass&)>;

/// What decides which passes a distribution gets.
struct Extent {
  Index size;
  bool is_f32;    ///< the weights are floats of at most 32 bits
  bool thorough;  ///< it is a whole input of at most thorough_size elements
};

/// The value or the flaw of one slice.
Outcome evaluate_slice(const Plan& plan, const Extent& extent, const SliceSweep& sweep);

/// A whole input is one slice. Most cost one fast pass, and some similar or confident ones a steady
/// pass too. Throws InputError, naming the input and the index, for a bad weight.
double evaluate(const Plan& plan, Precision precision, const Inputs& inputs, const Sweep& sweep);
double evaluate(const Plan& plan, Precision precision, const Inputs& inputs, const SliceSweep& sweep);

/// The sum of valid weights, by one pass where that is enough. Throws like evaluate().
Total total_weight(const Inputs& inputs, const Sweep& sweep);

}  // namespace metrikos::distributions
