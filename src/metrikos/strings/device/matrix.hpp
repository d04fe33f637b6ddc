// The kernels that write every score.
//
// A list against itself is scored in full. Rows are taken in order of length, so each mirrored score would be a
// scattered store of a few bytes, where the direct one is part of a whole cache line.
#pragma once

#include "metrikos/strings/device/tiles.hpp"

namespace metrikos::strings::device {

template <class Real>
struct Matrix {
  Real* scores;
  Index first_row, columns;

  METRIKOS_FN Index start_of(unsigned i) const { return (i - first_row) * columns; }
};

/// A chunk is consecutive columns. Threads take them in order of length, so that a warp's loops end together.
/// The scores go through scratch, so that the stores are coalesced.
template <class S, class Word, class Real>
struct ShortMatrix {
  using Rows = Patterns<Word>;
  Job<S> job;
  Matrix<Real> out;

  static std::size_t scratch_bytes() {
    return Rows::scratch_bytes() + simt::scratch_bytes<Real>(Rows::most * chunk_size) +
           simt::scratch_bytes<Index>(Rows::most);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    Rows rows(team, job.a);
    Real* const staged = team.scratch<Real>(Rows::most * chunk_size);
    auto* const row_starts = team.scratch<Index>(Rows::most);
    const Group group = job.block.group_of(team.index());
    for (int r = team.rank(); r < group.size; r += team.size())
      row_starts[r] = out.start_of(job.a.entries[group.first_place + r].index);
    rows.load(team, job.a, group);
    // The longest columns go to each warp in turn, or one of the processor's schedulers would get them all.
    auto turn = static_cast<unsigned>(team.index());
    for (int first = job.block.segment_of(team.index()) * chunk_size;;
         first += job.block.segments * chunk_size, ++turn) {
      const int count = lesser(int{chunk_size}, job.b.size - first);
      for (int t = team.rank(); t < chunk_size; t += team.size()) {
        const auto k = static_cast<int>((t + turn * team.lanes()) % chunk_size);
        if (k >= count) continue;
        const Entry column = job.b.entries[job.b.by_chunk[first + k]];
        Real* const staged_column = staged + column.index % chunk_size;
        job.scorer.template score_short<Real>(
            rows, job.b.text(column), [&](int r, Real score) { staged_column[r * chunk_size] = score; });
      }
      team.barrier();
      for (int k = team.rank(); k < count; k += team.size()) {
        METRIKOS_UNROLL
        for (int r = 0; r < Rows::most; ++r) {
          if (r < group.size) out.scores[row_starts[r] + first + k] = staged[r * chunk_size + k];
        }
      }
      if (job.b.size - first <= job.block.segments * chunk_size) return;
      team.barrier();
    }
  }
};

template <class S, class Real>
struct LongMatrix {
  Job<S> job;
  Matrix<Real> out;

  static std::size_t scratch_bytes() { return LongTile::scratch_bytes(); }

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    LongTile tile(team, job.a);
    const Group group = job.block.group_of(team.index());
    tile.load(team, job.a, group);
    for (int k = job.block.segment_of(team.index()); k < job.block.chunks(); k += job.block.segments) {
      tile.search(team, job, job.block.chunk(k), 0, nullptr, [&](int r, const Entry& column, double score) {
        out.scores[out.start_of(job.a.entries[group.first_place + r].index) + column.index] =
            static_cast<Real>(score);
      });
    }
  }
};

}  // namespace metrikos::strings::device
