// The scores that the portable and the native string kernels share. Each keeps a bit for every letter of the
// first string, the pattern, and takes one step for each letter of the second.
#pragma once

#include <type_traits>

#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/string_set.hpp"

namespace metrikos::suites::similarity {

using strings::Metric;
using strings::String;
using Word = std::uint64_t;

METRIKOS_FN int words_for(int letters) { return (letters + 63) / 64; }

/// A string, with a table of where each letter of the alphabet is in it.
struct Pattern {
  String text;
  const Word* table;

  METRIKOS_FN Word places(strings::Letter letter, int word, int words) const {
    return table[Index{letter} * words + word];
  }
};

/// The three bit vectors of a pair whose strings fit in one word, in registers.
struct ShortState {
  Word held[3] = {};
  METRIKOS_FN static constexpr int words(const Pattern& /*pattern*/) { return 1; }
  METRIKOS_FN Word& operator()(int vector, int /*word*/) { return held[vector]; }
};

/// The same for longer strings. The lanes' words alternate in memory, so that a GPU's accesses coalesce.
struct LongState {
  Word* held;
  int lanes;
  METRIKOS_FN static int words(const Pattern& pattern) { return words_for(pattern.text.length); }
  METRIKOS_FN Word& operator()(int vector, int word) const { return held[Index{3 * word + vector} * lanes]; }
};

/// Myers's algorithm, in Hyyrö's form. It keeps where the last column of the table of distances rises and
/// falls.
template <bool swaps, class State>
METRIKOS_FN int edit_distance(const Pattern& a, const String& b, State state) {
  constexpr int rises = 0, falls = 1, diagonal = 2;
  const int words = State::words(a), last = (a.text.length - 1) % 64;
  for (int w = 0; w < words; ++w) state(rises, w) = ~Word{0}, state(falls, w) = state(diagonal, w) = 0;
  int distance = a.text.length;
  for (int j = 0; j < b.length; ++j) {
    Word up = 0, down = 0, up_carry = 1, down_carry = 0;
    [[maybe_unused]] Word swap_carry = 0;
    for (int w = 0; w < words; ++w) {
      const Word equal = a.places(b.letters[j], w, words), rise = state(rises, w), fall = state(falls, w);
      const Word x = equal | down_carry;
      Word same = (((x & rise) + rise) ^ rise) | x | fall;
      if constexpr (swaps) {
        const Word missed = ~state(diagonal, w) & equal;
        same |= (missed << 1 | swap_carry) & (j > 0 ? a.places(b.letters[j - 1], w, words) : 0);
        swap_carry = missed >> 63;
        state(diagonal, w) = same;
      }
      up = fall | ~(same | rise), down = same & rise;
      state(rises, w) = (down << 1 | down_carry) | ~(same | up << 1 | up_carry);
      state(falls, w) = (up << 1 | up_carry) & same;
      up_carry = up >> 63, down_carry = down >> 63;
    }
    distance += static_cast<int>(up >> last & 1) - static_cast<int>(down >> last & 1);
  }
  return distance;
}

/// The length of the longest common subsequence. It grows by one for each carry out of the last word.
template <class State>
METRIKOS_FN int common_letters(const Pattern& a, const String& b, State state) {
  const int words = State::words(a);
  for (int w = 0; w < words; ++w) state(0, w) = ~Word{0};
  int length = 0;
  for (int j = 0; j < b.length; ++j) {
    Word carry = 0;
    for (int w = 0; w < words; ++w) {
      const Word open = state(0, w), matched = open & a.places(b.letters[j], w, words), sum = open + matched;
      state(0, w) = (sum + carry) | (open - matched);
      carry = Word{sum < open} | Word{sum + carry < sum};
    }
    length += static_cast<int>(carry);
  }
  return length;
}

/// Each letter of b takes the first equal letter of the pattern that is near it and free.
template <class State>
METRIKOS_FN double jaro(const Pattern& a, const String& b, State state) {
  constexpr int taken = 0, matched = 1;
  constexpr bool is_short = std::is_same_v<State, ShortState>;
  const int words = State::words(a), reach = greater(greater(a.text.length, b.length) / 2, 1) - 1;
  const int steps = lesser(b.length, a.text.length + reach);
  for (int w = 0; w < (is_short ? 1 : greater(words, words_for(steps))); ++w)
    state(taken, w) = state(matched, w) = 0;
  int matches = 0, out_of_order = 0;
  for (int j = 0; j < steps; ++j) {
    const int low = greater(j - reach, 0), high = j + reach;
    Word first = 0;
    for (int w = is_short ? 0 : low / 64; first == 0 && w <= (is_short ? 0 : lesser(high / 64, words - 1));
         ++w) {
      const Word window = ~Word{0} << greater(low - 64 * w, 0) & ~Word{0} >> greater(64 * w + 63 - high, 0);
      const Word free = a.places(b.letters[j], w, words) & window & ~state(taken, w);
      first = free & (0 - free);
      state(taken, w) |= first;
    }
    state(matched, j / 64) |= Word{first != 0} << j % 64;
    matches += first != 0 ? 1 : 0;
  }
  if (matches == 0) return 0;
  for (int j = 0, w = 0; j < steps; ++j) {  // the k-th match of b meets the k-th of the pattern
    while (!is_short && w < words - 1 && state(taken, w) == 0) ++w;
    const Word next = state(taken, w) & (0 - state(taken, w)) & (0 - (state(matched, j / 64) >> j % 64 & 1));
    out_of_order += (next & ~a.places(b.letters[j], w, words)) != 0 ? 1 : 0;
    state(taken, w) ^= next;
  }
  const double m = matches;
  const int in_order = matches - out_of_order / 2;
  return (m / a.text.length + m / b.length + in_order / m) / 3;
}

template <class State>
METRIKOS_FN double score(Metric metric, const Pattern& a, const String& b, State state) {
  const int longer = greater(a.text.length, b.length), both = a.text.length + b.length;
  if (a.text.length == 0 || b.length == 0) return both == 0 ? 1 : 0;
  if (metric == Metric::levenshtein) return 1 - edit_distance<false>(a, b, state) / static_cast<double>(longer);
  if (metric == Metric::osa) return 1 - edit_distance<true>(a, b, state) / static_cast<double>(longer);
  if (metric == Metric::indel) return 1 - (both - 2 * common_letters(a, b, state)) / static_cast<double>(both);
  const double plain = jaro(a, b, state);
  if (metric == Metric::jaro || !(plain > 0.7)) return plain;
  int prefix = 0;
  while (prefix < lesser(4, both - longer) && a.text.letters[prefix] == b.letters[prefix]) ++prefix;
  // The selection keeps a GPU's compiler from fusing the product into the sum, which would move ties at a
  // threshold.
  return lesser(plain + greater(prefix * 0.1 * (1 - plain), 0.0), 1.0);
}

/// Whether strings of these lengths could score this much, if the shorter matched whole.
METRIKOS_FN bool could_reach(Metric metric, int a, int b, double score) {
  const double shorter = lesser(a, b), longer = greater(a, b), least = score - 1e-9;
  if (metric == Metric::jaro) return shorter >= (3 * least - 2) * longer;
  if (metric == Metric::jaro_winkler) return shorter >= (5 * least - 4) * longer;
  return metric == Metric::indel ? 2 * shorter >= least * (shorter + longer) : shorter >= least * longer;
}

}  // namespace metrikos::suites::similarity
