#include "metrikos/points/sets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/points/backend.hpp"
#include "metrikos/points/chunks.hpp"
#include "metrikos/points/images.hpp"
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

/// The trees of one or two sets and, in a triclinic box, of their images.
template <class Real>
class Forests {
 public:
  /// Collective. The ranks' subdomains balance `sets[guide]`. With `only_between`, no pairs within a set
  /// follow.
  Forests(const Context& context, const Plan& plan, const TiltedBox* tilted, std::vector<PointSet<Real>> sets,
          int guide, bool only_between)
      : context_(context), plan_(plan), sets_(sets.size()) {
    constexpr std::array labels = {"points::first", "points::second", "points::third", "points::fourth"};
    const Index fewest = greater<Index>(lesser(sets[0].size(), sets.back().size()), 1);
    if constexpr (std::is_same_v<Real, double>) {
      for (std::size_t k = 0; tilted != nullptr && k < sets_; ++k)
        sets.push_back(images_of(context.space, *tilted, sets[k]));
    }
    const bool sorted = decompose_if_sorting(context, plan, sets, guide);
    forests_.reserve(sets.size());
    for (PointSet<Real>& set : sets) {
      // The larger set is split only until a part spans about four of the smaller set's points. Finer cells
      // would prune little more.
      const Index grain = only_between && context.ranks->size() == 1
                              ? greater<Index>(4 * set.size() / fewest, cell_size)
                              : cell_size;
      forests_.emplace_back(context, plan, std::move(set), Sorting{sorted, grain}, labels.at(forests_.size()));
    }
  }

  /// Collective. This rank's share of the pairs between two sets, or within one.
  void add_to(Counter<Real>& counter, std::size_t a, std::size_t b, const Progress& progress) const {
    std::vector<std::pair<std::size_t, std::size_t>> terms = {{a, b}};
    if (forests_.size() > sets_) terms.emplace_back(a, sets_ + b);
    if (forests_.size() > sets_ && a != b) terms.emplace_back(b, sets_ + a);
    for (std::size_t k = 0; k < terms.size(); ++k) {
      const Progress of_term = !progress ? progress : [&](double fraction) {
        progress((static_cast<double>(k) + fraction) / static_cast<double>(terms.size()));
      };
      add(counter, forests_[terms[k].first], forests_[terms[k].second], of_term);
    }
  }

 private:
  void add(Counter<Real>& counter, const Forest<Real>& a, const Forest<Real>& b,
           const Progress& progress) const {
    if (const auto* const decomposition = context_.decomposition<Real>()) {
      decomposition->add(context_, plan_, counter, a, b, progress);
    } else {  // the larger set tends to have the smaller boxes, which filter out more points
      a.size() < b.size() ? counter.add(b, a, 0, 1, progress) : counter.add(a, b, 0, 1, progress);
    }
  }

  const Context& context_;
  const Plan& plan_;
  std::size_t sets_;
  std::vector<Forest<Real>> forests_;  ///< of the sets, and then of any images
};

template <class Real>
void count_sets(const Context& context, const Plan& plan, const TiltedBox* tilted,
                std::vector<PointSet<Real>> sets, Counter<Real>& counter, const Progress& progress) {
  const std::size_t last = sets.size() - 1;
  Forests<Real>(context, plan, tilted, std::move(sets), 0, last > 0).add_to(counter, 0, last, progress);
}

template <class Real>
double weight_of_pairs(const Context& context, const Plan& plan, const std::vector<PointSet<Real>>& sets) {
  const WeightSums first = weight_sums_of(context, plan, sets[0])[0];
  return sets.size() == 1 ? first.pairs() : first.sum * weight_sums_of(context, plan, sets[1])[0].sum;
}

void Jackknife::check(const Plan& plan) const {
  if (regions == 0 && !labelled) return;
  if (labelled && regions != 0) throw InputError("give a jackknife its regions or their number, not both");
  if (!labelled && (regions < 2 || regions > most_patches))
    throw InputError(fmt::format("a jackknife needs from 2 to {} regions, not {}", most_patches, regions));
  check_covariance_size(plan, regions);
}

template <class Real>
Correlation count_against_randoms(const Context& context, Plan plan, const TiltedBox* tilted,
                                  std::vector<PointSet<Real>> sets, const Jackknife& jackknife,
                                  const ProgressOf& progress_of) {
  plan.patches = jackknife.labelled ? number_patches(context, sets) : jackknife.regions;
  if (jackknife.labelled) check_covariance_size(plan, plan.patches);
  if (jackknife.regions > 0) find_patches(context, plan, sets);
  const std::vector<WeightSums> data_sums = weight_sums_of(context, plan, sets[0]),
                                random_sums = weight_sums_of(context, plan, sets[1]);
  const Forests<Real> forests(context, plan, tilted, std::move(sets), 1, false);
  const auto count = [&](const char* name, std::size_t a, std::size_t b) {
    const std::unique_ptr<Counter<Real>> counter = context.backend<Real>().make_counter(context, plan);
    forests.add_to(*counter, a, b, progress_of ? progress_of(name) : Progress());
    Tally tally = counter->tally();
    const Timed timed(context.communication);
    context.ranks->all_sum(tally.counts);
    if (plan.weighted) context.ranks->all_sum(tally.weighted);
    return tally;
  };
  const Tally dd = count("dd", 0, 0), dr = count("dr", 0, 1), rr = count("rr", 1, 1);
  return against_randoms(plan, dd, dr, rr, data_sums, random_sums);
}

#define METRIKOS_INSTANTIATE(Real)                                                                     \
  template void count_sets(const Context&, const Plan&, const TiltedBox*, std::vector<PointSet<Real>>, \
                           Counter<Real>&, const Progress&);                                           \
  template double weight_of_pairs(const Context&, const Plan&, const std::vector<PointSet<Real>>&);    \
  template Correlation count_against_randoms(const Context&, Plan, const TiltedBox*,                   \
                                             std::vector<PointSet<Real>>, const Jackknife&,            \
                                             const ProgressOf&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::points
