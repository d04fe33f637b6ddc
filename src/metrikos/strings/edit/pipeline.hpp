// An edit distance of two long strings, on the threads of a GPU that share the pair.
//
// Each thread has a segment of the longer string. The shorter is cut into words of 32 letters, which pass from
// thread to thread, one a step. A thread holds a word as a plane for each bit of its letters, so it needs no
// table.
#pragma once

#include "metrikos/strings/edit/formula.hpp"

namespace metrikos::strings {

/// `Pair` is a device::LongPair. A word's column passes to the next thread through the pair's Counts. The
/// carries into the next word are two bits for each letter of the longer string: a rise, a fall, or both for a
/// swap, which matters only with neither.
template <Edit kind, class Pair>
class EditPipeline {
  static constexpr int most_planes = 21;  // the bits of a code point

 public:
  METRIKOS_FN explicit EditPipeline(const Pair& pair) : pair_(pair) {}

  /// Returns the distance in the step and the part that finish it, and otherwise -1.
  METRIKOS_FN int step(int step, int part) const {
    const int word = step - part, words = greater(pair_.shorter.words(), 1);
    if (word < 0 || word >= words) return -1;
    const int letters = lesser(pair_.shorter.text.length - 32 * word, 32);
    auto& passing = pair_.counts_of(word % pair_.parts).words;
    EditColumn<kind, unsigned> column(0, ~0U);
    if (part > 0) column = {passing[0], passing[1], passing[2], 0};
    pass_segment(word, letters, part, column);
    if (part + 1 < pair_.parts) {
      passing[0] = column.rises();
      passing[1] = column.falls(~0U);
      passing[2] = column.same();
      return -1;
    }
    int& distance = pair_.counts_of(part).result;
    distance = (word == 0 ? pair_.longer.text.length : distance) + change_of(column, letters);
    return word + 1 == words ? distance : -1;
  }

 private:
  METRIKOS_FN void pass_segment(int word, int letters, int part, EditColumn<kind, unsigned>& column) const {
    const auto& text = pair_.longer.text;
    const int all = pair_.longer.words();
    const int begin = all * part / pair_.parts, end = all * (part + 1) / pair_.parts;
    if (begin == end) return;
    unsigned bits[most_planes] = {};
    METRIKOS_NO_UNROLL
    for (int k = 0; k < letters; ++k) {
      const Letter letter = pair_.shorter.text[32 * word + k];
      METRIKOS_UNROLL
      for (int p = 0; p < most_planes; ++p) bits[p] |= (letter >> p & 1) << k;
    }
    const auto places_of = [&](Letter letter) {
      unsigned unlike = 0;
      METRIKOS_UNROLL
      for (int p = 0; p < most_planes; ++p) {
        if (p < 8 || text.letter_bits > 8) unlike |= bits[p] ^ (0 - (letter >> p & 1));
      }
      return ~unlike;
    };
    if (begin > 0) column = {column.rises(), column.falls(~0U), column.same(), places_of(text[32 * begin - 1])};
    for (int w = begin; w < end; ++w) {
      const unsigned first_rises = kind == Edit::indel ? 0 : ~0U;
      const unsigned rises = word == 0 ? first_rises : pair_.longer.bits(w);
      const unsigned falls = word == 0 ? 0 : pair_.shorter.bits(w);
      unsigned next_rises = 0, next_falls = 0;
      METRIKOS_NO_UNROLL
      for (int k = 0; k < lesser(text.length - 32 * w, 32); ++k) {
        const unsigned rise = rises >> k & 1, fall = falls >> k & 1, swap = rise & fall;
        const Carries<unsigned> out =
            column.step(places_of(text[32 * w + k]), {rise ^ swap, fall ^ swap, swap}, ~0U);
        const unsigned swaps = kind == Edit::osa ? out.swap & ~out.fall : 0;
        next_rises |= (out.rise | swaps) >> 31 << k;
        next_falls |= (out.fall | swaps) >> 31 << k;
      }
      pair_.longer.bits(w) = next_rises;
      pair_.shorter.bits(w) = next_falls;
    }
  }

  const Pair& pair_;
};

}  // namespace metrikos::strings
