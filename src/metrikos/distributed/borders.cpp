#include "metrikos/distributed/borders.hpp"

#include <algorithm>

#include "metrikos/core/caller.hpp"
#include "metrikos/distributed/pair_estimator.hpp"
#include "metrikos/distributed/work_samples.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::distributed {
namespace {

using points::Bounds;
using points::cell_size;
using points::Counter;
using points::fan;
using points::Forest;
using points::Tree;

constexpr int diffusion_steps = 2;

template <class Real>
Bounds<Real> bounds_of_forest(const Forest<Real>& forest) {
  Bounds<Real> all = points::no_bounds<Real>();
  for (const auto& patch : forest.patches()) {
    const Tree<Real>& tree = patch.cells->host();
    for (Index node = 0; node < fan && tree.cells_under(tree.top, node).size() > 0; ++node) {
      const Bounds<Real> part = tree.bounds(tree.top, node);
      include(all, part.low, part.high);
    }
  }
  return all;
}

/// Calls `take(cell)` for the cells under the `fan` nodes from `first` whose boxes pass `is_near`.
template <class Real, class IsNear, class Take>
void visit_near(const Tree<Real>& tree, int level, Index first, const IsNear& is_near, const Take& take) {
  for (Index node = first; node < first + fan && tree.cells_under(level, node).size() > 0; ++node) {
    if (is_near(tree.bounds(level, node)))
      level > 0 ? visit_near(tree, level - 1, node * fan, is_near, take) : take(node);
  }
}

template <class Real>
points::Point<double> point_of(const Tree<Real>& tree, Index index) {
  Real x[3];
  tree.load(index, x);
  points::Point<double> point;
  std::copy_n(x, 3, point.x);
  return point;
}

/// Few enough points that counting their pairs takes about a hundredth of the time of the whole.
template <class Real>
PointSample sample_of(const Forest<Real>& forest, std::uint64_t seed) {
  const Index every = forest.size() < 16384 ? 4 : forest.size() < 65536 ? 16 : 32;
  const Random random(seed);
  PointSample sample{{}, forest.size()};
  sample.points.reserve(forest.size() / every + cell_size);
  for (const auto& patch : forest.patches()) {
    const Tree<Real>& tree = patch.cells->host();
    for (Index first = 0; first < tree.size; first += every) {
      if (const Index index = first + random.below(first, every); index < tree.size)
        sample.points.push_back(point_of(tree, index));
    }
  }
  return sample;
}

/// What a rank tells a neighbour of its halo.
struct HaloSketch {
  static constexpr Index most_sampled = 128;
  Index full_cells = 0, size = 0;
  points::Point<double> sampled[most_sampled];

  HaloSketch() = default;

  template <class Real>
  explicit HaloSketch(const std::vector<ForestCell<Real>>& halo) {
    for (const ForestCell<Real>& cell : halo) {
      full_cells += cell.size() == cell_size ? 1 : 0;
      size += cell.size();
    }
    const Random random(size);
    const Index count = lesser(size, most_sampled);
    auto cell = halo.begin();
    for (Index k = 0, passed = 0; k < count; ++k) {
      const Index index = (k * size + random.below(k, size)) / count;
      for (; index >= passed + cell->size(); ++cell) passed += cell->size();
      sampled[k] = point_of(*cell->tree, cell->cell * cell_size + index - passed);
    }
  }

  PointSample sample() const { return {{sampled, sampled + lesser(size, most_sampled)}, size}; }

  /// The points in about this share of the halo: some of its full cells, or all that it has.
  Index points_in(double share) const {
    const Index cells = std::llround(share * static_cast<double>(ceil_div(size, cell_size)));
    return cells > full_cells ? size : cells * cell_size;
  }
};

/// In pairs.
struct RankLoad {
  double work = 0;
  /// The pairs of all the rank's borders, and once more those with its largest neighbour. Two ranks, or any
  /// number that all border each other equally, then become even in one step.
  double inertia = 0;
};

struct BorderSide {
  int rank;
  const HaloSketch* halo;
};

/// How the pairs of a border are divided. Both of its ranks hold the same, since they round the same operations
/// on the same numbers.
struct Division {
  BorderSide giver, taker;        ///< the giver splits its halo
  double pairs = 0, share = 0.5;  ///< in all, and the taker's part

  /// Moves pairs towards the rank with less work. Returns how many the taker gains.
  double diffuse(const std::vector<RankLoad>& loads) {
    const RankLoad &from = loads[giver.rank], &to = loads[taker.rank];
    const double before = share;
    share = std::clamp(share + (from.work - to.work) / greater(from.inertia, to.inertia), 0.0, 1.0);
    return (share - before) * pairs;
  }

  /// A small border goes whole to one side, by a draw, so that only one halo travels.
  void round_if_small(const std::vector<RankLoad>& loads) {
    constexpr double small = 1.0 / 400;  // of a rank's work
    if (pairs >= small * lesser(loads[giver.rank].work, loads[taker.rank].work)) return;
    if (Random(giver.rank, taker.rank).uniform(giver.halo->size) > share) std::swap(giver, taker);
    share = 1;
  }
};

/// Collective. Those whose bounding boxes are in range. Pairs of ranks are in order of their sum.
template <class Real>
std::vector<Border<Real>> find_borders(const Communicator& comm, const Counter<Real>& counter,
                                       const std::array<const Forest<Real>*, 2>& forests) {
  const std::vector<std::array<Bounds<Real>, 2>> bounds =
      comm.all_gather(std::array{bounds_of_forest(*forests[0]), bounds_of_forest(*forests[1])});
  const int self = comm.rank(), sides = forests[0] == forests[1] ? 1 : 2;
  std::vector<Border<Real>> borders;
  for (int sum = 0; sum < comm.size(); ++sum) {
    const int other = (sum - self + comm.size()) % comm.size();
    for (int side = 0; side < sides && other != self; ++side) {
      const int own = self < other ? side : 1 - side;
      if (counter.may_have_pairs(bounds[self][own], bounds[other][1 - own]))
        borders.push_back({other, forests[own], bounds[other][1 - own]});
    }
  }
  return borders;
}

}  // namespace

template <class Real>
std::vector<ForestCell<Real>> halo_of(const Border<Real>& border, const Counter<Real>& counter) {
  std::vector<ForestCell<Real>> cells, not_full;
  const auto is_near = [&](const Bounds<Real>& box) {
    return counter.may_have_pairs(box, border.other_bounds);
  };
  for (const auto& patch : border.forest->patches()) {
    const Tree<Real>& tree = patch.cells->host();
    visit_near(tree, tree.top, 0, is_near, [&](Index index) {
      const ForestCell<Real> cell{&tree, index, patch.number};
      (cell.size() == cell_size ? cells : not_full).push_back(cell);
    });
  }
  cells.insert(cells.end(), not_full.begin(), not_full.end());
  return cells;
}

template <class Real>
std::vector<Border<Real>> share_borders(const Communicator& comm, const ExecutionSpace& space,
                                        const points::Plan& plan, const Counter<Real>& counter,
                                        const Forest<Real>& a, const Forest<Real>& b) {
  const bool same = &a == &b;
  PairEstimator estimator(space, plan);
  RankLoad load;
  load.work = same ? estimator.within(sample_of(a, 1), a.is_sorted())
                   : estimator.between(sample_of(a, 1), sample_of(b, 2), a.is_sorted());
  load.work += static_cast<double>(pairs_per_point * (a.size() + (same ? 0 : b.size())));

  const std::vector<Border<Real>> possible = find_borders(comm, counter, {&a, &b});
  std::vector<HaloSketch> own(possible.size()), others(possible.size());
  Transfers transfers(comm.handle());
  for (std::size_t k = 0; k < possible.size(); ++k) {
    transfers.receive(&others[k], 1, possible[k].rank);
    own[k] = HaloSketch(halo_of(possible[k], counter));
    transfers.send(&own[k], 1, possible[k].rank);
  }
  transfers.wait();

  std::vector<Division> divisions;
  double largest = 0;
  for (std::size_t k = 0; k < possible.size(); ++k) {
    Division& division =
        divisions.emplace_back(Division{{comm.rank(), &own[k]}, {possible[k].rank, &others[k]}});
    if (std::pair(own[k].size, comm.rank()) < std::pair(others[k].size, possible[k].rank))
      std::swap(division.giver, division.taker);
    const LimitedCalls limits(alone_if(true));  // a few cells are not worth waking the threads
    division.pairs = estimator.between(division.giver.halo->sample(), division.taker.halo->sample(), false);
    load.work += division.pairs / 2;
    load.inertia += division.pairs;
    largest = greater(largest, division.pairs);
  }
  load.inertia += (same ? 1 : 2) * largest + 1;
  std::vector<RankLoad> loads;
  for (int step = 0; step < diffusion_steps; ++step) {
    loads = comm.all_gather(load);
    for (Division& division : divisions)
      load.work += (division.taker.rank == comm.rank() ? 1 : -1) * division.diffuse(loads);
  }

  std::vector<Border<Real>> borders;
  for (std::size_t k = 0; k < possible.size(); ++k) {
    if (own[k].size == 0 || others[k].size == 0) continue;
    Division& division = divisions[k];
    division.round_if_small(loads);
    const Index size = division.giver.halo->size, given = division.giver.halo->points_in(division.share);
    const Index returned = given < size ? division.taker.halo->size : 0;
    Border<Real>& border = borders.emplace_back(possible[k]);
    border.splits = division.giver.rank == comm.rank();
    border.sent = border.splits ? given : returned;
    border.received = border.splits ? returned : given;
    border.kept = border.splits ? size - given : 0;
  }
  return borders;
}

#define METRIKOS_INSTANTIATE(Real)                                                             \
  template std::vector<ForestCell<Real>> halo_of(const Border<Real>&, const Counter<Real>&);   \
  template std::vector<Border<Real>> share_borders(const Communicator&, const ExecutionSpace&, \
                                                   const points::Plan&, const Counter<Real>&,  \
                                                   const Forest<Real>&, const Forest<Real>&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::distributed
