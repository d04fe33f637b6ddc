// Scores one pair on its own, for aligned lists and small blocks. It uses the scorers' code for short rows.
#pragma once

#include "metrikos/strings/scorers.hpp"

namespace metrikos::strings {

/// Has the members of a device::Packed that a scorer uses.
struct OneColumn : String {
  METRIKOS_FN Letter operator[](int k) const { return letters[k]; }

  template <class Take>
  METRIKOS_FN void for_each(int count, const Take& take) const {
    for (int k = 0; k < count; ++k) take(k, letters[k]);
  }
};

/// Has those of a device::Patterns. Without a `table` of each letter's places, it compares letters at every
/// step.
template <class W, bool has_table>
struct OneRow {
  using Word = W;
  static constexpr int most = 1;
  String row;
  const Word* table = nullptr;

  METRIKOS_FN int length() const { return row.length; }
  METRIKOS_FN static int slot_of(Letter letter) { return static_cast<int>(letter); }

  METRIKOS_FN Word places(int /*r*/, int slot) const {
    if constexpr (has_table) {
      return table[slot];
    } else {
      Word word = 0;
      for (int k = slot == 0 ? 0 : row.length; k-- > 0;)
        word = word << 1 | (slot_of(row.letters[k]) == slot ? 1 : 0);
      return word;
    }
  }

  template <class S>
  METRIKOS_FN double score(const S& scorer, String column) const {
    double score = 0;
    scorer.template score_short<double>(*this, OneColumn{column},
                                        [&](int /*r*/, double value) { score = value; });
    return score;
  }
};

}  // namespace metrikos::strings
