// Histograms of the distances between points.
//
//   std::vector<std::int64_t> c = metrikos::pair_counts(space, xyz, {0, 1, 2});          // each pair once
//   c = metrikos::pair_counts(space, data, randoms, edges, {metrikos::Sides{L, L, L}});  // two sets, periodic
//
// A set is an N x 3 View of real numbers that `space` can read, of any layout, const or not. Bin k counts the
// pairs with edges[k] <= distance < edges[k + 1], in float if every set holds floats and otherwise in double.
// Each call runs on `space` and returns when it has finished. Bad points, edges or options throw InputError.
#pragma once

#include "metrikos/core/views.hpp"
#include "metrikos/points/kernels.hpp"

namespace metrikos {

using points::Norm;
using points::Sides;

/// The last argument of pair_counts().
struct PairOptions {
  std::optional<Sides> box = {};  ///< periodic: points are wrapped into it, and the nearest image counts
  Norm norm = Norm::l2;
  Workspace* workspace = nullptr;  ///< keeps the call's buffers for the next
};

namespace detail {

template <class... V>
using CountsIfViews = std::enable_if_t<(Kokkos::is_view<V>::value && ...), std::vector<std::int64_t>>;

/// A View that holds Real is read where it lies, whatever its strides.
template <class Real, class V>
points::Coordinates<Real> coordinates_of(const ExecutionSpace& space, Workspace& workspace, const V& xyz,
                                         const std::string& name) {
  static_assert(rank_of<V> == 2, "points must be an N x 3 View");
  if (xyz.extent(1) != 3 && xyz.extent(0) > 0)
    throw InputError(name + " is " + describe(shape_of(xyz)) + ", but must be N x 3");
  if constexpr (std::is_same_v<typename V::non_const_value_type, Real>) {
    const auto elements = strided(xyz);
    return {elements.data, size_of(xyz), elements.strides[0], elements.strides[1]};
  } else {
    return {packed<Real>(space, workspace, name, xyz).data(), size_of(xyz)};
  }
}

}  // namespace detail

/// Counts the unordered distinct pairs of one set.
template <class A>
detail::CountsIfViews<A> pair_counts(const ExecutionSpace& space, const A& xyz,
                                     const std::vector<double>& edges, const PairOptions& options = {}) {
  using Real = RealOf<A>;
  WorkspaceScope workspace(options.workspace);
  return points::count_pairs<Real>(space, *workspace, {edges, options.box, options.norm},
                                   detail::coordinates_of<Real>(space, *workspace, xyz, "points"), {});
}

/// Counts every pair of a point of `xyz` and a point of `xyz2`.
template <class A, class B>
detail::CountsIfViews<A, B> pair_counts(const ExecutionSpace& space, const A& xyz, const B& xyz2,
                                        const std::vector<double>& edges, const PairOptions& options = {}) {
  using Real = RealOf<A, B>;
  WorkspaceScope workspace(options.workspace);
  const auto a = detail::coordinates_of<Real>(space, *workspace, xyz, "points");
  const auto b = detail::coordinates_of<Real>(space, *workspace, xyz2, "points2");
  return points::count_pairs<Real>(space, *workspace, {edges, options.box, options.norm}, a, b);
}

}  // namespace metrikos
