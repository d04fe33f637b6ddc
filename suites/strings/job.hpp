// What the portable and the native string kernels are given. A team scores one string of `a` against all of
// `b`.
#pragma once

#include "launch/tuning.hpp"
#include "metrikos/strings/matches.hpp"
#include "strings/bit_parallel.hpp"

namespace metrikos::suites::similarity {

/// The pointers are in the kernels' memory.
struct Job {
  Metric metric;
  Tuning tuning;
  strings::Text a, b;  ///< their letters are below `alphabet`
  Index rows, columns, alphabet;
  int longest_row, longest;

  // A matrix in one of two precisions, or else the matches from `min_score`, in no order.
  float* singles = nullptr;
  double* doubles = nullptr;
  double min_score = 0;
  strings::Match* matches = nullptr;
  Index capacity = 0;
  unsigned long long* found = nullptr;  ///< starts at 0, and counts on past the capacity

  /// A team's scratch is the pattern's table, and then the LongState of each lane.
  METRIKOS_FN Index table_words() const { return alphabet * words_for(longest_row); }
  METRIKOS_FN Index scratch_words(int lanes) const {
    return table_words() + (longest > 64 ? Index{3} * words_for(longest) * lanes : 0);
  }

  METRIKOS_FN Index table_words(Index row) const { return alphabet * words_for(a[row].length); }

  /// Marks the 64 letters of one word in a table of zeros.
  METRIKOS_FN void mark_word(Index row, int word, Word* table) const {
    const String text = a[row];
    for (int k = 64 * word; k < lesser(64 * word + 64, text.length); ++k)
      table[Index{text.letters[k]} * words_for(text.length) + word] |= Word{1} << k % 64;
  }

  /// Scores every `lanes`-th column. `claim(counter)` adds 1 atomically, and returns the old value.
  template <class Claim>
  METRIKOS_FN void score_lane(Index row, int lane, int lanes, Word* scratch, const Claim& claim) const {
    const Pattern pattern{a[row], scratch};
    for (Index j = lane; j < columns; j += lanes) {
      const String other = b[j];
      if (found != nullptr && !could_reach(metric, pattern.text.length, other.length, min_score)) continue;
      const double value =
          pattern.text.length <= 64 && other.length <= 64
              ? score(metric, pattern, other, ShortState())
              : score(metric, pattern, other, LongState{scratch + table_words() + lane, lanes});
      if (singles != nullptr) singles[row * columns + j] = static_cast<float>(value);
      if (doubles != nullptr) doubles[row * columns + j] = value;
      if (found == nullptr || value < min_score) continue;
      if (const auto place = static_cast<Index>(claim(found)); place < capacity)
        matches[place] = {row, j, value};
    }
  }
};

}  // namespace metrikos::suites::similarity

// Both wait for the device.
namespace metrikos::suites::portable {
void score_rows(const similarity::Job& job);
}

namespace metrikos::suites::native {
void score_rows(const similarity::Job& job);
}
