// Histograms of the distances between points. Real is float or double.
#pragma once

#include "metrikos/points/request.hpp"
#include "metrikos/points/sets.hpp"

namespace metrikos::points {

/// Collective. Each rank passes any share of each set, and gets the whole result. An error names a point by its
/// index in the shares joined in rank order.
Correlation analyse(const Ranks& ranks, Request request);

/// Counts the unordered distinct pairs of `a`, or every pair from `a` and `b`, which hold x, y, z triples.
template <class Real>
Counts pair_counts(const ExecutionSpace& space, const Plan& plan, View<const Real> a,
                   std::optional<View<const Real>> b = {});

/// The same for triples in host memory.
template <class Real>
Counts pair_counts_of_host(const ExecutionSpace& space, const Plan& plan, HostView<const Real> a,
                           std::optional<HostView<const Real>> b = {});

}  // namespace metrikos::points
