// The Jaro similarity. scorers.hpp says what each member of a scorer is for.
#pragma once

#include "metrikos/strings/jaro/bit_parallel.hpp"
#include "metrikos/strings/jaro/long_pattern.hpp"
#include "metrikos/strings/jaro/merge.hpp"

namespace metrikos::strings {

struct JaroScorer {
  int most_prefix;  ///< the letters of a common prefix that earn Winkler's bonus
  double weight = prefix_weight;

  METRIKOS_FN static Index textbook_room(int a_length, int b_length) { return a_length + b_length; }

  METRIKOS_FN double textbook(String a, String b, void* room) const {
    bool *const a_matched = static_cast<bool*>(room), *const b_matched = a_matched + a.length;
    for (int i = 0; i < a.length + b.length; ++i) a_matched[i] = false;
    const int window = window_of(a.length, b.length);
    int matches = 0, out_of_order = 0;
    for (int i = 0; i < a.length; ++i) {
      for (int j = greater(0, i - window); j < lesser(b.length, i + window + 1); ++j) {
        if (b_matched[j] || a.letters[i] != b.letters[j] || a.letters[i] == 0) continue;
        a_matched[i] = b_matched[j] = true;
        ++matches;
        break;
      }
    }
    for (int i = 0, j = 0; i < a.length; ++i) {
      if (!a_matched[i]) continue;
      while (!b_matched[j]) ++j;
      out_of_order += a.letters[i] != b.letters[j++] ? 1 : 0;
    }
    return score_of(matches, out_of_order / 2, common_prefix(a, b, most_prefix), a.length, b.length, weight);
  }

  LongPattern host_pattern(Index alphabet) const { return {alphabet, most_prefix, weight}; }

  METRIKOS_FN float length_bound(int shorter, int longer) const {
    if (shorter == 0) return longer == 0 ? 1 : 0;
    return boosted_bound((2 + static_cast<float>(shorter) / static_cast<float>(longer)) * (1.0F / 3),
                         most_prefix, weight);
  }

  template <class Real, class Rows, class Column, class Put>
  METRIKOS_FN void score_short(const Rows& rows, Column column, const Put& put) const {
    const JaroBits<Rows, Column> bits(rows, column);
    typename Rows::Word flags[Rows::most];
    int transpositions[Rows::most], prefixes[Rows::most] = {};
    bits.match(flags);
    bits.transpose(0, flags, transpositions);
    if (most_prefix > 0) bits.prefixes(0, most_prefix, prefixes);
    const JaroLengths lengths(rows.length(), column.length, weight);
    METRIKOS_UNROLL
    for (int r = 0; r < Rows::most; ++r)
      put(r, lengths.score<Real>(count_bits(flags[r]), transpositions[r], prefixes[r]));
  }

  /// Most pairs are ruled out by their matches. A thread then takes the rest one at a time, so that a warp pays
  /// for the most that one thread has left, and not for every row that any has left.
  template <class Rows, class Column, class Put>
  METRIKOS_FN void search_short(const Rows& rows, Column column, const float* floors, const Put& put) const {
    const JaroBits<Rows, Column> bits(rows, column);
    const JaroLengths lengths(rows.length(), column.length, weight);
    typename Rows::Word flags[Rows::most];
    bits.match(flags);
    unsigned left = 0;
    if (most_prefix == 0 || column.length == 0) {
      METRIKOS_UNROLL
      for (int r = 0; r < Rows::most; ++r)
        left |= lengths.jaro_bound(count_bits(flags[r])) >= floors[r] ? 1U << r : 0;
    } else {
      const int first = rows.slot_of(column[0]);
      METRIKOS_UNROLL
      for (int r = 0; r < Rows::most; ++r) {
        const int prefix = (rows.places(r, first) & 1) != 0 ? most_prefix : 0;
        left |=
            boosted_bound(lengths.jaro_bound(count_bits(flags[r])), prefix, weight) >= floors[r] ? 1U << r : 0;
      }
    }
    for (; left != 0; left &= left - 1) {
      const int r = first_bit(left);
      typename Rows::Word row_flags[1] = {};
      METRIKOS_UNROLL
      for (int k = 0; k < Rows::most; ++k)
        row_flags[0] = k == r ? flags[k] : row_flags[0];  // flags[r] would leave the registers
      const int matches = count_bits(row_flags[0]);
      int transpositions[1] = {}, prefix[1] = {};
      if (matches > 1) bits.transpose(r, row_flags, transpositions);
      bits.prefixes(r, most_prefix, prefix);
      if (lengths.bound(matches, transpositions[0], prefix[0]) >= floors[r])
        put(r, lengths.score<double>(matches, transpositions[0], prefix[0]));
    }
  }

  METRIKOS_FN static int long_steps(int /*parts*/) { return 4; }

  template <class Pair, class Put>
  METRIKOS_FN void step_long(int step, const Pair& pair, int part, float floor, const Put& put) const {
    const JaroMerge<Pair> merge(pair);
    if (step == 0) return merge.match(part);
    if (step == 1) return merge.count(part);
    if (step == 3 && part > 0) return;
    const JaroLengths lengths(pair.longer.text.length, pair.shorter.text.length, weight);
    const int matches = merge.matches(), prefix = merge.prefix(most_prefix);
    if (lengths.bound(matches, 0, prefix) < floor) return;
    if (step == 2) return merge.transpose(part);
    put(lengths.score<double>(matches, merge.transpositions(), prefix));
  }
};

namespace scorers {
METRIKOS_FN JaroScorer jaro() { return {0}; }
}  // namespace scorers

}  // namespace metrikos::strings
