// Sums every slice of an array, with coalesced reads along either axis.
//
// Up to 16 threads share each 512-element chunk of a slice, and a team takes the same chunk of neighbouring
// slices. Thread ids are assigned so that loads coalesce for either layout. Nothing else depends on the layout,
// so the order of a slice's additions follows from its length alone, and its bits do not change with how ranks
// share the array.
#pragma once

#include "metrikos/distributions/device/sums.hpp"

namespace metrikos::distributions::device {

struct Slices {
  static constexpr int thread_bits = 8, threads = 1 << thread_bits;
  static constexpr Index chunk_size = 512;
  Index count, length;
  bool contiguous;
  bool ragged = false;  ///< the slices differ in length, and each is one chunk

  METRIKOS_FN Index chunks() const { return ragged ? 1 : ceil_div(length, chunk_size); }
  /// log2 of the threads that share a chunk. Each gets about eight elements, and there are at most 16, so that
  /// a team has at least 16 slices.
  METRIKOS_FN int sharer_bits() const {
    return length <= 4 ? 0 : length <= 16 ? 1 : length <= 48 ? 2 : length <= 96 ? 3 : 4;
  }
  /// The chunks' sums, which are summed in the same way.
  Slices next() const { return {count, chunks(), count == 1}; }
  int levels() const { return chunks() == 1 ? 1 : 1 + next().levels(); }
};

/// `source(slice, rows, step)` sums every `step`-th of the rows. `sink(slice, sum)` takes a slice's total.
template <class Value, class Source, class Sink>
struct SumChunks {
  Slices slices;
  Source source;
  Sink sink;
  Value* parts;  ///< for each chunk and slice; null when a slice is one chunk

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const int sharer_bits = slices.sharer_bits(), sharers = 1 << sharer_bits;
    const int member_bits = Slices::thread_bits - sharer_bits, members = 1 << member_bits;
    const Index first = team.index() * members, items = slices.count * slices.chunks();
    auto* const partials = team.scratch<Value>(Slices::threads);
    for (int thread = team.rank(); thread < Slices::threads; thread += team.size()) {
      const int sharer = slices.contiguous ? thread & (sharers - 1) : thread >> member_bits;
      const int member = slices.contiguous ? thread >> sharer_bits : thread & (members - 1);
      const Index item = first + member, chunk = parts == nullptr ? 0 : item / slices.count;
      if (item >= items) continue;
      const Range rows = {
          chunk * Slices::chunk_size + sharer,
          slices.ragged ? slices.length : lesser((chunk + 1) * Slices::chunk_size, slices.length)};
      partials[sharer * members + member] = source(item - chunk * slices.count, rows, sharers);
    }
    team.barrier();
    for (int member = team.rank(); member < members && first + member < items; member += team.size()) {
      Value total = partials[member];
      for (int sharer = 1; sharer < sharers; ++sharer)
        total = Add()(total, partials[sharer * members + member]);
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
  const Index items = slices.count * slices.chunks();
  const std::string buffer = "distributions::parts" + std::to_string(level);
  Value* const parts = slices.chunks() == 1 ? nullptr : workspace.get<Value>(buffer, items).data();
  simt::for_each_team(space, label, ceil_div(items, Slices::threads >> slices.sharer_bits()),
                      simt::scratch_bytes<Value>(Slices::threads),
                      SumChunks<Value, Source, Sink>{slices, source, sink, parts});
  if (parts != nullptr) {
    sum_slices<Value>(space, workspace, "metrikos::distributions::merge_parts", slices.next(),
                      ReadParts<Value>{parts, slices.count}, sink, level + 1);
  }
}

}  // namespace metrikos::distributions::device
