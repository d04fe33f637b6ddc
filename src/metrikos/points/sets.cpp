#include "metrikos/points/sets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/points/patches.hpp"

namespace metrikos::points {
namespace {

/// Collective. Returns whether to sort the points into cells, and if so gives each rank a part of space.
template <class Real>
bool share_space(const Ranks& ranks, const Plan& plan, std::vector<PointSet<Real>>& sets, int guide) {
  const bool whatever_the_bounds = prefers_cells(plan, Bounds<Real>{});
  std::vector<Index> votes = {whatever_the_bounds ||
                              std::any_of(sets.begin(), sets.end(), [&](const auto& set) {
                                return prefers_cells(plan, bounds_of(ranks.space(), set.points));
                              })};
  if (!whatever_the_bounds) ranks.all_sum(votes);
  if (votes[0] > 0) ranks.divide(plan, sets, guide);
  return votes[0] > 0;
}

template <class Real>
Tally count_forests(const Ranks& ranks, const Plan& plan, const Forest<Real>& a, const Forest<Real>& b,
                    const Progress& progress) {
  Counter<Real> counter(ranks.space(), plan, ranks.workspace());
  // The larger set tends to have the smaller boxes, which filter out more points.
  const bool turned = ranks.is_alone() && a.size() < b.size();
  ranks.add(plan, counter, turned ? b : a, turned ? a : b, progress);
  Tally tally = counter.tally();
  ranks.all_sum(tally.counts);
  if (plan.weighted) ranks.all_sum(tally.weighted);
  return tally;
}

/// Collective. Of all points, and then of each patch.
template <class Real>
std::vector<Census> census_of(const Ranks& ranks, const Plan& plan, const PointSet<Real>& set) {
  std::vector<std::array<DoubleDouble, 2>> weights(plan.patches + 1);
  std::vector<Index> sizes(plan.patches + 1);
  for (const int patch : set.patches) ++sizes[patch + 1];
  sizes[0] = set.size();
  for (std::size_t i = 0; i < set.weights.size(); ++i) {
    std::array<DoubleDouble, 2>& own = weights[plan.patches > 0 ? set.patches[i] + 1 : 0];
    own[0] += set.weights[i];
    own[1] += set.weights[i] * set.weights[i];
  }
  for (Index k = 1; k <= plan.patches; ++k) {
    for (const int power : {0, 1}) weights[0][power] += weights[k][power];
  }
  std::vector<double> sums;
  for (Index k = 0; k <= plan.patches; ++k) {
    for (const DoubleDouble& sum : weights[k])
      sums.push_back(plan.weighted ? sum.value() : static_cast<double>(sizes[k]));
  }
  ranks.all_sum(sums);
  std::vector<Census> census;
  for (Index k = 0; k <= plan.patches; ++k) census.push_back({sums[2 * k], sums[2 * k + 1]});
  return census;
}

}  // namespace

template <class Real>
Tally count_sets(const Ranks& ranks, const Plan& plan, std::vector<PointSet<Real>> sets,
                 const Progress& progress) {
  const bool sorted = share_space(ranks, plan, sets, 0);
  // A set is sorted only until its parts have the room of a few of the other's points. Finer cells would find
  // hardly fewer of those.
  const Index fewest = greater<Index>(lesser(sets[0].size(), sets.back().size()), 1);
  const auto plant = [&](PointSet<Real>& set, const char* label) {
    const Index grain = ranks.is_alone() ? greater<Index>(4 * set.size() / fewest, cell_size) : cell_size;
    return Forest<Real>(ranks.space(), plan, std::move(set), {sorted, grain}, ranks.workspace(), label);
  };
  const Forest<Real> first = plant(sets[0], "points::first");
  if (sets.size() == 1) return count_forests(ranks, plan, first, first, progress);
  return count_forests(ranks, plan, first, plant(sets[1], "points::second"), progress);
}

template <class Real>
double pair_density(const Ranks& ranks, const Plan& plan, const std::vector<PointSet<Real>>& sets) {
  const Census first = census_of(ranks, plan, sets[0])[0];
  return (sets.size() == 1 ? first.pairs() : first.sum * census_of(ranks, plan, sets[1])[0].sum) /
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
Correlation count_against_randoms(const Ranks& ranks, Plan plan, std::vector<PointSet<Real>> sets,
                                  const Jackknife& jackknife,
                                  const std::function<Progress(const char*)>& progress_of) {
  plan.patches = jackknife.labelled ? number_patches(ranks, sets) : jackknife.regions;
  if (jackknife.labelled) check_covariance_size(plan, plan.patches);
  if (jackknife.regions > 0) find_patches(ranks, plan, sets);
  const std::vector<Census> own = census_of(ranks, plan, sets[0]), even = census_of(ranks, plan, sets[1]);
  const Sorting sorting{share_space(ranks, plan, sets, 1)};
  const Forest<Real> data(ranks.space(), plan, std::move(sets[0]), sorting, ranks.workspace(), "points::first");
  const Forest<Real> randoms(ranks.space(), plan, std::move(sets[1]), sorting, ranks.workspace(),
                             "points::second");
  const auto count = [&](const char* name, const Forest<Real>& a, const Forest<Real>& b) {
    return count_forests(ranks, plan, a, b, progress_of ? progress_of(name) : Progress());
  };
  const Tally dd = count("dd", data, data), dr = count("dr", data, randoms), rr = count("rr", randoms, randoms);
  return against_randoms(plan, dd, dr, rr, own, even);
}

#define METRIKOS_INSTANTIATE(Real)                                                                    \
  template Tally count_sets(const Ranks&, const Plan&, std::vector<PointSet<Real>>, const Progress&); \
  template double pair_density(const Ranks&, const Plan&, const std::vector<PointSet<Real>>&);        \
  template Correlation count_against_randoms(const Ranks&, Plan, std::vector<PointSet<Real>>,         \
                                             const Jackknife&, const std::function<Progress(const char*)>&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::points
