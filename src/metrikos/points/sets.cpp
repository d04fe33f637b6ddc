#include "metrikos/points/sets.hpp"

#include <algorithm>

#include "metrikos/points/backend.hpp"
#include "metrikos/points/chunks.hpp"
#include "metrikos/points/images.hpp"
#include "metrikos/points/parts.hpp"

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

/// Collective. Whether to sort the points into cells.
template <class Real>
bool any_prefers_cells(const Context& context, const Plan& plan, const std::vector<PointSet<Real>>& sets) {
  if (prefers_cells(plan, Bounds<Real>{})) return true;
  std::vector<Index> votes = {std::any_of(sets.begin(), sets.end(), [&](const auto& set) {
    return prefers_cells(plan, bounds_of(context.space, set.points));
  })};
  context.ranks->all_sum(votes);
  return votes[0] > 0;
}

/// Collective.
template <class Real>
std::vector<Trees<Real>> trees_for_steps(const Context& context, const Plan& plan, const TiltedBox* tilted,
                                         std::vector<PointSet<Real>> sets, TreeOptions options) {
  std::vector<Index> sizes = {sets[0].size(), sets.back().size()};
  context.ranks->all_sum(sizes);
  const bool is_spread = greater(sizes[0], sizes[1]) > context.most_gathered;
  if (options.sorted == false) options.sorted.reset();  // the other sets may be unsorted only for being spread
  if (is_spread) options.sorted = false;
  for (std::size_t k = 0; k < sets.size() && !is_spread; ++k) gather_everywhere(*context.ranks, sets[k]);
  std::vector<Trees<Real>> trees = trees_of(context.alone(), plan, tilted, std::move(sets), options);
  for (Trees<Real>& each : trees) each.is_spread = is_spread;
  return trees;
}

}  // namespace

template <class Real>
PatchSums weight_sums_of(const Context& context, const Plan& plan, const PointSet<Real>& set) {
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
  PatchSums totals;
  for (Index k = 0; k <= plan.patches; ++k) totals.push_back({sums[2 * k], sums[2 * k + 1]});
  return totals;
}

template <class Real>
std::vector<Trees<Real>> trees_of(const Context& context, const Plan& plan, const TiltedBox* tilted,
                                  std::vector<PointSet<Real>> sets, const TreeOptions& options) {
  if (context.checkpoint != nullptr) return trees_for_steps(context, plan, tilted, std::move(sets), options);
  const std::size_t count = sets.size();
  const Index fewest = greater<Index>(lesser(sets[0].size(), sets.back().size()), 1);
  if constexpr (std::is_same_v<Real, double>) {
    for (std::size_t k = 0; tilted != nullptr && k < count; ++k)
      sets.push_back(images_of(context.space, *tilted, sets[k]));
  }
  const bool sorted = options.sorted ? *options.sorted : any_prefers_cells(context, plan, sets);
  if (const auto* const decomposition = context.decomposition<Real>(); decomposition != nullptr && sorted)
    decomposition->divide(context, plan, sets, sets.size() > count);
  const auto forest_of = [&](std::size_t k) {
    // The larger set is split only until a part spans about four of the smaller set's points. Finer cells
    // would prune little more.
    const Index grain = options.only_between && context.ranks->size() == 1
                            ? greater<Index>(4 * sets[k].size() / fewest, cell_size)
                            : cell_size;
    return Forest<Real>(context, plan, std::move(sets[k]), Sorting{sorted, grain},
                        options.label + std::to_string(k));
  };
  std::vector<Trees<Real>> trees;
  trees.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    trees.push_back({forest_of(k)});
    if (sets.size() > count) trees.back().images = forest_of(count + k);
  }
  return trees;
}

template <class Real>
void add_pairs(const Context& context, const Plan& plan, Counter<Real>& counter, const Trees<Real>& a,
               const Trees<Real>& b, const Progress& progress) {
  std::vector<Term<Real>> terms = {{&a.points, &b.points, a.is_spread, b.is_spread}};
  if (b.images) terms.push_back({&a.points, &*b.images, a.is_spread, b.is_spread});
  if (a.images && &a != &b) terms.push_back({&b.points, &*a.images, b.is_spread, a.is_spread});
  if (context.checkpoint != nullptr) return add_in_steps(context, plan, counter, terms, progress);
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const Progress of_term = !progress ? progress : [&](double fraction) {
      progress((static_cast<double>(k) + fraction) / static_cast<double>(terms.size()));
    };
    const Forest<Real>&first = *terms[k].a, &second = *terms[k].b;
    if (const auto* const decomposition = context.decomposition<Real>()) {
      decomposition->add(context, plan, counter, first, second, of_term);
    } else {  // the larger set tends to have the smaller boxes, which filter out more points
      first.size() < second.size() ? counter.add(second, first, 0, 1, of_term)
                                   : counter.add(first, second, 0, 1, of_term);
    }
  }
}

template <class Real>
void count_sets(const Context& context, const Plan& plan, const TiltedBox* tilted,
                std::vector<PointSet<Real>> sets, Counter<Real>& counter, const Progress& progress) {
  const TreeOptions options{"points::set", sets.size() > 1};
  const std::vector<Trees<Real>> trees = trees_of(context, plan, tilted, std::move(sets), options);
  add_pairs(context, plan, counter, trees[0], trees.back(), progress);
}

template <class Real>
double weight_of_pairs(const Context& context, const Plan& plan, const std::vector<PointSet<Real>>& sets) {
  const WeightSums first = weight_sums_of(context, plan, sets[0])[0];
  return sets.size() == 1 ? first.pairs() : first.sum * weight_sums_of(context, plan, sets[1])[0].sum;
}

#define METRIKOS_INSTANTIATE(Real)                                                                             \
  template void count_sets(const Context&, const Plan&, const TiltedBox*, std::vector<PointSet<Real>>,         \
                           Counter<Real>&, const Progress&);                                                   \
  template double weight_of_pairs(const Context&, const Plan&, const std::vector<PointSet<Real>>&);            \
  template PatchSums weight_sums_of(const Context&, const Plan&, const PointSet<Real>&);                       \
  template std::vector<Trees<Real>> trees_of(const Context&, const Plan&, const TiltedBox*,                    \
                                             std::vector<PointSet<Real>>, const TreeOptions&);                 \
  template void add_pairs(const Context&, const Plan&, Counter<Real>&, const Trees<Real>&, const Trees<Real>&, \
                          const Progress&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::points
