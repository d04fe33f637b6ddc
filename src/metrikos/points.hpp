// Histograms of the distances between points, and correlation functions.
//
//   std::vector<std::int64_t> c = metrikos::pair_counts(space, xyz, {0, 1, 2});          // each pair once
//   c = metrikos::pair_counts(space, data, randoms, edges, {metrikos::Sides{L, L, L}});  // two sets, periodic
//   metrikos::Tally t = metrikos::pair_counts(space, metrikos::Catalogue(xyz, weights), edges);
//   metrikos::Correlation f = metrikos::correlation(space, Catalogue(data), Catalogue(randoms), edges);
//
// A set is an N x 3 View of real numbers that `space` can read, of any layout, const or not. N x 2 is a plane,
// and F x N x 3 a trajectory, whose frames' counts are summed. Bin k counts the pairs with edges[k] <= distance
// < edges[k + 1]. The counts are those of double, whatever the Views hold. Each call runs on `space`
// and returns when it has finished. Bad points, edges or options throw InputError.
#pragma once

#include "metrikos/checkpoint/checkpoint.hpp"
#include "metrikos/core/views.hpp"
#include "metrikos/points/analyse.hpp"

namespace metrikos {

using points::Correlation;
using points::LineOfSight;
using points::Norm;
using points::Sides;
using points::Tally;

/// The last argument of pair_counts() and correlation().
struct PairOptions {
  std::optional<Sides> box = {};  ///< periodic, but for infinite sides: the minimum image counts
  Norm norm = Norm::l2;
  Workspace* workspace = nullptr;  ///< keeps the call's buffers for the next

  // Index mu_bins and std::vector<double> pi_edges. With one of them, a result is a table with a row for each
  // bin of s or rp, stored row by row.
  METRIKOS_SECOND_AXES(METRIKOS_SECOND_AXIS_OPTION)
  std::optional<LineOfSight> los = {};  ///< by default z, and the midpoint on the sky

  bool sky = false;  ///< the columns are RA and Dec in degrees, and distance; without that, edges are degrees
  Index jackknife = 0;  ///< how many regions to find, for a covariance
  /// {size, seed}: counts only a seeded random sample of each set.
  std::optional<points::Sample> sample = {};
  /// In place of `box`: one box for all frames, or one for each. A box is one side or three; three lengths and
  /// the angles alpha, beta and gamma in degrees; or its three edge vectors, of which one of zeros is open.
  std::vector<points::BoxNumbers> boxes = {};
  /// With f32, plain counts round to float. A GPU is then faster, but a pair near an edge may change bins.
  Precision precision = Precision::f64;
  /// An earlier result whose RR is used again. The call checks that it is of these randoms and options.
  const Correlation* rr = nullptr;
  /// With `sky`, the third column is a redshift. Distances are comoving, in Mpc/h, in a flat universe with this
  /// density of matter and no radiation.
  std::optional<double> omega_m = {};
  /// Of the same ranks, and for this one call. Its identity must cover the points and the options.
  Checkpoint* checkpoint = nullptr;
};

/// Points, with a weight or a jackknife's region for each. It refers to the Views, and keeps none alive.
class Catalogue {
 public:
  template <class P, class = std::enable_if_t<Kokkos::is_view<P>::value>>
  explicit Catalogue(const P& xyz) : arrays_{array_in_place(xyz)} {}

  template <class P, class W, class = std::enable_if_t<Kokkos::is_view<P>::value>>
  explicit Catalogue(const P& xyz, const W& weights) : arrays_{array_in_place(xyz), array_in_place(weights)} {}

  /// Labels are any whole numbers.
  template <class L>
  Catalogue in_regions(const L& labels) const {
    Catalogue labelled = *this;
    labelled.arrays_.regions = array_in_place(labels);
    return labelled;
  }

  const points::Arrays& arrays() const { return arrays_; }

 private:
  points::Arrays arrays_;
};

namespace detail {

template <class... V>
using CountsIfViews = std::enable_if_t<(Kokkos::is_view<V>::value && ...), std::vector<std::int64_t>>;

inline points::Arrays arrays_of(const points::Context& /*context*/, std::size_t /*set*/,
                                const Catalogue& catalogue) {
  return catalogue.arrays();
}

template <class V>
points::Arrays arrays_of(const points::Context& context, std::size_t set, const V& xyz) {
  static_assert(rank_of<V> == 2 || rank_of<V> == 3, "points must be an N x 3 View");
  return {array_of(context.space, context.workspace, set == 0 ? "points" : "points2", xyz)};
}

template <class... Set>
Correlation analyse_in(points::Context context, points::Goal goal, const std::vector<double>& edges,
                       const PairOptions& options, const Set&... sets) {
#define METRIKOS_ROW(name, option, ...) options.option,
  const points::Plan plan{edges,
                          options.box,
                          options.norm,
                          points::Kernel::automatic,
                          METRIKOS_SECOND_AXES(METRIKOS_ROW) options.los,
                          options.sky,
                          options.omega_m};
#undef METRIKOS_ROW
  std::vector<points::Arrays> arrays;
  (arrays.push_back(arrays_of(context, arrays.size(), sets)), ...);
  points::Request request{plan, goal, options.jackknife, options.sample, options.precision, options.boxes};
  if (options.rr != nullptr) {
    request.rr = options.rr->random_pairs;
    if (!request.rr) throw InputError("the earlier result has no RR, since it had no randoms");
  }
  context.checkpoint = options.checkpoint;
  return points::analyse(context, std::move(request), arrays);
}

template <class... Set>
Correlation analyse(const ExecutionSpace& space, points::Goal goal, const std::vector<double>& edges,
                    const PairOptions& options, const Set&... sets) {
  WorkspaceScope workspace(options.workspace);
  return analyse_in({space, *workspace}, goal, edges, options, sets...);
}

}  // namespace detail

/// Counts the unordered distinct pairs of one set.
template <class A>
detail::CountsIfViews<A> pair_counts(const ExecutionSpace& space, const A& xyz,
                                     const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(space, points::Goal::counts, edges, options, xyz).dd.counts;
}

/// Counts every pair of a point of `xyz` and a point of `xyz2`.
template <class A, class B>
detail::CountsIfViews<A, B> pair_counts(const ExecutionSpace& space, const A& xyz, const B& xyz2,
                                        const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(space, points::Goal::counts, edges, options, xyz, xyz2).dd.counts;
}

/// These two add the sums of the products of the pairs' weights, if a catalogue has any.
inline Tally pair_counts(const ExecutionSpace& space, const Catalogue& a, const std::vector<double>& edges,
                         const PairOptions& options = {}) {
  return detail::analyse(space, points::Goal::counts, edges, options, a).dd;
}

inline Tally pair_counts(const ExecutionSpace& space, const Catalogue& a, const Catalogue& b,
                         const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(space, points::Goal::counts, edges, options, a, b).dd;
}

/// Against uniform points in the periodic box of the options, whose RR is analytic.
inline Correlation correlation(const ExecutionSpace& space, const Catalogue& data,
                               const std::vector<double>& edges, const PairOptions& options) {
  return detail::analyse(space, points::Goal::uniform_points, edges, options, data);
}

/// The same for the pairs between two sets.
inline Correlation cross_correlation(const ExecutionSpace& space, const Catalogue& a, const Catalogue& b,
                                     const std::vector<double>& edges, const PairOptions& options) {
  return detail::analyse(space, points::Goal::uniform_points, edges, options, a, b);
}

/// Landy and Szalay's estimate. It has a covariance if both catalogues have regions, or with
/// `options.jackknife`.
inline Correlation correlation(const ExecutionSpace& space, const Catalogue& data, const Catalogue& randoms,
                               const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(space, points::Goal::randoms, edges, options, data, randoms);
}

/// The same between two tracers, each with its randoms: (D1D2 - D1R2 - R1D2 + R1R2) / R1R2.
inline Correlation cross_correlation(const ExecutionSpace& space, const Catalogue& a, const Catalogue& b,
                                     const Catalogue& a_randoms, const Catalogue& b_randoms,
                                     const std::vector<double>& edges, const PairOptions& options = {}) {
  return detail::analyse(space, points::Goal::randoms, edges, options, a, b, a_randoms, b_randoms);
}

/// Two tracers that share their randoms. RR is then the distinct pairs of those.
inline Correlation cross_correlation(const ExecutionSpace& space, const Catalogue& a, const Catalogue& b,
                                     const Catalogue& randoms, const std::vector<double>& edges,
                                     const PairOptions& options = {}) {
  return detail::analyse(space, points::Goal::randoms, edges, options, a, b, randoms);
}

}  // namespace metrikos
