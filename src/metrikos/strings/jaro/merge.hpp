// Jaro's matching of two long strings, in linear time, on the threads of a GPU that share the pair.
//
// The matches of one letter do not depend on any other's. So with each string's letters sorted by value and
// then position, matching is a merge of the two lists, and threads can take different letters.
#pragma once

#include "metrikos/strings/bits.hpp"
#include "metrikos/strings/jaro/formula.hpp"

namespace metrikos::strings {

/// `Pair` is a device::LongPair. Its bits flag the letters that match.
template <class Pair>
class JaroMerge {
 public:
  METRIKOS_FN explicit JaroMerge(const Pair& pair) : pair_(pair) {}

  METRIKOS_FN void match(int part) const {
    const auto &a = pair_.longer, &b = pair_.shorter;
    const int end = first_of_part(part + 1), window = window_of(a.text.length, b.text.length);
    int i = first_of_part(part);
    if (i == end) return;
    int j = part == 0 ? 0 : b.first_from(0, b.text.length, a.first_key_of_letter(a.sorted[i]));
    const bool lopsided = a.text.length > 16 * b.text.length;
    while (i < end && j < b.text.length) {
      const std::int64_t x = a.sorted[i], y = b.sorted[j];
      const bool a_behind = x < y - window, b_behind = y < x - window;
      if (!a_behind && !b_behind) {
        a.set_bit(a.position_of(x));
        b.set_bit(b.position_of(y));
      }
      i += b_behind ? 0 : 1;
      j += a_behind ? 0 : 1;
      if (lopsided && a_behind) i = a.first_from(i, end, y - window);
    }
  }

  /// Counts the flags in this part's words of each string.
  METRIKOS_FN void count(int part) const {
    pair_.counts_of(part).words[0] = flags_in(pair_.longer, part);
    pair_.counts_of(part).words[1] = flags_in(pair_.shorter, part);
  }

  METRIKOS_FN int matches() const { return matches_before(pair_.parts); }

  /// Compares this part's flagged letters of the longer string with those of equal rank in the shorter.
  METRIKOS_FN void transpose(int part) const {
    const auto &a = pair_.longer, &b = pair_.shorter;
    const int flagged = of_longer(part);
    int out_of_order = 0;
    if (flagged > 0) {
      int skipped = matches_before(part), b_part = 0;
      while (skipped >= of_shorter(b_part)) skipped -= of_shorter(b_part++);
      Flags x{first_word(a, part) - 1}, y{first_word(b, b_part) - 1};
      while (skipped >= count_bits(b.bits(y.word + 1))) skipped -= count_bits(b.bits(++y.word));
      for (; skipped > 0; --skipped) y.next(b);
      for (int k = 0; k < flagged; ++k) out_of_order += a.text[x.next(a)] != b.text[y.next(b)] ? 1 : 0;
    }
    pair_.counts_of(part).result = out_of_order;
  }

  METRIKOS_FN int transpositions() const {
    int out_of_order = 0;
    for (int part = 0; part < pair_.parts; ++part) out_of_order += pair_.counts_of(part).result;
    return out_of_order / 2;
  }

  METRIKOS_FN int prefix(int most) const {
    const auto &a = pair_.longer.text, &b = pair_.shorter.text;
    int length = 0;
    while (length < lesser(most, b.length) && a[length] == b[length]) ++length;
    return length;
  }

 private:
  using Side = typename Pair::Side;

  /// What count() found.
  METRIKOS_FN int of_longer(int part) const { return static_cast<int>(pair_.counts_of(part).words[0]); }
  METRIKOS_FN int of_shorter(int part) const { return static_cast<int>(pair_.counts_of(part).words[1]); }

  /// Gives the positions of a string's flags in order.
  struct Flags {
    int word;
    unsigned left = 0;

    METRIKOS_FN int next(const Side& side) {
      while (left == 0) left = side.bits(++word);
      const int position = 32 * word + first_bit(left);
      left &= left - 1;
      return position;
    }
  };

  /// The parts are even shares of the longer string's sorted letters, moved back to where a letter's run
  /// begins.
  METRIKOS_FN int first_of_part(int part) const {
    const Side& a = pair_.longer;
    if (part == 0 || part == pair_.parts) return part == 0 ? 0 : a.text.length;
    const int even = a.text.length * part / pair_.parts;
    return a.first_from(0, even, a.first_key_of_letter(a.sorted[even]));
  }

  METRIKOS_FN int first_word(const Side& side, int part) const { return side.words() * part / pair_.parts; }

  METRIKOS_FN int flags_in(const Side& side, int part) const {
    int flags = 0;
    for (int word = first_word(side, part), end = first_word(side, part + 1); word < end; ++word)
      flags += count_bits(side.bits(word));
    return flags;
  }

  METRIKOS_FN int matches_before(int end) const {
    int matches = 0;
    for (int part = 0; part < end; ++part) matches += of_longer(part);
    return matches;
  }

  const Pair& pair_;
};

}  // namespace metrikos::strings
