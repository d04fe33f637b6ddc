// Sums every slice of an array, with coalesced reads along either axis.
//
// A slice is cut into pieces, and a piece is dealt out to a few threads, its ways. A team takes the same piece
// of neighbouring slices. Only the seating depends on the layout: neighbouring threads are the ways of one
// slice when slices are contiguous, and otherwise the same way of neighbouring slices. So the order of a
// slice's additions depends on its length alone, and its bits do not change with how the array is divided among
// ranks.
#pragma once

#include "metrikos/distributions/device/sums.hpp"

namespace metrikos::distributions::simt {

struct Slices {
  static constexpr int seat_bits = 8, seats = 1 << seat_bits;
  static constexpr Index piece_size = 512;
  Index count, length;
  bool contiguous;
  bool ragged = false;  ///< the slices differ in length, and each is one piece

  METRIKOS_FN Index pieces() const { return ragged ? 1 : ceil_div(length, piece_size); }
  /// About eight elements for each way, and at most 16 ways, so that a team has at least 16 slices.
  METRIKOS_FN int way_bits() const {
    return length <= 4 ? 0 : length <= 16 ? 1 : length <= 48 ? 2 : length <= 96 ? 3 : 4;
  }
  /// The pieces' sums, which are summed in the same way.
  Slices next() const { return {count, pieces(), count == 1}; }
  int levels() const { return pieces() == 1 ? 1 : 1 + next().levels(); }
};

/// `source(slice, rows, step)` sums every `step`-th of the rows. `sink(slice, sum)` takes a slice's total.
template <class Value, class Source, class Sink>
struct SumPieces {
  Slices slices;
  Source source;
  Sink sink;
  Value* parts;  ///< for each piece and slice; null when a slice is one piece

  KOKKOS_INLINE_FUNCTION void operator()(const device::Team& team) const {
    const int way_bits = slices.way_bits(), ways = 1 << way_bits;
    const int member_bits = Slices::seat_bits - way_bits, members = 1 << member_bits;
    const Index first = team.index() * members, items = slices.count * slices.pieces();
    auto* const room = team.scratch<Value>(Slices::seats);
    for (int seat = team.rank(); seat < Slices::seats; seat += team.size()) {
      const int way = slices.contiguous ? seat & (ways - 1) : seat >> member_bits;
      const int member = slices.contiguous ? seat >> way_bits : seat & (members - 1);
      const Index item = first + member, piece = parts == nullptr ? 0 : item / slices.count;
      if (item >= items) continue;
      const Range rows = {
          piece * Slices::piece_size + way,
          slices.ragged ? slices.length : lesser((piece + 1) * Slices::piece_size, slices.length)};
      room[way * members + member] = source(item - piece * slices.count, rows, ways);
    }
    team.barrier();
    for (int member = team.rank(); member < members && first + member < items; member += team.size()) {
      Value total = room[member];
      for (int way = 1; way < ways; ++way) total = Add()(total, room[way * members + member]);
      if (parts != nullptr) {
        parts[first + member] = total;
      } else {
        sink(first + member, total);
      }
    }
  }
};

template <class Value>
struct ReadParts {
  const Value* parts;
  Index count;

  METRIKOS_FN Value operator()(Index slice, Range rows, int step) const {
    Value total;
    for (Index row = rows.begin; row < rows.end; row += step) total = Add()(total, parts[row * count + slice]);
    return total;
  }
};

/// It takes one launch for each factor of 512 in the length.
template <class Value, class Source, class Sink>
void sum_slices(const ExecutionSpace& space, Workspace& workspace, const char* label, const Slices& slices,
                const Source& source, const Sink& sink, int level = 0) {
  const Index items = slices.count * slices.pieces();
  const std::string buffer = "distributions::parts" + std::to_string(level);
  Value* const parts = slices.pieces() == 1 ? nullptr : workspace.get<Value>(buffer, items).data();
  device::for_each_team(space, label, ceil_div(items, Slices::seats >> slices.way_bits()),
                        device::scratch_bytes<Value>(Slices::seats),
                        SumPieces<Value, Source, Sink>{slices, source, sink, parts});
  if (parts != nullptr) {
    sum_slices<Value>(space, workspace, "metrikos::distributions::merge_parts", slices.next(),
                      ReadParts<Value>{parts, slices.count}, sink, level + 1);
  }
}

}  // namespace metrikos::distributions::simt
