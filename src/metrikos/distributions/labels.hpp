// The entropy of a column of labels, and the mutual information of two. Only the pairs of labels that occur are
// held, so the number of distinct labels does not matter.
#pragma once

#include "metrikos/distributions/information.hpp"

namespace metrikos::distributions {

/// How many rows have the labels x and y. A label is any 64 bits. With one column, y is 0.
struct LabelPair {
  std::uint64_t x, y;
  Index rows;
};

/// Some rows of a column on the host. NaN is a missing label.
struct HostLabels {
  std::vector<double> values;
  bool are_integer_bits = false;  ///< each holds the bits of a 64-bit integer, and none is missing
};

/// A hash table of the pairs that occur.
class LabelCounts {
 public:
  /// The plan is that of entropy for one column, and information_plan() for two. `names` has each column's.
  /// `advice` ends the message about a missing label. Throws InputError for an option that labels do not take.
  LabelCounts(const Plan& plan, std::vector<std::string> names, std::string advice);

  /// Throws InputError unless the columns have the same shape.
  void require_alike(const Shape& first, const Shape& last) const;

  /// Counts rows, which messages number from `first`.
  void add(const std::vector<HostLabels>& columns, Index first);
  /// The same for lists in the kernels' memory.
  void add(const Backend& backend, const std::vector<AnyArray>& columns, Index first = 0);

  /// In no order.
  std::vector<LabelPair> pairs() const;
  Index missing_rows() const { return missing_rows_; }

  /// The plan's metric of these counts, which need not be this table's. A pair may be listed more than once.
  double value_of(const Backend& backend, std::vector<LabelPair> pairs, Index missing_rows) const;
  double value(const Backend& backend) const { return value_of(backend, pairs(), missing_rows_); }

 private:
  LabelPair& slot_of(std::uint64_t x, std::uint64_t y);
  void grow();

  Plan plan_;
  std::vector<std::string> names_;
  std::string advice_;
  std::vector<LabelPair> slots_;  ///< a power of two, at most half filled; an empty one has no rows
  std::size_t filled_ = 0;
  Index missing_rows_ = 0;
};

}  // namespace metrikos::distributions
