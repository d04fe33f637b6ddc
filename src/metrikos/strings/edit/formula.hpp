// From an edit distance to a score, and the distance of one word of a pattern.
#pragma once

#include <type_traits>

#include "metrikos/strings/bits.hpp"
#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

enum class Edit { levenshtein, indel, osa };

#include "metrikos/strings/edit/column-inl.hpp"

/// The most that the distance can be, and at least 1.
METRIKOS_FN int longest_distance(Edit kind, int a_length, int b_length) {
  return greater(kind == Edit::indel ? a_length + b_length : greater(a_length, b_length), 1);
}

/// RapidFuzz's normalised similarity.
template <class Real>
METRIKOS_FN Real edit_score(Edit kind, int distance, int a_length, int b_length) {
  return 1 - static_cast<Real>(distance) / static_cast<Real>(longest_distance(kind, a_length, b_length));
}

/// What a word with this many letters adds to the distance.
template <Edit kind, class Word>
METRIKOS_FN int change_of(const EditColumn<kind, Word>& column, int letters) {
  const Word mask = low_bits<Word>(letters);
  return count_bits<Word>(column.rises() & mask) - count_bits<Word>(column.falls(~Word{0}) & mask);
}

}  // namespace metrikos::strings
