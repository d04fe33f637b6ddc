#include "metrikos/distributed/work_samples.hpp"

#include <algorithm>

#include "metrikos/distributed/routing.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::distributed {
namespace {

/// Each set gives a rank this many samples, or one for every `sparsest` points if that is more. The regions'
/// work then differs by about 3%.
constexpr Index samples_each = 4096, sparsest = 32;

/// A point's neighbours are estimated as twice the points in its cube, less those in its octant of the cube.
/// For a side of 1.3 times the reach, that is within 6% for points that fill space, a sheet, a line or a small
/// cluster.
constexpr double cube_side = 1.3;

/// The faces of one grid would cut some clusters apart, so each sample takes one of several grids, which are
/// shifted along their diagonal.
constexpr int shifted_grids = 5;

struct CubeSample {
  std::array<double, 3> x;
  std::uint64_t cube;  ///< a hash
  float points;        ///< that it stands for
  std::uint8_t set, octant;
};

std::uint64_t hash_with(std::uint64_t hash, double number) {
  return Random(0).bits(bit_cast<Index>(hash ^ bit_cast<std::uint64_t>(number)));
}

class ShiftedGrids {
 public:
  explicit ShiftedGrids(const points::Plan& plan) {
    const double side = cube_side * plan.reach();
    for (int axis = 0; axis < 3; ++axis) {
      const double period = plan.period(axis);
      cubes_[axis] = period > 0 ? greater(1.0, std::round(period / side)) : infinity;
      scales_[axis] = period > 0 ? cubes_[axis] / period : 1 / side;
    }
  }

  /// Sets the cube and the octant.
  void locate(CubeSample& sample, std::uint64_t grid) const {
    const double shift = (static_cast<double>(grid) + 0.4) / shifted_grids;
    sample.cube = grid;
    for (int axis = 0; axis < 3; ++axis) {
      const double at = sample.x[axis] * scales_[axis] + shift, place = std::floor(at);
      sample.cube = hash_with(sample.cube, place < cubes_[axis] ? place : 0);
      sample.octant = 2 * sample.octant + (at - place < 0.5 ? 0 : 1);
    }
  }

 private:
  std::array<double, 3> cubes_{}, scales_{};
};

/// The points of each set under each hash, in a table with linear probing.
class Populations {
 public:
  explicit Populations(std::size_t most_keys) : entries_(2 * most_keys + 1) {}

  void add(std::uint64_t hash, int set, float points) {
    Entry& entry = entries_[find(hash, set)];
    entry = {tag_of(hash, set), entry.points + points};
  }
  float of(std::uint64_t hash, int set) const { return entries_[find(hash, set)].points; }

 private:
  struct Entry {
    std::uint32_t tag = 0;
    float points = 0;
  };

  /// From the low bits, since the high ones chose the rank.
  static std::uint32_t tag_of(std::uint64_t hash, int set) {
    return static_cast<std::uint32_t>(hash) + 0x9e3779b9U * static_cast<std::uint32_t>(set);
  }

  std::size_t find(std::uint64_t hash, int set) const {
    const std::uint32_t tag = tag_of(hash, set);
    std::size_t k = std::uint64_t{tag} * entries_.size() >> 32;
    while (entries_[k].points > 0 && entries_[k].tag != tag) k = k + 1 < entries_.size() ? k + 1 : 0;
    return k;
  }

  std::vector<Entry> entries_;
};

/// For each set, those with which its pairs are counted.
std::vector<std::vector<int>> partners_of(int sets, bool with_images) {
  if (!with_images)
    return sets == 1 ? std::vector<std::vector<int>>{{0}} : std::vector<std::vector<int>>{{1}, {0}};
  if (sets == 2) return {{0, 1}, {0}};
  return {{1, 3}, {0, 2}, {1}, {0}};
}

/// Collective. Brings the samples of each cube together. A rank that gets a crowded cube thins its samples.
void gather_cubes(const Communicator& comm, std::vector<CubeSample>& samples, std::size_t most) {
  const auto owner = [&](const CubeSample& sample) {
    return static_cast<Index>((sample.cube >> 32) * static_cast<std::uint64_t>(comm.size()) >> 32);
  };
  route(comm, samples, owner, [&] {
    while (samples.size() > most) {
      const Random random(samples.size(), comm.rank());
      for (std::size_t k = 0; k < samples.size() / 2; ++k) {
        samples[k] = samples[2 * k + random.bits(static_cast<Index>(k)) % 2];
        samples[k].points *= 2;
      }
      samples.resize(samples.size() / 2);
    }
  });
}

std::vector<WorkSample> weigh(const std::vector<CubeSample>& samples,
                              const std::vector<std::vector<int>>& partners) {
  const auto octant_of = [](const CubeSample& sample) { return hash_with(sample.cube, sample.octant); };
  const auto place_of = [](const CubeSample& sample) {
    return hash_with(hash_with(hash_with(sample.cube, sample.x[0]), sample.x[1]), sample.x[2]);
  };
  Populations in_cube(samples.size()), in_octant(samples.size()), at_place(samples.size());
  for (const CubeSample& sample : samples) {
    in_cube.add(sample.cube, sample.set, sample.points);
    in_octant.add(octant_of(sample), sample.set, sample.points);
    at_place.add(place_of(sample), sample.set, sample.points);
  }
  std::vector<WorkSample> weighed;
  weighed.reserve(samples.size());
  for (const CubeSample& sample : samples) {
    double neighbours = 0;
    for (const int set : partners[sample.set]) {
      neighbours += 2.0 * in_cube.of(sample.cube, set) - in_octant.of(octant_of(sample), set) -
                    at_place.of(place_of(sample), set);
    }
    weighed.push_back(
        {sample.x, static_cast<Index>(sample.points * (pairs_per_point + shifted_grids * neighbours / 2))});
  }
  return weighed;
}

}  // namespace

template <class Real>
std::vector<WorkSample> sample_work(const Communicator& comm, const points::Plan& plan,
                                    const std::vector<points::PointSet<Real>>& sets, bool with_images) {
  std::vector<Index> sizes(sets.size());
  std::transform(sets.begin(), sets.end(), sizes.begin(), [](const auto& set) { return set.size(); });
  comm.all_sum(sizes);
  const ShiftedGrids grids(plan);
  std::vector<CubeSample> samples;
  samples.reserve(sets.size() * samples_each);
  Index mean_samples = 0;
  for (int set = 0; set < static_cast<int>(sets.size()); ++set) {
    const Index every = std::clamp<Index>(ceil_div(sizes[set], samples_each * comm.size()), 1, sparsest);
    const Random random(comm.rank(), set);
    for (Index first = 0; first < sets[set].size(); first += every) {
      const Index points = lesser(every, sets[set].size() - first);
      const Real(&point)[3] = sets[set].points[first + random.below(2 * first, points)].x;
      CubeSample sample{
          {point[0], point[1], point[2]}, 0, static_cast<float>(points), static_cast<std::uint8_t>(set), 0};
      grids.locate(sample, random.bits(2 * first + 1) % shifted_grids);
      samples.push_back(sample);
    }
    mean_samples += ceil_div(sizes[set], every * comm.size());
  }
  gather_cubes(comm, samples, 8 * greater(mean_samples, samples_each));
  return weigh(samples, partners_of(static_cast<int>(sets.size()), with_images));
}

template std::vector<WorkSample> sample_work(const Communicator&, const points::Plan&,
                                             const std::vector<points::PointSet<float>>&, bool);
template std::vector<WorkSample> sample_work(const Communicator&, const points::Plan&,
                                             const std::vector<points::PointSet<double>>&, bool);

}  // namespace metrikos::distributed
