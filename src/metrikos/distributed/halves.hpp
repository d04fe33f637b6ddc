// Recursive halving: moves items between any ranks in log2(ranks) steps, with a few messages in each.
#pragma once

#include <array>
#include <deque>

#include "metrikos/distributed/communicator.hpp"

namespace metrikos::distributed {

/// The groups that this rank belongs to: all ranks, then its half of them, its half of those, and so on while
/// there are two or more. The lower half of n ranks has the first n / 2.
class Halves {
 public:
  /// Collective.
  explicit Halves(const Communicator& comm) {
    for (const Communicator* group = &comm; group->size() > 1;) {
      groups_.push_back(group);
      if (group->size() == 2) break;
      group = &owned_.emplace_back(*group, group->rank() < group->size() / 2 ? 0 : 1);
    }
  }

  const std::vector<const Communicator*>& groups() const { return groups_; }

 private:
  std::deque<Communicator> owned_;
  std::vector<const Communicator*> groups_;
};

/// Collective. Each rank's first `lower` items are spread evenly over the lower half of the group, and the rest
/// over the upper half. A rank's part of a half is a range of the items joined in rank order, so it exchanges
/// with few others, however the items were distributed. `make_room(count)` returns the buffer for this rank's
/// new items.
template <class T, class MakeRoom>
void scatter_to_halves(const Communicator& group, const std::vector<T>& items, Index lower,
                       const MakeRoom& make_room) {
  const std::array<Index, 2> own = {lower, static_cast<Index>(items.size()) - lower};
  const std::vector<std::array<Index, 2>> counts = group.all_gather(own);
  const int self = group.rank(), middle = group.size() / 2;
  Transfers transfers(group.handle());
  for (const int side : {self < middle ? 0 : 1, self < middle ? 1 : 0}) {  // receives are started first
    std::vector<Index> starts = {0};
    for (const std::array<Index, 2>& count : counts) starts.push_back(starts.back() + count.at(side));
    const Range ranks = side == 0 ? Range{0, middle} : Range{middle, group.size()};
    const auto target = [&](Index rank) { return even_part(starts.back(), rank - ranks.begin, ranks.size()); };
    const auto source = [&](Index rank) { return Range{starts[rank], starts[rank + 1]}; };
    const auto item = [&](Index k) { return items.data() + (side == 0 ? 0 : lower) + (k - starts[self]); };
    if (self >= ranks.begin && self < ranks.end) {
      T* const room = make_room(target(self).size());
      for (int from = 0; from < group.size(); ++from) {
        const Range part = intersection(source(from), target(self));
        if (part.size() == 0) continue;
        T* const place = room + (part.begin - target(self).begin);
        if (from == self) std::copy_n(item(part.begin), part.size(), place);
        if (from != self) transfers.receive(place, part.size(), from);
      }
    }
    for (Index to = ranks.begin; to < ranks.end; ++to) {
      const Range part = intersection(source(self), target(to));
      if (to != self && part.size() > 0) transfers.send(item(part.begin), part.size(), static_cast<int>(to));
    }
  }
}

}  // namespace metrikos::distributed
