// What the filter and the index have in common: each proposes candidates, which an engine then scores.
#pragma once

#include "metrikos/strings/order.hpp"
#include "metrikos/strings/prepared_list.hpp"
#include "metrikos/strings/search/bags.hpp"
#include "metrikos/strings/search/sort.hpp"

namespace metrikos::strings::search {

/// Indices into a list, in rising order.
using Indices = std::vector<std::uint32_t>;

/// Those of the range that are not missing, and are in a block if the list has blocks.
inline Indices matchable(const List& list, Range range) {
  Indices indices;
  indices.reserve(range.size());
  for (Index i = range.begin; i < range.end; ++i) {
    if (!is_missing(list.strings.text()[i]) && list.block_of(i) >= 0)
      indices.push_back(static_cast<std::uint32_t>(i));
  }
  return indices;
}

inline const BagMaker& bag_maker_of(const PreparedList& b) {
  return b.form<BagMaker>([&] { return BagMaker(b.list().strings); });
}

struct Candidate {
  std::uint32_t i, j;
};

/// One pass over some rows. Every pair that `reach` allows is a candidate, and so are some others. Those that
/// meet `wanted` are listed, with their merits, in no order. Under top-k a row's best are among them.
struct Join {
  Scoring scoring;
  const List& a;
  const PreparedList& b;
  Query query;
  Bound reach;
  Criterion wanted;
  bool skips_same_start = false;  ///< only for the filter
};

/// Which pairs of a query are listed, for kernels.
struct Listing {
  Pairs pairs;
  double slope;

  METRIKOS_FN Index first_of(Index i) const { return first_column(pairs, slope, i); }
  METRIKOS_FN bool has(Index i, Index j) const { return j >= first_of(i) && is_listed(pairs, i, j); }
};

inline Listing listing_of(const Join& join) { return {join.query.pairs, join.query.slope}; }

}  // namespace metrikos::strings::search
