// Chooses between the scan, the filter and the index for one call, and runs a pass of either of the last two.
#pragma once

#include "metrikos/strings/search/estimates.hpp"
#include "metrikos/strings/search/starts.hpp"

namespace metrikos::strings::search {

/// Some rows of `a` against all of `b`.
struct Call {
  Backend& backend;
  Scan scan;
  Scoring scoring;
  const List& a;
  Range rows;
  const PreparedList& b;
  Query query;
  /// The share of all the rows that `b` will meet. Preparing it costs this call that share.
  double share;
};

/// How many pairs these rows meet.
double count_pairs(const List& a, Range rows, const PreparedList& b);

struct Plan {
  Strategy strategy;
  double cost;
  IndexPlan index = {};
};

class Planner {
 public:
  /// Whether the scan takes long enough for a sample to be worth drawing.
  static bool is_worthwhile(const Call& call);

  /// `rows` are the call's that can match. There must be one.
  Planner(const Call& call, const Indices& rows);

  const Criterion& wanted() const { return bound_.criterion(); }

  // For so many of the rows, if only the pairs with this merit are wanted.
  double scan_cost(Index rows, double merit) const;
  /// The filter, alone or split with the scan.
  Plan filter(Index rows, double merit) const;
  /// The filter or the index, or the strategy that the call names. An index above `limit` is not looked for.
  Plan cheapest(const Indices& rows, double merit, double limit) const;

  /// Lists, in order, every wanted pair of these rows that has this merit. With `keeps_more`, it keeps the
  /// candidates with less merit too.
  Matches run(const Plan& plan, const Indices& rows, double merit, bool keeps_more = false);

 private:
  Bound bound_from(double merit) const { return {call_.scoring, wanted().from(merit)}; }
  bool is_all_of_b(Index rows) const {
    return &call_.a == &call_.b.list() && call_.rows.size() == call_.b.size() && rows == all_rows_;
  }
  Plan index(const Indices& rows, const Bound& bound, double limit) const;
  Unordered run_filter(const Join& join, const Indices& rows);
  Unordered run_index(const Join& join, const IndexPlan& plan, const Indices& rows) const;

  const Call& call_;
  Bound bound_;
  Slowness slowness_;
  Index all_rows_;
  double listed_;  ///< the share of a row's pairs that are not below the diagonal
  PairSample sample_;
  bool has_filter_;
};

}  // namespace metrikos::strings::search
