// Cuts a count into parts that any one rank can hold. The cuts depend on the points alone.
#pragma once

#include "metrikos/points/steps.hpp"

namespace metrikos::points {

/// Collective. Gives every rank all ranks' points, in rank order.
template <class Real>
void gather_everywhere(const Ranks& ranks, PointSet<Real>& set);

template <class Real>
struct Part {
  double begin, width;  ///< roughly, its place in the term's work, from 0 to 1
  /// Collective. Its set, or its two, on every rank.
  std::function<std::vector<PointSet<Real>>()> gather;
};

/// Collective. Calls `take` for parts that have each of the term's pairs once. A set of a part has at most
/// `context.most_gathered` points, unless they coincide.
template <class Real>
void for_each_part(const Context& context, const Plan& plan, const Counter<Real>& counter,
                   const Term<Real>& term, const std::function<void(const Part<Real>&)>& take);

}  // namespace metrikos::points
