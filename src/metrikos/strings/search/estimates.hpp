// What each strategy would cost, from a sample. Costs are in nanoseconds of one core with AVX-512.
#pragma once

#include "metrikos/strings/search/backend.hpp"

namespace metrikos::strings::search {

/// For each string, to prepare it.
constexpr double scan_column_cost = 35, kept_scan_column_cost = 11, filter_column_cost = 130,
                 filter_row_cost = 200, split_cost = 300;

/// For each column and each of the first few rows of a pass: reading the leaf's planes from memory.
constexpr double leaf_fetch_cost = 0.3;

/// A random sample of the pairs that some rows meet.
class PairSample {
 public:
  /// About what a sampled pair costs, for columns of this length.
  static double pair_cost(double length) { return 70 + 3 * length; }

  /// If `b` is itself a sample, each of its strings stands for `scale` columns.
  PairSample(const Bound& bound, const Slowness& slowness, const List& a, const Indices& rows,
             const PreparedList& b, Index count, double scale = 1);

  /// For the mean row, against all the columns of its block.
  struct Costs {
    double scan, sift, verify;
    double same_start_scan, same_start_verify;  ///< the parts of those for the pairs that start alike
  };

  /// If only the pairs with this merit are wanted.
  Costs from(double merit) const;

  /// What one sampled candidate adds to `verify`.
  double resolution() const { return resolution_; }

 private:
  /// Work that is done for a pair unless a bound on its merit is too low.
  struct Step {
    double bound, cost;
  };
  struct Pair {
    Step scan, sift, recheck, verify;
    bool same_start;
  };

  std::vector<Pair> pairs_;
  double resolution_ = 0;
};

/// Two lists, or samples of them, and how many strings each stands for.
struct ListSamples {
  List rows, columns;
  double row_count, column_count;

  /// Enough that one chance candidate among them changes an estimate little.
  static Index size_for(double columns);
};

List sample_of(const List& list, const Indices& indices, Index count, std::uint64_t seed);

struct IndexPlan {
  int signatures;
  double build;    ///< the whole table
  double lookups;  ///< for each row: making its signatures and finding their buckets
  double tests;    ///< for each row: what is in those buckets, which grows with the columns

  double cost(double rows) const { return build + rows * (lookups + tests); }
};

/// The numbers of signatures for each column that are worth trying, in rising order.
constexpr std::array<int, 5> signature_counts = {2, 4, 6, 10, 21};

/// No index costs less for each row and each column.
constexpr double least_index_cost = 200;

/// The costs are infinite if the table or the recipes would take too much memory, when so many `ranks` share
/// the table.
IndexPlan estimate_index(const Threads& threads, const Bound& bound, const Slowness& slowness,
                         const ListSamples& samples, const BagMaker& maker, int signatures, int ranks = 1);

}  // namespace metrikos::strings::search
