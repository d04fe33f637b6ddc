// Scores pairs that share no string, so that nothing is worth preparing. ASCII is scored as the bytes that it
// is.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <tuple>

#include "metrikos/strings/scorers.hpp"

namespace metrikos::strings {

/// Letters, or bytes.
template <class Unit>
struct Units {
  const Unit* data;
  int length;

  Units without(int prefix, int suffix) const { return {data + prefix, length - prefix - suffix}; }
};

namespace swar {

// Eight bytes at a time. The last word of a string overlaps the one before, so nothing past it is read.
constexpr int word_bytes = 8;
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

inline std::uint64_t word_at(const void* bytes, int at) {
  std::uint64_t word = 0;
  std::memcpy(&word, static_cast<const char*>(bytes) + at, word_bytes);
  return word;
}

inline bool is_ascii(Units<std::uint8_t> text) {
  std::uint64_t seen = 0;
  if (text.length < word_bytes) {
    for (int k = 0; k < text.length; ++k) seen |= text.data[k];
  } else {
    // Four words a turn, so that the branch is the same for most names.
    for (int k = 0; k < text.length; k += 4 * word_bytes) {
      for (int w = 0; w < 4; ++w)
        seen |= word_at(text.data, lesser(k + w * word_bytes, text.length - word_bytes));
    }
  }
  return (seen & 0x8080808080808080) == 0;
}

/// How many units the strings share at their starts, or at their ends, up to `most`.
template <bool from_end, class Unit>
int common_units(Units<Unit> a, Units<Unit> b, int most) {
  constexpr int unit = sizeof(Unit), each = word_bytes / unit;
  const int shorter = lesser(a.length, b.length);
  const auto place = [](Units<Unit> text, int k, int count) { return from_end ? text.length - count - k : k; };
  if (shorter < each) {
    int k = 0;
    while (k < most && a.data[place(a, k, 1)] == b.data[place(b, k, 1)]) ++k;
    return k;
  }
  for (int next = 0; next < most; next += each) {
    const int k = lesser(next, shorter - each);
    const std::uint64_t unlike =
        word_at(a.data, unit * place(a, k, each)) ^ word_at(b.data, unit * place(b, k, each));
    if (unlike != 0)
      return lesser(most, k + (from_end ? __builtin_clzll(unlike) : __builtin_ctzll(unlike)) / (8 * unit));
  }
  return most;
}

}  // namespace swar

/// One thread's. No string may be missing.
template <class S>
class PairScorer {
  using Word = std::uint64_t;
  using Bytes = Units<std::uint8_t>;
  using Letters = Units<Letter>;
  static constexpr int word_bits = 64;
  static constexpr bool is_edit = std::is_same_v<S, EditScorer>;

 public:
  /// With `distances`, an edit metric gives the number of edits in place of the score.
  PairScorer(const S& scorer, Index alphabet, bool distances) : scorer_(scorer), distances_(distances) {
    reserve(greater<Index>(alphabet, 129));
  }

  /// The letters are below the alphabet that was given.
  double score(String a, String b) {
    const Letters x = {a.letters, a.length}, y = {b.letters, b.length};
    if constexpr (is_edit) {
      const auto [prefix, suffix] = affixes(x, y);
      return score_units(x.without(prefix, suffix), y.without(prefix, suffix), prefix + suffix);
    }
    return score_units(x, y, 0);
  }

  /// Nothing if a string is not UTF-8, or is too long.
  std::optional<double> score(std::string_view a, std::string_view b) {
    constexpr std::size_t most_bytes = 4 * longest_string;
    if (greater(a.size(), b.size()) > most_bytes) return std::nullopt;
    const Bytes x = bytes_of(a), y = bytes_of(b);
    int prefix = 0, suffix = 0;
    if constexpr (is_edit) std::tie(prefix, suffix) = affixes(x, y);
    if (greater(x.length, y.length) <= longest_string && swar::is_ascii(x) &&
        swar::is_ascii(y.without(prefix, suffix)))
      return score_units(x.without(prefix, suffix), y.without(prefix, suffix), prefix + suffix);
    const auto splits_letter = [](Bytes text, int k) {
      return k < text.length && (text.data[k] & 0xc0) == 0x80;
    };
    while (prefix > 0 && (splits_letter(x, prefix) || splits_letter(y, prefix))) --prefix;
    while (suffix > 0 && splits_letter(x, x.length - suffix)) --suffix;
    const Decoded before = decode({x.data, prefix}, a_), after = decode(x.without(x.length - suffix, 0), a_);
    const Decoded p = decode(x.without(prefix, suffix), a_), q = decode(y.without(prefix, suffix), b_);
    const Index affix_bytes = before.bytes + after.bytes, stripped = before.letters + after.letters;
    if (affix_bytes + p.bytes < x.length || affix_bytes + q.bytes < y.length ||
        stripped + greater(p.letters, q.letters) > longest_string)
      return std::nullopt;
    if (const Letter highest = greater(p.highest, q.highest); highest >= places_.size())
      reserve(highest + highest / 8);
    return score_units(Letters{a_.data(), static_cast<int>(p.letters)},
                       Letters{b_.data(), static_cast<int>(q.letters)}, static_cast<int>(stripped));
  }

 private:
  static Bytes bytes_of(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), static_cast<int>(text.size())};
  }

  static Decoded decode(Bytes text, std::vector<Letter>& room) {
    if (text.length == 0) return {};
    if (static_cast<int>(room.size()) < text.length) room.resize(text.length);
    return decode_utf8(std::string_view(reinterpret_cast<const char*>(text.data), text.length), room.data());
  }

  static String as_letters(Letters text, std::vector<Letter>& /*room*/) { return {text.data, text.length}; }
  static String as_letters(Bytes text, std::vector<Letter>& room) {
    if (static_cast<int>(room.size()) < text.length) room.resize(text.length);
    std::transform(text.data, text.data + text.length, room.begin(), [](Letter byte) { return byte + 1; });
    return {room.data(), text.length};
  }

  /// A common prefix and suffix, which do not change an edit distance.
  template <class Unit>
  static std::pair<int, int> affixes(Units<Unit> a, Units<Unit> b) {
    const int shorter = lesser(a.length, b.length), prefix = swar::common_units<false>(a, b, shorter);
    return {prefix, swar::common_units<true>(a, b, shorter - prefix)};
  }

  void reserve(Index alphabet) {
    places_.resize(alphabet);
    pattern_.emplace(scorer_.host_pattern(alphabet));
  }

  /// Each string had `stripped` more letters.
  template <class Unit>
  double score_units(Units<Unit> a, Units<Unit> b, [[maybe_unused]] int stripped) {
    // A step takes a letter of b, so that should be the shorter, if the other fits a word.
    if (greater(a.length, b.length) <= word_bits ? a.length < b.length : b.length < a.length) std::swap(a, b);
    if constexpr (is_edit) {
      const int edits = distance(a, b);
      return distances_ ? edits
                        : edit_score<double>(scorer_.kind, edits, a.length + stripped, b.length + stripped);
    } else if constexpr (is_jaro<S>) {
      if (a.length <= word_bits) return with_places(a, [&] { return jaro(a, b); });
    }
    pattern_->set(as_letters(a, a_));
    const double score = pattern_->score(as_letters(b, b_));
    pattern_->set({nullptr, 0});  // it reads its last letters again, which the next pair overwrites
    return score;
  }

  /// Runs `body` while the table has each letter's places in `text`.
  template <class Unit, class Body>
  auto with_places(Units<Unit> text, const Body& body) {
    Word* const places = places_.data();
    Word bit = 1;
    for (int k = 0; k < text.length; ++k, bit += bit) places[text.data[k]] |= bit;
    const auto result = body();
    for (int k = 0; k < text.length; ++k) places[text.data[k]] = 0;
    return result;
  }

  template <class Unit>
  int distance(Units<Unit> a, Units<Unit> b) {
    if (a.length == 0 || b.length == 0) return a.length + b.length;
    if (a.length > word_bits) {
      pattern_->set(as_letters(a, a_));
      return pattern_->distance(as_letters(b, b_));
    }
    return with_places(a, [&] {
      return scorer_.kind == Edit::levenshtein ? word_distance<Edit::levenshtein>(a, b)
             : scorer_.kind == Edit::indel     ? word_distance<Edit::indel>(a, b)
                                               : word_distance<Edit::osa>(a, b);
    });
  }

  template <Edit kind, class Unit>
  int word_distance(Units<Unit> a, Units<Unit> b) const {
    using Column = EditColumn<kind, Word>;
    Column column(0, ~Word{0});
    for (int j = 0; j < b.length; ++j) column.step(places_[b.data[j]], Column::first(0, 1), ~Word{0});
    return b.length + change_of(column, a.length);
  }

  /// A CPU stores which letters of b match. A GPU lacks the registers, and matches twice.
  template <class Unit>
  double jaro(Units<Unit> a, Units<Unit> b) const {
    const int reach = window_of(a.length, b.length), steps = lesser(b.length, a.length + reach);
    Word matched[word_bits + 1], flags = 0, window = low_bits<Word>(reach + 1);
    int matches = 0, out_of_order = 0;
    for (int j = 0; j < steps; ++j) {
      const Word equal = matched[matches] = places_[b.data[j]], free = equal & window & ~flags;
      flags |= free & (0 - free);
      matches += free != 0 ? 1 : 0;
      window = window << 1 | (j < reach ? 1 : 0);
    }
    for (int k = 0; k < matches; ++k, flags &= flags - 1)
      out_of_order += (matched[k] & flags & (0 - flags)) == 0 ? 1 : 0;
    const int prefix = swar::common_units<false>(a, b, lesser(lesser(a.length, b.length), scorer_.most_prefix));
    return score_of(matches, out_of_order / 2, prefix, a.length, b.length, scorer_.weight);
  }

  S scorer_;
  bool distances_;
  std::vector<Word> places_;  ///< all zero between pairs
  std::optional<decltype(scorer_.host_pattern(0))> pattern_;
  std::vector<Letter> a_, b_;
};

}  // namespace metrikos::strings
