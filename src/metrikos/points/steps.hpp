// A count under a checkpoint, in steps that do not depend on the ranks.
//
// Subdomains differ with the number of ranks, so there are none. Every rank builds the same trees, and a step
// is some cells of the first against all of the second. Sets too large for that are counted in parts.
#pragma once

#include "metrikos/points/counter.hpp"

namespace metrikos::points {

/// The pairs between two forests, or within one if they are the same.
template <class Real>
struct Term {
  const Forest<Real>*a, *b;
  bool a_is_spread = false, b_is_spread = false;  ///< each rank has its share, unsorted, and not the whole
};

/// Collective. Adds this rank's share of the terms' pairs to an empty counter, and rank 0 also adds what
/// earlier runs counted. It takes a slot of the context's checkpoint, and may throw Stopped.
template <class Real>
void add_in_steps(const Context& context, const Plan& plan, Counter<Real>& counter,
                  const std::vector<Term<Real>>& terms, const Progress& progress);

}  // namespace metrikos::points
