#include "metrikos/distributed/regions.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "metrikos/numerics/random.hpp"
#include "metrikos/points/cpu/split.hpp"

namespace metrikos::distributed {
namespace {

using points::Points;

/// Samples for each rank. The ranks' work then differs by about 2%, and the busiest of 1,000 ranks by 7%.
constexpr Index samples_each = 4096;

struct Sample {
  std::array<double, 3> x;
  double key;  ///< its cube's hash, with a random fraction so that the samples of a crowded cube can be split
  Index weight;
};
using Samples = std::vector<Sample>;

/// A sample's coordinate for bisection in space, or by key.
struct InSpace {
  static constexpr int axes = 3;
  static double coordinate_of(const Sample& sample, int axis) { return sample.x.at(axis); }
};
struct ByKey {
  static constexpr int axes = 1;
  static double coordinate_of(const Sample& sample, int /*axis*/) { return sample.key; }
};

/// Collective. About 256 of the group's samples, and at least one from each rank that has any, on every rank.
/// A rank draws its own in proportion to their weights.
Samples draw_pivots(const Communicator& group, const Samples& own) {
  Index total = 0;
  for (const Sample& sample : own) total += sample.weight;
  const Index count = ceil_div(256, group.size()), step = ceil_div(total, count);
  Samples drawn;
  Index ahead = step / 2;
  for (const Sample& sample : own) {
    for (ahead -= sample.weight; ahead < 0; ahead += step) drawn.push_back(sample);
  }
  return group.all_concatenate(drawn);
}

/// Collective. The coordinate below which the lower half of the ranks has its share of the weight. It
/// histograms the weight between `edges`, and then within the bin that holds that coordinate, until that bin
/// has at most 1/32 of the weight, or three times.
template <class Order>
double weighted_split(const Communicator& group, const Samples& own, int axis, std::vector<double> edges) {
  for (int round = 0;; ++round) {
    std::vector<Index> weights(edges.size() + 1);
    for (const Sample& sample : own) {
      const double at = Order::coordinate_of(sample, axis);
      std::size_t bin = 0;  // a binary search with no branch to mispredict
      for (std::size_t left = weights.size(); left > 1; left -= left / 2)
        bin += edges[bin + left / 2 - 1] <= at ? left / 2 : 0;
      weights[bin] += sample.weight;
    }
    group.all_sum(weights);
    const Index total = std::accumulate(weights.begin(), weights.end(), Index{0});
    Index wanted = total / group.size() * (group.size() / 2);
    std::size_t bin = 0;
    while (bin < edges.size() && wanted >= weights[bin]) wanted -= weights[bin++];
    if (bin == 0 || bin == edges.size()) return bin == 0 ? edges.front() : edges.back();
    const double low = edges[bin - 1], width = edges[bin] - low;
    if (weights[bin] <= total / 32 || round == 2)
      return low + width * static_cast<double>(wanted) / static_cast<double>(weights[bin]);
    edges.resize(65);
    for (int k = 0; k <= 64; ++k) edges[k] = low + width * k / 64;
  }
}

/// Collective. Cuts across the widest axis. Widths are between deciles, which an outlier does not move.
template <class Order>
Cut find_cut(const Communicator& group, const Samples& own) {
  const Samples pivots = draw_pivots(group, own);
  if (pivots.empty()) return {};
  Cut cut;
  std::vector<double> edges;
  double widest = -1;
  for (int axis = 0; axis < Order::axes; ++axis) {
    std::vector<double> coordinates;
    for (std::size_t k = 0; k < pivots.size(); k += (pivots.size() + 511) / 512)
      coordinates.push_back(Order::coordinate_of(pivots[k], axis));
    std::sort(coordinates.begin(), coordinates.end());
    if (const double width = coordinates[coordinates.size() * 9 / 10] - coordinates[coordinates.size() / 10];
        width > widest) {
      widest = width;
      cut.axis = axis;
      edges = coordinates;
    }
  }
  cut.at = weighted_split<Order>(group, own, cut.axis, edges);
  return cut;
}

/// Collective. Bisects the samples, and returns the cuts of this rank's groups.
template <class Order>
std::vector<Cut> bisect(const Halves& halves, Samples& own) {
  std::vector<Cut> cuts;
  Samples next;
  for (const Communicator* group : halves.groups()) {
    const Cut cut = cuts.emplace_back(find_cut<Order>(*group, own));
    const auto upper = std::partition(own.begin(), own.end(), [&](const Sample& sample) {
      return Order::coordinate_of(sample, cut.axis) < cut.at;
    });
    scatter_to_halves(*group, own, upper - own.begin(), [&](Index count) {
      next.resize(count);
      return next.data();
    });
    own.swap(next);
  }
  return cuts;
}

/// Collective. A sample's neighbours are estimated by the other samples in its cube. The samples are in order
/// of key from rank to rank, so only a rank's first and last cubes can have samples elsewhere.
void weigh(const Communicator& comm, Samples& own, Index points_each) {
  constexpr Index sort_cost = 400;  // sorting a point takes as long as counting this many pairs
  struct Cube {
    Index hash = -1, population = 0;
  };
  std::unordered_map<Index, Index> populations(2 * own.size());
  std::array<Cube, 2> ends;
  for (const Sample& sample : own) {
    const auto hash = static_cast<Index>(sample.key);
    ++populations[hash];
    ends[0].hash = ends[0].hash < 0 ? hash : lesser(ends[0].hash, hash);
    ends[1].hash = greater(ends[1].hash, hash);
  }
  ends[0].population = std::exchange(populations[ends[0].hash], 0);
  ends[1].population = std::exchange(populations[ends[1].hash], 0);
  for (const std::array<Cube, 2>& others : comm.all_gather(ends)) {
    for (const Cube& cube : others) {
      if (cube.hash == ends[0].hash || cube.hash == ends[1].hash) populations[cube.hash] += cube.population;
    }
  }
  for (Sample& sample : own)
    sample.weight = sort_cost + (populations[static_cast<Index>(sample.key)] - 1) * points_each;
}

}  // namespace

template <class Real>
Regions<Real>::Regions(const Communicator& comm, const Points<Real>& own, double reach) : halves_(comm) {
  const auto count = static_cast<Index>(own.size());
  const Index every = greater<Index>(1, comm.all_merge(count) / (samples_each * comm.size()));
  const Random random(comm.rank());
  Samples samples;
  for (Index first = 0; first < count; first += every) {
    const Real(&x)[3] = own[first + random.below(first, lesser(every, count - first))].x;
    std::uint64_t cube =
        0;  // a hash of its grid cell, whose side of 1.6 = cbrt(4 pi / 3) gives a ball's volume
    for (const Real coordinate : x)
      cube = Random(cube, bit_cast<std::uint64_t>(std::floor(coordinate / (1.6 * reach)))).bits(0);
    const double fraction = static_cast<double>(random.below(count + first, 1 << 16)) * 0x1p-16;
    samples.push_back({{x[0], x[1], x[2]}, static_cast<double>(cube >> 28) + fraction, 1});
  }
  bisect<ByKey>(halves_, samples);
  weigh(comm, samples, every);
  cuts_ = bisect<InSpace>(halves_, samples);
}

template <class Real>
void Regions<Real>::deliver(const points::Plan& plan, points::PointSet<Real>& own) const {
  points::PointSet<Real> next;
  for (std::size_t level = 0; level < cuts_.size(); ++level) {
    const auto redistribute = [&](auto& items, auto& room) {
      const Index lower = points::partition_by(own.points.data(), own.size(), cuts_[level].axis,
                                               static_cast<Real>(cuts_[level].at), items.data());
      scatter_to_halves(*halves_.groups()[level], items, lower, [&](Index count) {
        if (static_cast<Index>(room.capacity()) < count + points::cell_size) {
          room = std::decay_t<decltype(room)>();
          room.reserve(count + count / 16 + points::cell_size);  // so that later steps can reuse it
          advise_huge_pages(room.data(), room.capacity() * sizeof(room[0]));
        }
        room.resize(count);
        return room.data();
      });
      items.swap(room);
    };
    if (plan.weighted) redistribute(own.weights, next.weights);
    if (plan.patches > 0) redistribute(own.patches, next.patches);
    redistribute(own.points, next.points);
  }
}

template class Regions<float>;
template class Regions<double>;

}  // namespace metrikos::distributed
