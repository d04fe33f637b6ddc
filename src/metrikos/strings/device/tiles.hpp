// Scores shaped for a GPU: a pair a thread, with the rows' patterns in team scratch.
#pragma once

#include "metrikos/core/kokkos.hpp"
#include "metrikos/strings/matches.hpp"
#include "metrikos/strings/score.hpp"

namespace metrikos::strings::simt {

__extension__ using Word128 = unsigned __int128;

template <class Word>
KOKKOS_INLINE_FUNCTION int count_bits(Word word) {
  if constexpr (sizeof(Word) == 16) {
    return count_bits(static_cast<std::uint64_t>(word)) + count_bits(static_cast<std::uint64_t>(word >> 64));
  } else {
#ifdef __CUDA_ARCH__
    return sizeof(Word) == 4 ? __popc(static_cast<unsigned>(word)) : __popcll(word);
#else
    return __builtin_popcountll(word);
#endif
  }
}

template <class Real>
struct MatrixSink {
  View<Real> out;
  Index first_row, columns;

  KOKKOS_INLINE_FUNCTION double floor(Index /*i*/) const { return 0; }
  KOKKOS_INLINE_FUNCTION bool wants(Index /*i*/, Index /*j*/) const { return true; }
  KOKKOS_INLINE_FUNCTION void put(Index i, Index j, double score) const {
    out((i - first_row) * columns + j) = static_cast<Real>(score);
  }
};

/// Counts every match, and stores those for which there is room.
struct MatchSink {
  View<const double> floors;
  Index first_row;
  Pairs pairs;
  View<Match> found;
  unsigned long long* count;

  KOKKOS_INLINE_FUNCTION double floor(Index i) const { return floors(i - first_row); }
  KOKKOS_INLINE_FUNCTION bool wants(Index i, Index j) const { return is_listed(pairs, i, j); }
  KOKKOS_INLINE_FUNCTION void put(Index i, Index j, double score) const {
    if (score < floor(i)) return;
    const unsigned long long place = Kokkos::atomic_fetch_add(count, 1ULL);
    if (place < found.extent(0)) found(place) = {i, j, score};
  }
};

struct Launch {
  Metric metric;
  Text a, b;
  View<const Index> rows, columns;
};

/// A team takes a few rows that fit a Word, and a span of columns. A thread reads each letter of its column
/// once for all the rows. A letter is looked up by `digits` of seven bits, so three small tables hold any
/// alphabet.
template <class Word, int digits, class Sink>
struct ShortRows {
  static constexpr int rows = 32 / sizeof(Word), table = 128 * digits;
  static constexpr Index span = 4096;
  struct Row {
    String string;
    Index i;
    float coverage, inverse_length;
  };
  Launch launch;
  Sink sink;

  static std::size_t scratch_bytes() {
    return ScratchView<std::uint64_t>::shmem_size(rows * table * sizeof(Word) / 8 + 2) +
           ScratchView<Row>::shmem_size(rows);
  }

  KOKKOS_INLINE_FUNCTION static Word places(const Word* pattern, Letter letter) {
    Word word = pattern[letter & 127];
    METRIKOS_UNROLL
    for (int digit = 1; digit < digits; ++digit) word &= pattern[128 * digit + (letter >> 7 * digit & 127)];
    return word;
  }

  KOKKOS_INLINE_FUNCTION static Word first_window(int reach) {
    return reach + 1 >= 8 * static_cast<int>(sizeof(Word)) ? ~Word{0} : (Word{1} << (reach + 1)) - 1;
  }

  /// Matches again to learn which letters of the column matched, which needs no storage at any length.
  KOKKOS_INLINE_FUNCTION static int out_of_order(const Word* pattern, String column, int reach, Word left) {
    Word flags = 0, window = first_window(reach);
    int count = 0;
    for (int j = 0; left != 0; ++j) {
      const Word equal = places(pattern, column.letters[j]), free = equal & window & ~flags;
      window = window << 1 | (j < reach ? 1 : 0);
      flags |= free & (0 - free);
      count += free != 0 && (equal & left & (0 - left)) == 0 ? 1 : 0;
      left &= left - (free != 0 ? 1 : 0);
    }
    return count;
  }

  KOKKOS_INLINE_FUNCTION void score_column(const Word* patterns, const Row* own, Index j) const {
    const String column = launch.b[j];
    Word flags[rows], window[rows];
    int reach[rows];
    METRIKOS_UNROLL
    for (int r = 0; r < rows; ++r) {
      reach[r] = window_of(own[r].string.length, column.length);
      window[r] = first_window(reach[r]);
      flags[r] = 0;
    }
    for (int k = 0; k < column.length; ++k) {
      const Letter letter = column.letters[k];
      METRIKOS_UNROLL
      for (int r = 0; r < rows; ++r) {
        const Word free = places(patterns + r * table, letter) & window[r] & ~flags[r];
        flags[r] |= free & (0 - free);
        window[r] = window[r] << 1 | (k < reach[r] ? 1 : 0);
      }
    }
    const float inverse_length = 1.0F / static_cast<float>(greater(column.length, 1));
    METRIKOS_UNROLL
    for (int r = 0; r < rows; ++r) {
      const Row& row = own[r];
      const int matches = count_bits(flags[r]);
      const float coverage = static_cast<float>(matches) * (row.inverse_length + inverse_length);
      if (row.i < 0 || (coverage < row.coverage && column.length > 0) || !sink.wants(row.i, j)) continue;
      const int transpositions = out_of_order(patterns + r * table, column, reach[r], flags[r]) / 2;
      sink.put(row.i, j,
               score_of(matches, transpositions, prefix_of(launch.metric, row.string, column),
                        row.string.length, column.length));
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto row_count = static_cast<Index>(launch.rows.extent(0));
    const Index groups = ceil_div(row_count, rows), group = team.league_rank() % groups;
    const ScratchView<std::uint64_t> room(team.team_scratch(0), rows * table * sizeof(Word) / 8 + 2);
    const ScratchView<Row> own(team.team_scratch(0), rows);
    // Scratch is aligned to 8 bytes, and the widest Word needs 16.
    Word* const patterns =
        reinterpret_cast<Word*>(room.data() + reinterpret_cast<std::uintptr_t>(room.data()) / 8 % 2);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows * table), [&](int k) { patterns[k] = 0; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{rows}), [&](int r) {
      const Index i = group * rows + r < row_count ? launch.rows(group * rows + r) : -1;
      const String row = i < 0 ? String{nullptr, 0} : launch.a[i];
      own(r) = {row, i, i < 0 ? 0 : coverage_needed(launch.metric, sink.floor(i)),
                1.0F / static_cast<float>(greater(row.length, 1))};
      for (int k = 0; k < row.length && row.letters[k] != 0; ++k) {
        for (int digit = 0; digit < digits; ++digit) {
          patterns[r * table + 128 * digit + (row.letters[k] >> 7 * digit & 127)] |= Word{1} << k;
        }
      }
    });
    team.team_barrier();
    const Index first = team.league_rank() / groups * span;
    const Index end = lesser(first + span, static_cast<Index>(launch.columns.extent(0)));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, end),
                         [&](Index k) { score_column(patterns, own.data(), launch.columns(k)); });
    team.team_barrier();  // on the host the next team reuses this scratch
  }
};

/// Rows past the widest Word take the textbook way, on a fixed number of workers that each own some flags.
template <class Sink>
struct LongRows {
  Launch launch;
  Sink sink;
  View<bool> flags;
  Index workers;

  KOKKOS_INLINE_FUNCTION void operator()(Index worker) const {
    const auto columns = static_cast<Index>(launch.columns.extent(0));
    bool* const own = flags.data() + worker * (static_cast<Index>(flags.extent(0)) / workers);
    for (Index pair = worker; pair < static_cast<Index>(launch.rows.extent(0)) * columns; pair += workers) {
      const Index i = launch.rows(pair / columns), j = launch.columns(pair % columns);
      if (sink.wants(i, j)) sink.put(i, j, textbook_score(launch.metric, launch.a[i], launch.b[j], own));
    }
  }
};

}  // namespace metrikos::strings::simt
