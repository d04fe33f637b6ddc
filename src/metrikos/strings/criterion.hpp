// Which pairs a search wants, and how it ranks them, in a form that kernels can read.
#pragma once

#include "metrikos/strings/edit/formula.hpp"
#include "metrikos/strings/matches.hpp"
#include "metrikos/strings/metric.hpp"

namespace metrikos::strings {

/// The distance that gave this score. It is exact for an f32 score too, as no distance reaches 2^18.
METRIKOS_FN int edits_of(Edit kind, double score, int a_length, int b_length) {
  const double rounded_up = (1 - score) * longest_distance(kind, a_length, b_length) + 0.5;
  return static_cast<int>(rounded_up);
}

/// Inside a search a pair is ranked by its merit, from 0 to 1: its score, or under `by_distance` a number that
/// falls by merit_per_edit with each edit. Scorer turns that into the distance at the end.
struct Criterion {
  static constexpr int any_edits = 1 << 18;
  static constexpr double merit_per_edit = 1.0 / any_edits, unwanted = -1;
  static_assert(any_edits > 2 * longest_string);

  double min_score = 0;
  int max_edits = any_edits;
  bool by_distance = false;
  Edit kind = Edit::levenshtein;  ///< of an edit metric

  METRIKOS_FN static int edits_at(double merit) { return static_cast<int>((1 - merit) * any_edits); }

  METRIKOS_FN double merit(double score, int a_length, int b_length) const {
    if (score < min_score) return unwanted;
    if (max_edits == any_edits && !by_distance) return score;
    const int edits = edits_of(kind, score, a_length, b_length);
    return edits > max_edits ? unwanted : by_distance ? 1 - edits * merit_per_edit : score;
  }

  /// The criterion that also asks for at least this merit.
  METRIKOS_FN Criterion from(double merit) const {
    Criterion raised = *this;
    if (by_distance) {
      raised.max_edits = lesser(max_edits, edits_at(merit));
    } else {
      raised.min_score = greater(min_score, merit);
    }
    return raised;
  }

  /// No wanted pair with a string of this length scores less.
  METRIKOS_FN double floor(int length) const {
    if (max_edits >= 2 * length) return min_score;
    return greater(min_score, edit_score<double>(kind, max_edits, length, greater(length - max_edits, 0)));
  }

  bool takes_every_pair() const { return min_score == 0 && max_edits == any_edits; }
};

Criterion criterion_of(const Scoring& scoring, const Selection& selection = {});

}  // namespace metrikos::strings
