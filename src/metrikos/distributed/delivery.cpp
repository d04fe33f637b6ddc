#include "metrikos/distributed/delivery.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "metrikos/distributed/point_arrays.hpp"
#include "metrikos/points/chunks.hpp"

namespace metrikos::distributed {
namespace {

using points::PointSet;

/// Among so many ranks, a message to each costs less than another pass over the points.
constexpr Index most_direct = 48;

/// A step from this rank's part of one level to the parts of a deeper level that lie in it.
struct Descent {
  std::size_t from, to;
  Index part = 0;
  Range group = {}, targets = {};  ///< the part's ranks, and its parts in the deeper level
  Index most_targets = 0;          ///< of any rank

  Descent(const Regions& regions, int rank, std::size_t from, std::size_t to) : from(from), to(to) {
    const std::vector<Regions::Part>&parts = regions.levels()[from], &deeper = regions.levels()[to];
    Range inside = {0, 0};
    for (Index k = 0; k < static_cast<Index>(parts.size()); ++k) {
      const Range ranks = parts[k].ranks;
      for (inside.begin = inside.end;
           inside.end < static_cast<Index>(deeper.size()) && deeper[inside.end].ranks.end <= ranks.end;)
        ++inside.end;
      most_targets = greater(most_targets, inside.size());
      if (rank >= ranks.begin && rank < ranks.end)
        std::tie(part, group, targets) = std::tuple(k, ranks, inside);
    }
  }
};

/// A counting sort of a set by target, in which each thread takes chunks of the points.
class ByTarget {
 public:
  template <class Real>
  ByTarget(const ExecutionSpace& space, const Regions& regions, const Descent& step, const PointSet<Real>& set)
      : targets_(set.size()), places_(ceil_div(set.size(), points::chunk)), starts_{0} {
    points::for_each_chunk(space, "metrikos::points::regions", set.size(), points::chunk, [&](Range range) {
      // A level at a time, so that the searches of several points overlap.
      Index first = step.part;  // of the level's parts that lie in the step's, from which targets_ counts
      const auto go_down = [&](std::size_t level, const auto& part_of) {
        const Index first_child = regions.levels()[level][first].first_child;
        for (Index i = range.begin; i < range.end; ++i)
          targets_[i] =
              static_cast<std::uint16_t>(regions.child_of(level, part_of(i), set.points[i].x, i) - first_child);
        first = first_child;
      };
      go_down(step.from, [&](Index /*i*/) { return step.part; });
      for (std::size_t level = step.from + 1; level < step.to; ++level)
        go_down(level, [&](Index i) { return first + targets_[i]; });
      std::vector<Index> counts(step.targets.size());
      for (Index i = range.begin; i < range.end; ++i) ++counts[targets_[i]];
      places_[range.begin / points::chunk] = std::move(counts);
    });
    for (Index target = 0, size = 0; target < step.targets.size(); ++target) {
      for (std::vector<Index>& counts : places_) size += std::exchange(counts[target], size);
      starts_.push_back(size);
    }
  }

  /// Where a target's points are, once sorted.
  Range of(Index target) const { return {starts_[target], starts_[target + 1]}; }

  template <class T>
  void sort(const ExecutionSpace& space, const std::vector<T>& items, std::vector<T>& sorted) const {
    points::for_each_chunk(space, "metrikos::points::pack", starts_.back(), points::chunk, [&](Range range) {
      std::vector<Index> places = places_[range.begin / points::chunk];
      for (Index i = range.begin; i < range.end; ++i) sorted[places[targets_[i]]++] = items[i];
    });
  }

 private:
  std::vector<std::uint16_t> targets_;
  std::vector<std::vector<Index>> places_;  ///< for each chunk, where its points of each target start
  std::vector<Index> starts_;
};

/// Loses the contents. It keeps the memory if it can, since touching new pages costs more than copying points.
template <class Real>
void make_room(const points::Plan& plan, PointSet<Real>& set, Index size) {
  if (static_cast<Index>(set.points.capacity()) < size + points::cell_size) {
    set.points = points::Points<Real>();  // so that the old and the new are never held together
    set = allocate_set<Real>(plan, size);
  }
  for_each_array(
      plan, [&](auto& items) { items.resize(size); }, set);
}

/// The points for a target, joined in rank order, are split evenly among its ranks. So a rank exchanges with
/// few others, however the points were spread. `count(rank, target)` is what a rank of the group has for a
/// target.
template <class Real, class Count>
void exchange_points(const Communicator& comm, const points::Plan& plan, const Regions& regions,
                     const Descent& step, const Count& count, const ByTarget& order,
                     const PointSet<Real>& sorted, PointSet<Real>& own) {
  const int self = comm.rank();
  Transfers transfers(comm.handle());
  for (Index target = 0; target < step.targets.size(); ++target) {
    const Range ranks = regions.levels()[step.to][step.targets.begin + target].ranks;
    std::vector<Index> starts = {0};
    for (Index rank = step.group.begin; rank < step.group.end; ++rank)
      starts.push_back(starts.back() + count(rank, target));
    const auto held_by = [&](Index rank) {
      return Range{starts[rank - step.group.begin], starts[rank - step.group.begin + 1]};
    };
    const auto due_to = [&](Index rank) { return even_part(starts.back(), rank - ranks.begin, ranks.size()); };
    const Index sent_from = order.of(target).begin - held_by(self).begin;
    for (Index to = ranks.begin; to < ranks.end; ++to) {
      const Range piece = intersection(held_by(self), due_to(to));
      const auto send = [&](const auto& items) {
        transfers.send(&items[sent_from + piece.begin], piece.size(), static_cast<int>(to));
      };
      if (to != self && piece.size() > 0) for_each_array(plan, send, sorted);
    }
    if (self < ranks.begin || self >= ranks.end) continue;
    const Range due = due_to(self);
    make_room(plan, own, due.size());
    for (Index from = step.group.begin; from < step.group.end; ++from) {
      const Range piece = intersection(held_by(from), due);
      const auto receive = [&](const auto& items, auto& room) {
        auto* const place = &room[piece.begin - due.begin];
        if (from == self) std::copy_n(&items[sent_from + piece.begin], piece.size(), place);
        if (from != self) transfers.receive(place, piece.size(), static_cast<int>(from));
      };
      if (piece.size() > 0) for_each_array(plan, receive, sorted, own);
    }
  }
}

/// Collective. `sorted` is room that the steps share.
template <class Real>
void descend(const Communicator& comm, const ExecutionSpace& space, const points::Plan& plan,
             const Regions& regions, const Descent& step, std::vector<PointSet<Real>>& sets,
             PointSet<Real>& sorted) {
  std::vector<ByTarget> orders;
  std::vector<Index> counts(sets.size() * step.most_targets);
  for (std::size_t k = 0; k < sets.size(); ++k) {
    const ByTarget& order = orders.emplace_back(space, regions, step, sets[k]);
    for (Index target = 0; target < step.targets.size(); ++target)
      counts[k * step.most_targets + target] = order.of(target).size();
  }
  const std::vector<Index> all_counts = comm.all_gather_each(counts);
  for (std::size_t k = 0; k < sets.size(); ++k) {
    make_room(plan, sorted, sets[k].size());
    for_each_array(
        plan, [&](const auto& items, auto& room) { orders[k].sort(space, items, room); }, sets[k], sorted);
    const auto count = [&](Index rank, Index target) {
      return all_counts[rank * counts.size() + k * step.most_targets + target];
    };
    exchange_points(comm, plan, regions, step, count, orders[k], sorted, sets[k]);
  }
}

}  // namespace

template <class Real>
void deliver(const Communicator& comm, const ExecutionSpace& space, const points::Plan& plan,
             const Regions& regions, std::vector<PointSet<Real>>& sets) {
  const auto is_small = [](const Regions::Part& part) { return part.ranks.size() <= most_direct; };
  const std::size_t last = regions.levels().size() - 1;
  PointSet<Real> sorted;
  for (std::size_t from = 0; from < last;) {
    const std::vector<Regions::Part>& parts = regions.levels()[from];
    const std::size_t to = std::all_of(parts.begin(), parts.end(), is_small) ? last : from + 1;
    descend(comm, space, plan, regions, Descent(regions, comm.rank(), from, to), sets, sorted);
    from = to;
  }
}

template void deliver(const Communicator&, const ExecutionSpace&, const points::Plan&, const Regions&,
                      std::vector<PointSet<float>>&);
template void deliver(const Communicator&, const ExecutionSpace&, const points::Plan&, const Regions&,
                      std::vector<PointSet<double>>&);

}  // namespace metrikos::distributed
