// Puts the pairs that a search found in their final order, and drops those past their row's best k.
#pragma once

#include "metrikos/strings/device/select.hpp"
#include "metrikos/strings/device/sorted_letters.hpp"

namespace metrikos::strings::device {

/// A prefix sum of the rows' counts, which gives where each row's pairs start. It also fills the totals.
struct SumCounts {
  using value_type = unsigned;
  const unsigned* counts;
  unsigned most;  ///< of a row's pairs that count
  unsigned* starts;
  Index rows;
  Totals* totals;

  KOKKOS_INLINE_FUNCTION void operator()(Index row, unsigned& sum, bool final) const {
    if (final) starts[row] = sum;
    sum += lesser(counts[row], most);
    if (!final) return;
    if (counts[row] > simt::atomic_load(&totals->longest_row))
      simt::atomic_max(&totals->longest_row, counts[row]);
    if (row == rows - 1) totals->kept = sum;
  }
};

struct Ordering {
  Findings findings;
  unsigned top_k;
  unsigned *found_starts, *kept_starts;  ///< for each row; one array if no pair is dropped
  Match* out = nullptr;

  METRIKOS_FN unsigned row_of(const Found& pair) const { return pair.i - findings.first_row; }

  METRIKOS_FN void write(const Found& pair, unsigned rank) const {
    if (rank < top_k) out[kept_starts[row_of(pair)] + rank] = {pair.i, pair.j, pair.score};
  }
};

/// Queues the sums over the rows. The findings' row counts are followed by room for two more such arrays.
inline Ordering sum_rows(const ExecutionSpace& space, const Findings& findings, unsigned top_k, Index rows) {
  const auto sum = [&](unsigned most, unsigned* starts) {
    simt::scan(space, "metrikos::strings::sum_counts", rows,
               SumCounts{findings.row_counts, most, starts, rows, findings.totals});
    return starts;
  };
  unsigned* const found_starts = sum(~0U, findings.row_counts + rows);
  if (top_k == 0) return {findings, ~0U, found_starts, found_starts};
  return {findings, top_k, found_starts, sum(top_k, found_starts + rows)};
}

/// Gathers each row's pairs, in no order. It counts the rows' counts down to zero.
struct GroupByRow : Ordering {
  Found* grouped;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    const Found pair = findings.found[k];
    grouped[found_starts[row_of(pair)] + simt::atomic_add(findings.row_counts + row_of(pair), ~0U) - 1] = pair;
  }
};

struct RankInRow : GroupByRow {
  Index count;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    const Found pair = grouped[k];
    unsigned rank = 0;
    for (Index other = found_starts[row_of(pair)]; other < count && rank < top_k; ++other) {
      const Found rival = grouped[other];
      if (rival.i != pair.i) break;
      rank += rival.beats(pair) ? 1 : 0;
    }
    write(pair, rank);
  }
};

enum class SortKey { column, score, row };

/// Makes the keys for one of three stable sorts, of which the first is by column.
struct MakeKeys : Ordering {
  SortKey by;
  std::uint64_t* keys;
  std::uint32_t* order;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    if (by == SortKey::column) order[k] = static_cast<std::uint32_t>(k);
    const Found pair = findings.found[order[k]];
    switch (by) {
      case SortKey::column: keys[k] = pair.j; break;
      case SortKey::score: keys[k] = ~bit_cast<std::uint64_t>(pair.score); break;
      case SortKey::row: keys[k] = row_of(pair); break;
    }
  }
};

struct WriteSorted : Ordering {
  const std::uint32_t* order;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    const Found pair = findings.found[order[k]];
    write(pair, static_cast<unsigned>(k) - found_starts[row_of(pair)]);
  }
};

/// In short rows each pair counts the ones that beat it, which takes two launches where sorting takes about 50.
/// It stops counting at k, so a small k allows longer rows.
inline bool ranks_by_counting(Counter longest_row, unsigned top_k) {
  return longest_row <= (top_k <= 32 ? 8192 : 512);
}

/// `rows` and `columns` bound the pairs' indices. Returns the matches, in the workspace.
inline View<Match> put_in_order(const ExecutionSpace& space, Workspace& workspace, Ordering ordering,
                                const Totals& totals, Index rows, Index columns) {
  const auto count = static_cast<Index>(totals.found), kept = static_cast<Index>(totals.kept);
  // One buffer, since an allocation takes longer than these kernels.
  const auto buffer =
      workspace.get<Found>("strings::ordered", count + ceil_div(kept * Index{sizeof(Match)}, sizeof(Found)));
  ordering.out = reinterpret_cast<Match*>(buffer.data() + count);
  if (ranks_by_counting(totals.longest_row, ordering.top_k)) {
    const GroupByRow group{ordering, buffer.data()};
    simt::for_each(space, "metrikos::strings::group_by_row", count, group);
    simt::for_each(space, "metrikos::strings::rank_in_row", count, RankInRow{group, count});
  } else {
    const View<std::uint64_t> keys(reinterpret_cast<std::uint64_t*>(buffer.data()), count);
    const View<std::uint32_t> order(reinterpret_cast<std::uint32_t*>(keys.data() + count), count);
    const auto sort = [&](SortKey by, int bits) {
      simt::for_each(space, "metrikos::strings::make_keys", count,
                     MakeKeys{ordering, by, keys.data(), order.data()});
      simt::sort_by_key(space, workspace, keys, order, {0, bits});
    };
    sort(SortKey::column, bits_for(columns - 1));
    sort(SortKey::score, 64);
    sort(SortKey::row, bits_for(rows - 1));
    simt::for_each(space, "metrikos::strings::write_sorted", count, WriteSorted{ordering, order.data()});
  }
  return View<Match>(ordering.out, kept);
}

}  // namespace metrikos::strings::device
