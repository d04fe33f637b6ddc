// Moves items from any rank to any other in a few steps, with no collective and few messages in each.
#pragma once

#include <array>

#include "metrikos/distributed/communicator.hpp"

namespace metrikos::distributed {

/// Part `part` of a range of ranks that is split evenly.
inline Range subgroup(Range group, Index part, Index parts) {
  const Range own = even_part(group.size(), part, parts);
  return {group.begin + own.begin, group.begin + own.end};
}

/// Collective. Replaces the items by those that the ranks address to this one with `to(item)`. It is a
/// butterfly exchange: in each step the ranks of a group form four subgroups, and a rank hands its items to one
/// partner in each. A rank's load on the way is even if the addresses are hashes. `after_step()` may change the
/// items.
template <class T, class To, class AfterStep>
void route(const Communicator& comm, std::vector<T>& items, const To& to, const AfterStep& after_step) {
  constexpr Index radix = 4;
  const int self = comm.rank();
  for (Range group = {0, comm.size()}; group.size() > 1; after_step()) {
    std::array<Range, radix> parts = {};
    for (Index k = 0; k < radix; ++k) parts[k] = subgroup(group, k, radix);
    const auto part_of = [&](Index rank) {
      Index part = 0;
      for (Index k = 1; k < radix; ++k) part += parts[k].begin <= rank ? 1 : 0;
      return part;
    };
    std::array<Index, radix> counts = {};
    for (const T& item : items) ++counts[part_of(to(item))];
    std::array<std::vector<T>, radix> sorted;
    for (Index k = 0; k < radix; ++k) sorted[k].reserve(counts[k]);
    for (const T& item : items) sorted[part_of(to(item))].push_back(item);

    // A rank's partner in a subgroup has the same number, modulo the subgroup's size.
    const Index own = part_of(self), stride = parts[own].size();
    const auto for_each_partner = [&](const auto& body) {
      for (Index k = 0; k < radix; ++k) {
        if (const Index size = parts[k].size(); size > 0 && k != own)
          body(k, static_cast<int>(parts[k].begin + ((self - parts[k].begin) % size + size) % size));
      }
    };
    std::vector<std::pair<int, Index>> sources;  // each with its count
    for (Index from = group.begin + (self - group.begin) % stride; from < group.end; from += stride) {
      if (from != self) sources.emplace_back(from, 0);
    }
    Transfers transfers(comm.handle());
    for (auto& [from, count] : sources) transfers.receive(&count, 1, from);
    for_each_partner([&](Index k, int partner) { transfers.send(&counts[k], 1, partner); });
    items = std::vector<T>();
    transfers.wait();

    Index filled = counts[own], size = filled;
    for (const auto& [from, count] : sources) size += count;
    items = std::move(sorted[own]);
    items.reserve(size);
    items.resize(size);
    for (const auto& [from, count] : sources) {
      transfers.receive(items.data() + filled, count, from);
      filled += count;
    }
    for_each_partner([&](Index k, int partner) { transfers.send(sorted[k].data(), counts[k], partner); });
    transfers.wait();
    group = parts[own];
  }
}

template <class T, class To>
void route(const Communicator& comm, std::vector<T>& items, const To& to) {
  route(comm, items, to, [] {});
}

}  // namespace metrikos::distributed
