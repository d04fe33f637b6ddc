// How a team scores a tile: a thread to a column for short rows, and one or more threads to a pair for long
// ones.
#pragma once

#include "metrikos/strings/device/patterns.hpp"
#include "metrikos/strings/device/sorted_letters.hpp"

namespace metrikos::strings::device {

/// What a launch works on. S is a scorer.
template <class S>
struct Job {
  S scorer;
  List a, b;
  Block block;
};

template <class Word>
class ShortTile {
 public:
  static std::size_t scratch_bytes() { return Patterns<Word>::scratch_bytes(); }

  METRIKOS_FN ShortTile(const simt::Team& team, const List& rows) : rows_(team, rows) {}
  METRIKOS_FN void load(const simt::Team& team, const List& rows, Group group) {
    rows_.load(team, rows, group);
  }

  /// Called by the whole team. Calls `put(r, column, score)` for each pair that reaches floors[r] and has j
  /// from `first_index` up, and perhaps for others.
  template <class S, class Put>
  METRIKOS_FN void search(const simt::Team& team, const Job<S>& job, Range chunk, unsigned first_index,
                          const float* floors, const Put& put) const {
    for (Index place = chunk.begin + team.rank(); place < chunk.end; place += team.size()) {
      const Entry column = job.b.entries[place];
      if (column.index < first_index) continue;
      job.scorer.search_short(rows_, job.b.text(column), floors,
                              [&](int r, double score) { put(r, column, score); });
    }
  }

 private:
  Patterns<Word> rows_;
};

/// Two strings, and the scratch of the `parts` threads that share them.
struct LongPair {
  struct Side {
    Packed text;
    const std::int64_t* sorted;  ///< a key for each letter, in order of value and then position
    unsigned* first_bits;
    int stride;

    METRIKOS_FN static int position_of(std::int64_t key) { return static_cast<int>(key & 0x7fffffff); }
    METRIKOS_FN static std::int64_t first_key_of_letter(std::int64_t key) { return key - position_of(key); }
    /// The first index from `begin` up to `end` whose key is at least `key`.
    METRIKOS_FN int first_from(int begin, int end, std::int64_t key) const {
      return partition_point(begin, end, [&](int k) { return sorted[k] < key; });
    }

    // A bit for each letter, all clear at first.
    METRIKOS_FN int words() const { return (text.length + 31) >> 5; }
    METRIKOS_FN unsigned& bits(int word) const { return first_bits[word * stride]; }
    METRIKOS_FN void set_bit(int position) const {
      simt::atomic_or(&bits(position >> 5), 1U << (position & 31));
    }
  };

  /// What a part may leave for later steps. It is not initialised.
  struct Counts {
    unsigned words[3];
    int result;
  };

  Side longer, shorter;
  Counts* counts;
  int parts;

  METRIKOS_FN Counts& counts_of(int part) const { return counts[part]; }
};

/// The scratch has 256 shares, each with room for two strings of 512 letters. A pair of longer strings takes
/// several shares, and has a thread for each. The tile is square, so that few strings pass through the cache.
class LongTile {
 public:
  static std::size_t scratch_bytes() {
    return simt::scratch_bytes<unsigned>(2 * words) + simt::scratch_bytes<LongPair::Counts>(shares);
  }

  METRIKOS_FN LongTile(const simt::Team& team, const List& /*rows*/)
      : bits_(team.scratch<unsigned>(2 * words)), counts_(team.scratch<LongPair::Counts>(shares)) {}
  METRIKOS_FN void load(const simt::Team& /*team*/, const List& /*rows*/, Group group) { group_ = group; }

  /// As ShortTile::search(). Null `floors` want every pair.
  template <class S, class Put>
  METRIKOS_FN void search(const simt::Team& team, const Job<S>& job, Range chunk, unsigned first_index,
                          const float* floors, const Put& put) const {
    const int side = job.block.width, pairs = side * side, parts = shares / pairs;
    for (int step = -1; step < S::long_steps(parts); ++step) {
      for (int share = team.rank(); share < shares; share += team.size()) {
        const int k = share / parts, part = share % parts, r = k / side;
        if (r >= group_.size || k % side >= chunk.size()) continue;
        const Entry row = job.a.entries[group_.first_place + r], column = job.b.entries[chunk.begin + k % side];
        const float floor = floors != nullptr ? floors[r] : 0;
        const bool row_is_longer = row.length >= column.length;
        const LongPair::Side x = side_of(job.a, row, bits_ + k, pairs),
                             y = side_of(job.b, column, bits_ + words + k, pairs);
        const LongPair pair{row_is_longer ? x : y, row_is_longer ? y : x, counts_ + k * parts, parts};
        if (column.index < first_index ||
            job.scorer.length_bound(pair.shorter.text.length, pair.longer.text.length) < floor)
          continue;
        if (step >= 0) {
          job.scorer.step_long(step, pair, part, floor, [&](double score) { put(r, column, score); });
        } else {
          for (int word = part; word < x.words(); word += parts) x.bits(word) = 0;
          for (int word = part; word < y.words(); word += parts) y.bits(word) = 0;
        }
      }
      if (parts > 1) team.barrier();
    }
  }

 private:
  static constexpr int shares = widest_long_tile * widest_long_tile,
                       words = shares * longest_in_widest_tile / 32;
  static_assert(32 * words >= longest_string);

  METRIKOS_FN static LongPair::Side side_of(const List& list, const Entry& entry, unsigned* bits, int stride) {
    return {list.text(entry), list.sorted == nullptr ? nullptr : list.sorted + list.first_letter(entry), bits,
            stride};
  }

  unsigned* bits_;
  LongPair::Counts* counts_;
  Group group_ = {};
};

}  // namespace metrikos::strings::device
