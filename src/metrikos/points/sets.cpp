#include "metrikos/points/sets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/points/backend.hpp"
#include "metrikos/points/chunks.hpp"
#include "metrikos/points/patches.hpp"

namespace metrikos::points {
namespace {

template <class Real>
Bounds<Real> bounds_of(const ExecutionSpace& space, const Points<Real>& points) {
  const auto count = static_cast<Index>(points.size());
  std::vector<Bounds<Real>> parts(ceil_div(count, chunk));
  for_each_chunk(space, "metrikos::points::bounds", count, chunk, [&](Range range) {
    Bounds<Real> bounds = no_bounds<Real>();
    for (Index i = range.begin; i < range.end; ++i) include(bounds, points[i].x, points[i].x);
    parts[range.begin / chunk] = bounds;
  });
  Bounds<Real> all = no_bounds<Real>();
  for (const Bounds<Real>& part : parts) include(all, part.low, part.high);
  return all;
}

/// Collective. Returns whether to sort the points into cells, and if so redistributes them by a domain
/// decomposition.
template <class Real>
bool decompose_if_sorting(const Context& context, const Plan& plan, std::vector<PointSet<Real>>& sets,
                          int guide) {
  const bool whatever_the_bounds = prefers_cells(plan, Bounds<Real>{});
  std::vector<Index> votes = {whatever_the_bounds ||
                              std::any_of(sets.begin(), sets.end(), [&](const auto& set) {
                                return prefers_cells(plan, bounds_of(context.space, set.points));
                              })};
  if (!whatever_the_bounds) context.ranks->all_sum(votes);
  if (const auto* const decomposition = context.decomposition<Real>(); decomposition != nullptr && votes[0] > 0)
    decomposition->divide(context, plan, sets, guide);
  return votes[0] > 0;
}

template <class Real>
Tally count_forests(const Context& context, const Plan& plan, const Forest<Real>& a, const Forest<Real>& b,
                    const Progress& progress) {
  const std::unique_ptr<Counter<Real>> counter = context.backend<Real>().make_counter(context, plan);
  if (const auto* const decomposition = context.decomposition<Real>()) {
    decomposition->add(context, plan, *counter, a, b, progress);
  } else {  // the larger set tends to have the smaller boxes, which filter out more points
    a.size() < b.size() ? counter->add(b, a, 0, 1, progress) : counter->add(a, b, 0, 1, progress);
  }
  Tally tally = counter->tally();
  const Timed timed(context.communication);
  context.ranks->all_sum(tally.counts);
  if (plan.weighted) context.ranks->all_sum(tally.weighted);
  return tally;
}

/// Collective. Of all points, and then of each patch.
template <class Real>
std::vector<WeightSums> weight_sums_of(const Context& context, const Plan& plan, const PointSet<Real>& set) {
  std::vector<std::array<DoubleDouble, 2>> weights(plan.patches + 1);
  std::vector<Index> sizes(plan.patches + 1);
  for (const int patch : set.patches) ++sizes[patch + 1];
  sizes[0] = set.size();
  for (std::size_t i = 0; i < set.weights.size(); ++i) {
    std::array<DoubleDouble, 2>& moments = weights[plan.patches > 0 ? set.patches[i] + 1 : 0];
    moments[0] += set.weights[i];
    moments[1] += set.weights[i] * set.weights[i];
  }
  for (Index k = 1; k <= plan.patches; ++k) {
    for (const int power : {0, 1}) weights[0][power] += weights[k][power];
  }
  std::vector<double> sums;
  for (Index k = 0; k <= plan.patches; ++k) {
    for (const DoubleDouble& sum : weights[k])
      sums.push_back(plan.weighted ? sum.value() : static_cast<double>(sizes[k]));
  }
  context.ranks->all_sum(sums);
  std::vector<WeightSums> totals;
  for (Index k = 0; k <= plan.patches; ++k) totals.push_back({sums[2 * k], sums[2 * k + 1]});
  return totals;
}

}  // namespace

template <class Real>
Tally count_sets(const Context& context, const Plan& plan, std::vector<PointSet<Real>> sets,
                 const Progress& progress) {
  const bool sorted = decompose_if_sorting(context, plan, sets, 0);
  // The larger set is split only until a part spans about four of the smaller set's points. Finer cells would
  // prune little more.
  const Index fewest = greater<Index>(lesser(sets[0].size(), sets.back().size()), 1);
  const auto forest_of = [&](PointSet<Real>& set, const char* label) {
    const Index grain =
        context.ranks->size() == 1 ? greater<Index>(4 * set.size() / fewest, cell_size) : cell_size;
    return Forest<Real>(context, plan, std::move(set), {sorted, grain}, label);
  };
  const Forest<Real> first = forest_of(sets[0], "points::first");
  if (sets.size() == 1) return count_forests(context, plan, first, first, progress);
  return count_forests(context, plan, first, forest_of(sets[1], "points::second"), progress);
}

template <class Real>
double pair_density(const Context& context, const Plan& plan, const std::vector<PointSet<Real>>& sets) {
  const WeightSums first = weight_sums_of(context, plan, sets[0])[0];
  return (sets.size() == 1 ? first.pairs() : first.sum * weight_sums_of(context, plan, sets[1])[0].sum) /
         plan.volume();
}

void Jackknife::check(const Plan& plan) const {
  if (regions == 0 && !labelled) return;
  if (labelled && regions != 0) throw InputError("give a jackknife its regions or their number, not both");
  if (!labelled && (regions < 2 || regions > most_patches))
    throw InputError(fmt::format("a jackknife needs from 2 to {} regions, not {}", most_patches, regions));
  check_covariance_size(plan, regions);
}

template <class Real>
Correlation count_against_randoms(const Context& context, Plan plan, std::vector<PointSet<Real>> sets,
                                  const Jackknife& jackknife, const ProgressOf& progress_of) {
  plan.patches = jackknife.labelled ? number_patches(context, sets) : jackknife.regions;
  if (jackknife.labelled) check_covariance_size(plan, plan.patches);
  if (jackknife.regions > 0) find_patches(context, plan, sets);
  const std::vector<WeightSums> data_sums = weight_sums_of(context, plan, sets[0]),
                                random_sums = weight_sums_of(context, plan, sets[1]);
  const Sorting sorting{decompose_if_sorting(context, plan, sets, 1)};
  const Forest<Real> data(context, plan, std::move(sets[0]), sorting, "points::first");
  const Forest<Real> randoms(context, plan, std::move(sets[1]), sorting, "points::second");
  const auto count = [&](const char* name, const Forest<Real>& a, const Forest<Real>& b) {
    return count_forests(context, plan, a, b, progress_of ? progress_of(name) : Progress());
  };
  const Tally dd = count("dd", data, data), dr = count("dr", data, randoms), rr = count("rr", randoms, randoms);
  return against_randoms(plan, dd, dr, rr, data_sums, random_sums);
}

#define METRIKOS_INSTANTIATE(Real)                                                                      \
  template Tally count_sets(const Context&, const Plan&, std::vector<PointSet<Real>>, const Progress&); \
  template double pair_density(const Context&, const Plan&, const std::vector<PointSet<Real>>&);        \
  template Correlation count_against_randoms(const Context&, Plan, std::vector<PointSet<Real>>,         \
                                             const Jackknife&, const ProgressOf&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::points
