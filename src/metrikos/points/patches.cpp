#include "metrikos/points/patches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "metrikos/numerics/random.hpp"
#include "metrikos/points/chunks.hpp"
#include "metrikos/points/estimators.hpp"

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

std::vector<int> sorted_once(std::vector<int> labels) {
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  return labels;
}

/// Collective. The labels that occur on any rank; of too many, only enough to show that.
std::vector<int> labels_in(const Context& context, const std::vector<int>& patches) {
  std::unordered_set<int> own;
  for (std::size_t i = 0; i < patches.size() && static_cast<Index>(own.size()) <= most_patches; ++i)
    own.insert(patches[i]);
  return sorted_once(context.ranks->all_concatenate(std::vector<int>(own.begin(), own.end())));
}

[[noreturn]] void refuse_labels(const std::string& count) {
  throw InputError(
      fmt::format("a jackknife needs from 2 to {} regions, but the labels name {}", most_patches, count));
}

}  // namespace finding

void Jackknife::check(const Plan& plan) const {
  if (regions == 0 && !labelled) return;
  if (labelled && regions != 0) throw InputError("give a jackknife its regions or their number, not both");
  if (!labelled && (regions < 2 || regions > most_patches))
    throw InputError(fmt::format("a jackknife needs from 2 to {} regions, not {}", most_patches, regions));
  check_covariance_size(plan, regions);
}

template <class Real>
Patches::Patches(const Context& context, const Plan& plan, const Jackknife& jackknife,
                 const std::vector<PointSet<Real>>& randoms)
    : count_(jackknife.regions), by_direction_(plan.sky || plan.about_midpoint()) {
  if (jackknife.labelled) {
    for (const PointSet<Real>& set : randoms) {
      const std::vector<int>& own = labels_of_.emplace_back(finding::labels_in(context, set.patches));
      labels_.insert(labels_.end(), own.begin(), own.end());
    }
    labels_ = finding::sorted_once(std::move(labels_));
    count_ = static_cast<Index>(labels_.size());
    if (count_ > most_patches) finding::refuse_labels("more");
    check_covariance_size(plan, count_);
  } else if (count_ > 0) {
    std::vector<finding::Triple> samples;
    for (const PointSet<Real>& set : randoms) {
      const std::vector<finding::Triple> own = finding::sample_of(context, set.points, count_, by_direction_);
      samples.insert(samples.end(), own.begin(), own.end());
    }
    cuts_ = std::make_shared<finding::Cuts>(std::move(samples), count_);
  }
}

void Patches::require_two() const {
  if (!labels_of_.empty() && count_ < 2) finding::refuse_labels(std::to_string(count_));
}

template <class Real>
void Patches::assign(const Context& context, PointSet<Real>& set, std::size_t randoms) const {
  if (!labels_of_.empty()) {
    const std::vector<int>& known = labels_of_[randoms];
    for (const int label : finding::labels_in(context, set.patches)) {
      if (std::binary_search(known.begin(), known.end(), label)) continue;
      throw InputError(
          fmt::format("region {} has data but no randoms; both must be labelled in the same way", label));
    }
  }
  if (count_ == 0) return;
  set.patches.resize(set.size());
  for_each_chunk(context.space, "metrikos::points::patches", set.size(), chunk, [&](Range range) {
    for (Index i = range.begin; i < range.end; ++i) {
      set.patches[i] = cuts_
                           ? cuts_->patch_of(finding::place_of(set.points[i], by_direction_))
                           : static_cast<int>(std::lower_bound(labels_.begin(), labels_.end(), set.patches[i]) -
                                              labels_.begin());
    }
  });
}

template Patches::Patches(const Context&, const Plan&, const Jackknife&, const std::vector<PointSet<float>>&);
template Patches::Patches(const Context&, const Plan&, const Jackknife&, const std::vector<PointSet<double>>&);
template void Patches::assign(const Context&, PointSet<float>&, std::size_t) const;
template void Patches::assign(const Context&, PointSet<double>&, std::size_t) const;

}  // namespace metrikos::points
