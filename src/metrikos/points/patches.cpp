#include "metrikos/points/patches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "metrikos/numerics/random.hpp"
#include "metrikos/points/chunks.hpp"

namespace metrikos::points {
namespace finding {

using Triple = std::array<double, 3>;

template <class Real>
Triple place_of(const Point<Real>& point, bool by_direction) {
  const Triple x = {point.x[0], point.x[1], point.x[2]};
  if (!by_direction) return x;
  const double scale =
      1 / greater(std::sqrt(x[0] * x[0] + x[1] * x[1] + x[2] * x[2]), scalar::least_normal<double>());
  return {x[0] * scale, x[1] * scale, x[2] * scale};
}

/// A k-d tree whose leaves are the patches. Node k has the children 2k and 2k + 1, and all leaves have one
/// depth.
class Cuts {
 public:
  /// There are at least as many samples as patches.
  Cuts(std::vector<Triple> samples, Index patches) {
    while (Index{1} << depth_ < patches) ++depth_;
    nodes_.resize(Index{2} << depth_);
    split(1, samples.data(), static_cast<Index>(samples.size()), {0, patches});
  }

  int patch_of(const Triple& x) const {
    Index k = 1;
    for (int level = 0; level < depth_; ++level) k = 2 * k + (x[nodes_[k].axis] >= nodes_[k].at ? 1 : 0);
    return nodes_[k].patch;
  }

 private:
  struct Node {
    double at = infinity;
    int axis = 0, patch = 0;
  };

  /// Widths are between the deciles of a few samples, which an outlier does not move.
  static int widest_axis(const Triple* samples, Index count) {
    Triple widths{};
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> x;
      for (Index i = 0; i < count; i += ceil_div(count, 64)) x.push_back(samples[i][axis]);
      std::sort(x.begin(), x.end());
      widths[axis] = x[x.size() * 9 / 10] - x[x.size() / 10];
    }
    return static_cast<int>(std::max_element(widths.begin(), widths.end()) - widths.begin());
  }

  void split(Index k, Triple* samples, Index count, Range patches) {
    if (patches.size() == 1) {
      for (; k < static_cast<Index>(nodes_.size()); k *= 2) nodes_[k].patch = static_cast<int>(patches.begin);
      return;
    }
    const Index middle = patches.begin + patches.size() / 2,
                lower = count * (patches.size() / 2) / patches.size();
    const int axis = widest_axis(samples, count);
    std::nth_element(samples, samples + lower, samples + count,
                     [axis](const Triple& a, const Triple& b) { return a[axis] < b[axis]; });
    nodes_[k] = {samples[lower][axis], axis};
    split(2 * k, samples, lower, {patches.begin, middle});
    split(2 * k + 1, samples + lower, count - lower, {middle, patches.end});
  }

  int depth_ = 0;
  std::vector<Node> nodes_;
};

/// Collective. One point from each run of all ranks' points, so that the patches differ by about 3%.
template <class Real>
std::vector<Triple> sample_of(const Context& context, const Points<Real>& points, Index patches,
                              bool by_direction) {
  const auto size = static_cast<Index>(points.size());
  const Index first = context.ranks->sum_below(size);
  std::vector<Index> total = {size};
  context.ranks->all_sum(total);
  if (total[0] < patches)
    throw InputError(fmt::format("{} randoms are too few to divide into {} regions", total[0], patches));
  const Index every = greater<Index>(total[0] / lesser<Index>(1024 * patches, 1 << 19), 1);
  std::vector<double> local;
  for (Index run = first / every; run * every < first + size; ++run) {
    const Index i = run * every + Random(0).below(run, every) - first;
    if (i < 0 || i >= size) continue;
    for (const double x : place_of(points[i], by_direction)) local.push_back(x);
  }
  const std::vector<double> all = context.ranks->all_concatenate(local);
  std::vector<Triple> samples(all.size() / 3);
  std::memcpy(samples.data(), all.data(), all.size() * sizeof(double));
  return samples;
}

}  // namespace finding

template <class Real>
Index number_patches(const Context& context, std::vector<PointSet<Real>>& sets) {
  std::unordered_map<int, int> numbers;
  for (const PointSet<Real>& set : sets) {
    for (Index i = 0; i < set.size() && static_cast<Index>(numbers.size()) <= most_patches; ++i)
      numbers.try_emplace(set.patches[i]);
  }
  std::vector<double> labels;
  labels.reserve(numbers.size());
  for (const auto& entry : numbers) labels.push_back(entry.first);
  labels = context.ranks->all_concatenate(labels);
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  const auto count = static_cast<Index>(labels.size());
  if (count < 2 || count > most_patches) {
    throw InputError(fmt::format("a jackknife needs from 2 to {} regions, but the labels name {}", most_patches,
                                 count < 2 ? std::to_string(count) : "more"));
  }
  for (int k = 0; k < count; ++k) numbers[static_cast<int>(labels[k])] = k;
  for (PointSet<Real>& set : sets) {
    for_each_chunk(context.space, "metrikos::points::patches", set.size(), chunk, [&](Range range) {
      for (Index i = range.begin; i < range.end; ++i) set.patches[i] = numbers.at(set.patches[i]);
    });
  }
  std::vector<Index> randoms(count);
  for (const int patch : sets.back().patches) ++randoms[patch];
  context.ranks->all_sum(randoms);
  if (const auto bare = std::find(randoms.begin(), randoms.end(), 0); bare != randoms.end()) {
    throw InputError(fmt::format("region {} has data but no randoms; both must be labelled in the same way",
                                 labels[bare - randoms.begin()]));
  }
  return count;
}

template <class Real>
void find_patches(const Context& context, const Plan& plan, std::vector<PointSet<Real>>& sets) {
  const bool by_direction = plan.sky || plan.about_midpoint();
  const finding::Cuts cuts(finding::sample_of(context, sets.back().points, plan.patches, by_direction),
                           plan.patches);
  for (PointSet<Real>& set : sets) {
    set.patches.resize(set.size());
    for_each_chunk(context.space, "metrikos::points::patches", set.size(), chunk, [&](Range range) {
      for (Index i = range.begin; i < range.end; ++i)
        set.patches[i] = cuts.patch_of(finding::place_of(set.points[i], by_direction));
    });
  }
}

template Index number_patches(const Context&, std::vector<PointSet<float>>&);
template Index number_patches(const Context&, std::vector<PointSet<double>>&);
template void find_patches(const Context&, const Plan&, std::vector<PointSet<float>>&);
template void find_patches(const Context&, const Plan&, std::vector<PointSet<double>>&);

}  // namespace metrikos::points
