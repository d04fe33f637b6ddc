// A divergence between each row of one matrix and each row of another.
#pragma once

#include "metrikos/distributions/compute.hpp"

namespace metrikos::distributions {

/// Holds the second matrix, prepared, for any number of rows of the first. The value of a pair has the same
/// bits however those rows are divided.
class Pairwise {
 public:
  /// `inputs` has the names, and the shape of the whole first matrix. `b` must outlive this. Throws InputError
  /// unless both are matrices with as many columns, and b's rows are distributions.
  Pairwise(const Backend& backend, const Plan& plan, const Inputs& inputs, const Operand& b);

  Index columns() const { return b_.shape[0]; }

  /// Writes columns() values for each row of `a`, which starts at the row `first` of the whole matrix.
  void rows(const Operand& a, Index first, View<double> values);

 private:
  AnyArray validated(const Operand& rows, int input, Index first);
  Panels prepared(const AnyArray& rows, int input);
  void batch(const AnyArray& a, Index first, double* values);
  void sum_pairs(const AnyArray& a, Index first, double* values);

  Backend backend_;
  Plan plan_;
  Inputs inputs_;
  AnyArray b_;
  std::optional<Panels> b_panels_;
};

}  // namespace metrikos::distributions
