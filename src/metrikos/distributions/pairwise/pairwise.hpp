// A divergence between each row of one matrix and each row of another.
#pragma once

#include "metrikos/distributions/pairwise/neighbour.hpp"
#include "metrikos/distributions/pairwise/pairs.hpp"

namespace metrikos::distributions {

/// The fraction of a matrix's elements that it stores.
double density_of(const Operand& matrix);

/// Holds the second matrix, prepared, for any number of rows of the first. The value of a pair has the same
/// bits however those rows are divided.
class Pairwise {
 public:
  /// `inputs` has the names, and the shape of the whole first matrix, of which `density` is stored. `b` must
  /// outlive this. Throws InputError unless both are matrices with as many columns, and b's rows are
  /// distributions.
  Pairwise(const Backend& backend, const Plan& plan, const Inputs& inputs, const Operand& b,
           double density = 1);

  Index columns() const { return columns_; }

  /// Writes columns() values for each row of `a`, which starts at the row `first` of the whole matrix.
  void rows(const Operand& a, Index first, const View<double>& values);
  void rows(const Operand& a, Index first, const View<float>& values);

  /// The same rows' neighbours, in order of i, then rising value with NaN last, then j. It holds only a batch
  /// of the matrix.
  std::vector<Neighbour> nearest(const Operand& a, Index first, const Nearest& wanted);

 private:
  AnyRows rows_of_input(const Operand& rows, int input) const;
  void check_rows(const Operand& rows, int input, Index first) const;
  void check_output(const Operand& a, const AnyArray& values) const;
  /// Computes the values of a batch of rows at a time, and calls `take` with each. They go to their place in
  /// `matrix` or, if that is null, to a buffer.
  void in_batches(const Operand& a, Index first, double* matrix,
                  const std::function<void(Range, const double*)>& take);

  Backend backend_;
  Plan plan_;
  Inputs inputs_;
  Operand b_;
  Index columns_ = 0;
  std::unique_ptr<Pairs> pairs_;  ///< null if b has no rows
};

}  // namespace metrikos::distributions
