#include "metrikos/distributed/regions.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "metrikos/distributed/routing.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::distributed {
namespace {

using Xyz = std::array<double, 3>;

/// Of the samples that are entered, the one with the least key wins.
struct Draw {
  double key = infinity;
  Xyz x = {};

  void operator+=(const Draw& other) {
    if (other.key < key || (other.key == key && other.x < x)) *this = other;
  }
};

/// Collective. The same few samples on every rank, drawn in proportion to their work: each enters one draw,
/// with an exponentially distributed key whose rate is its work.
std::vector<Xyz> draw_pivots(const Communicator& comm, const std::vector<WorkSample>& samples) {
  std::vector<Draw> draws(greater(256, 4 * comm.size()));
  const Random keys(comm.rank(), 1), places(comm.rank(), 2);
  for (Index k = 0; k < static_cast<Index>(samples.size()); ++k) {
    draws[places.below(k, static_cast<Index>(draws.size()))] +=
        {-std::log(keys.uniform(k)) / static_cast<double>(samples[k].work), samples[k].x};
  }
  comm.all_merge_each(draws);
  std::vector<Xyz> pivots;
  for (const Draw& draw : draws) {
    if (draw.key < infinity) pivots.push_back(draw.x);
  }
  return pivots;
}

/// Along each axis, between the deciles of some of the pivots, which an outlier does not move.
Xyz extents_of(const std::vector<Xyz>& pivots) {
  Xyz extents = {};
  std::array<double, 128> x;
  const std::size_t count = lesser(pivots.size(), x.size()), tenth = count / 10;
  for (int axis = 0; axis < 3 && count > 0; ++axis) {
    for (std::size_t k = 0; k < count; ++k) x[k] = pivots[k][axis];
    std::nth_element(x.begin(), x.begin() + tenth, x.begin() + count);
    const double low = x[tenth];
    std::nth_element(x.begin() + tenth, x.begin() + (count - 1 - tenth), x.begin() + count);
    extents[axis] = x[count - 1 - tenth] - low;
  }
  return extents;
}

/// Into how many to cut the widest axis, for the ranks to get cubes, or squares of a thin slab, after `levels`
/// levels of cuts. It is bounded, since a rank sends points to each. Every rank must find the same, so no
/// library's roots are used.
Index children_for(Index ranks, Xyz extents, int levels) {
  std::sort(extents.begin(), extents.end(), std::greater<>());
  const auto ranks_filled = [&](double children, bool as_cube) {
    double filled = children;
    for (int axis = 1; axis < levels; ++axis)
      filled *= as_cube          ? children / 8
                : extents[0] > 0 ? greater(1.0, children * (extents[axis] / extents[0]))
                                 : 1;
    return filled;
  };
  Index children = lesser<Index>(ranks, 2);
  for (; children < ranks; ++children) {
    const double more = static_cast<double>(children) + 0.5;
    if (greater(ranks_filled(more, false), ranks_filled(more, true)) > static_cast<double>(ranks)) break;
  }
  return children;
}

void sort_uniquely(std::vector<double>& list) {
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

}  // namespace

Regions::Regions(const Communicator& comm, const std::vector<WorkSample>& samples, double reach)
    : jitter_(reach * 0x1p-20), levels_{{Part{{0, comm.size()}}}} {
  const Pivots pivots = draw_pivots(comm, samples);
  std::vector<Index> pivot_parts(pivots.size()), sample_parts(samples.size());
  for (std::size_t level = 0; static_cast<int>(levels_.back().size()) < comm.size(); ++level) {
    for (Index k = 0; level > 0 && k < static_cast<Index>(pivots.size()); ++k)
      pivot_parts[k] = child_of(level - 1, pivot_parts[k], pivots[k], k);
    for (Index k = 0; level > 0 && k < static_cast<Index>(samples.size()); ++k)
      sample_parts[k] = child_of(level - 1, sample_parts[k], samples[k].x, k);
    place_cuts(comm, samples, sample_parts, add_level(pivots, pivot_parts));
  }
}

/// Gives each part of the last level its axis and its children. Returns the edges of its first histogram: some
/// of its pivots, each with a bin for the points that equal it, and the ends of all space.
Regions::Edges Regions::add_level(const Pivots& pivots, const std::vector<Index>& parts) {
  constexpr std::size_t pivots_per_child = 32;
  const int levels_left = most_cuts_deep + 1 - static_cast<int>(levels_.size());
  std::vector<Pivots> inside(levels_.back().size());
  Xyz low = pivots.empty() ? Xyz{} : pivots[0], high = low;
  for (std::size_t k = 0; k < pivots.size(); ++k) {
    inside[parts[k]].push_back(pivots[k]);
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = lesser(low[axis], pivots[k][axis]);
      high[axis] = greater(high[axis], pivots[k][axis]);
    }
  }
  std::vector<Part> next;
  Edges all_edges;
  for (Part& part : levels_.back()) {
    const Pivots& own = inside[all_edges.size()];
    const Xyz extents = extents_of(own);
    const Index children = children_for(part.ranks.size(), extents, levels_left);
    const int axis = static_cast<int>(std::max_element(extents.begin(), extents.end()) - extents.begin());
    part.axis = axis;
    part.cuts.resize(children - 1);
    part.first_child = static_cast<Index>(next.size());
    for (Index child = 0; child < children; ++child) next.push_back({subgroup(part.ranks, child, children)});

    const double width = high[axis] - low[axis];
    std::vector<double> marks = {low[axis] - width, low[axis], high[axis], high[axis] + width};
    for (std::size_t k = 0; k < lesser<std::size_t>(own.size(), pivots_per_child * children); ++k)
      marks.push_back(own[k][axis]);
    sort_uniquely(marks);
    std::vector<double>& edges = all_edges.emplace_back();
    for (const double mark : marks) {
      if (edges.empty() || mark > edges.back()) edges.insert(edges.end(), {mark, position(mark, 1)});
    }
  }
  levels_.push_back(std::move(next));
  return all_edges;
}

/// Collective. A first histogram finds the bin of each cut, and a second one divides those bins. A third
/// follows if one still has much of a rank's work, as beside a void. `parts` holds each sample's.
void Regions::place_cuts(const Communicator& comm, const std::vector<WorkSample>& samples,
                         const std::vector<Index>& parts, Edges edges) {
  constexpr int finer_bins = 16;
  const std::size_t level = levels_.size() - 2;
  std::vector<Part>& parents = levels_[level];
  bool is_coarse = true;
  for (int round = 0; round < 2 || (round == 2 && is_coarse); ++round) {
    is_coarse = false;
    std::vector<std::size_t> starts = {0};
    for (const std::vector<double>& own : edges) starts.push_back(starts.back() + own.size() + 1);
    std::vector<Index> work(starts.back());
    for (Index k = 0; k < static_cast<Index>(samples.size()); ++k) {
      const double at = position(samples[k].x[parents[parts[k]].axis], fraction(level, k));
      work[starts[parts[k]] + edges_up_to(edges[parts[k]], at)] += samples[k].work;
    }
    comm.all_sum(work);
    for (std::size_t p = 0; p < parents.size(); ++p) {
      Part& part = parents[p];
      const std::vector<double> bounds = std::exchange(edges[p], {});
      const Index* const bins = work.data() + starts[p];
      const Index each = std::accumulate(bins, bins + bounds.size() + 1, Index{0}) / part.ranks.size();
      std::size_t bin = 0;
      Index below = 0;
      for (std::size_t cut = 0; cut < part.cuts.size(); ++cut) {
        const Index wanted = each * (levels_.back()[part.first_child + cut].ranks.end - part.ranks.begin);
        while (bin < bounds.size() && below + bins[bin] <= wanted) below += bins[bin++];
        const double low = bounds[bin > 0 ? bin - 1 : 0], width = bounds[lesser(bin, bounds.size() - 1)] - low;
        part.cuts[cut] = low + width * (static_cast<double>(wanted - below) /
                                        static_cast<double>(greater<Index>(bins[bin], 1)));
        is_coarse |= bins[bin] > each / finer_bins;
        for (int k = 0; k <= finer_bins; ++k) {
          const double edge = low + width / finer_bins * k;
          if (edges[p].empty() || edge > edges[p].back()) edges[p].push_back(edge);
        }
      }
    }
  }
}

}  // namespace metrikos::distributed
