// The mutual information of a table: its KL divergence from the product of its row sums and column sums.
#pragma once

#include "metrikos/distributions/compute.hpp"

namespace metrikos::distributions {

/// `options.metric` is ignored. Throws InputError for an option that mutual information does not take.
Plan information_plan(Options options);

/// `inputs.shape` is the table's.
double mutual_information(const Backend& backend, const Plan& plan, const Operand& table, const Inputs& inputs);

// The steps, for a table that is shared by ranks or read a part at a time.

/// Throws InputError unless the shape has two dimensions.
void require_table(const Inputs& inputs);

/// The sums of a part of the table along `inputs.axis`.
std::vector<double> marginal_of(const Backend& backend, const Plan& plan, const AnyArray& part,
                                const Inputs& inputs);

/// The outer product of the marginals, whose arrays live in the workspace. Messages call the table `name`.
ProductOfMarginals product_of(const Backend& backend, std::vector<double> row_sums,
                              std::vector<double> column_sums, const std::string& name);

/// A pass over cells of the table, which have a product. A NaN that is omitted counts as 0, and keeps its
/// product.
Partial table_partial(const Backend& backend, const Pass& pass, const Segment& cells);

/// A table with one side so long that its marginal is never held. Each tile spans the short side, and so has
/// all that its own part of that marginal needs. The tiles depend on the shape alone.
class LongTable {
 public:
  static bool is_long(const Shape& shape);

  LongTable(const Backend& backend, const Plan& plan, Inputs table);

  Index tiles() const { return ceil_div(table_.shape[long_axis_], step_); }
  Box tile(Index k) const;
  /// The axis that each tile spans.
  std::size_t short_axis() const { return 1 - long_axis_; }

  /// The sums of tile k along the long side.
  std::vector<double> sums_of(Index k, const AnyArray& cells) const;
  /// Takes those of one or more tiles. All tiles must come, in order, before partial().
  void add_sums(const std::vector<double>& sums);

  Partial partial(const Pass& pass, Index k, const AnyArray& cells) const;

 private:
  std::vector<double> marginal(Index k, const AnyArray& cells, std::size_t axis) const;

  const Backend& backend_;
  Plan plan_;
  Inputs table_;
  std::size_t long_axis_;
  Index step_;
  std::vector<DoubleDouble> short_marginal_;
};

}  // namespace metrikos::distributions
