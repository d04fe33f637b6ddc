// Levenshtein's distance, as a similarity. Its type serves the other edit distances too, so that they share
// their compiled kernels. scorers.hpp says what each member of a scorer is for.
#pragma once

#include "metrikos/strings/edit/long_pattern.hpp"
#include "metrikos/strings/edit/pipeline.hpp"

namespace metrikos::strings {

struct EditScorer {
  Edit kind;

  METRIKOS_FN static Index textbook_room(int /*a_length*/, int b_length) {
    return Index{3} * (b_length + 1) * static_cast<Index>(sizeof(int));
  }

  /// The table of distances, of which it keeps three rows.
  METRIKOS_FN double textbook(String a, String b, void* room) const {
    int *older = static_cast<int*>(room), *above = older + b.length + 1, *row = above + b.length + 1;
    for (int j = 0; j <= b.length; ++j) row[j] = j;
    for (int i = 0; i < a.length; ++i) {
      int* const spare = older;
      older = above;
      above = row;
      row = spare;
      row[0] = i + 1;
      for (int j = 0; j < b.length; ++j) {
        const bool same = a.letters[i] == b.letters[j] && a.letters[i] != 0;
        int least = lesser(lesser(row[j], above[j + 1]) + 1, above[j] + (same                  ? 0
                                                                         : kind == Edit::indel ? 2
                                                                                               : 1));
        if (kind == Edit::osa && i > 0 && j > 0 && a.letters[i] == b.letters[j - 1] &&
            a.letters[i - 1] == b.letters[j])
          least = lesser(least, older[j - 1] + 1);
        row[j + 1] = least;
      }
    }
    return edit_score<double>(kind, row[b.length], a.length, b.length);
  }

  EditPattern host_pattern(Index alphabet) const { return {alphabet, kind}; }

  METRIKOS_FN float length_bound(int shorter, int longer) const {
    return edit_score<float>(kind, longer - shorter, shorter, longer) + 1e-6F;
  }

  template <class Real, class Rows, class Column, class Put>
  METRIKOS_FN void score_short(const Rows& rows, Column column, const Put& put) const {
    int found[Rows::most];
    distances(rows, column, found);
    METRIKOS_UNROLL
    for (int r = 0; r < Rows::most; ++r) put(r, edit_score<Real>(kind, found[r], rows.length(), column.length));
  }

  template <class Rows, class Column, class Put>
  METRIKOS_FN void search_short(const Rows& rows, Column column, const float* floors, const Put& put) const {
    int found[Rows::most];
    distances(rows, column, found);
    const auto longest = static_cast<float>(longest_distance(kind, rows.length(), column.length));
    METRIKOS_UNROLL
    for (int r = 0; r < Rows::most; ++r) {
      if (static_cast<float>(found[r]) <= (1 + 1e-6F - floors[r]) * longest)
        put(r, edit_score<double>(kind, found[r], rows.length(), column.length));
    }
  }

  /// A pair has at most 16 words for each of its parts, and the pipeline takes `parts` more steps to drain.
  METRIKOS_FN static int long_steps(int parts) { return 17 * parts; }

  template <class Pair, class Put>
  METRIKOS_FN void step_long(int step, const Pair& pair, int part, float /*floor*/, const Put& put) const {
    const int found = kind == Edit::levenshtein ? EditPipeline<Edit::levenshtein, Pair>(pair).step(step, part)
                      : kind == Edit::indel     ? EditPipeline<Edit::indel, Pair>(pair).step(step, part)
                                                : EditPipeline<Edit::osa, Pair>(pair).step(step, part);
    if (found >= 0) put(edit_score<double>(kind, found, pair.longer.text.length, pair.shorter.text.length));
  }

 private:
  template <class Rows, class Column>
  METRIKOS_FN void distances(const Rows& rows, Column column, int (&found)[Rows::most]) const {
    kind == Edit::levenshtein ? distances_by<Edit::levenshtein>(rows, column, found)
    : kind == Edit::indel     ? distances_by<Edit::indel>(rows, column, found)
                              : distances_by<Edit::osa>(rows, column, found);
  }

  template <Edit chosen, class Rows, class Column>
  METRIKOS_FN static void distances_by(const Rows& rows, Column column, int (&found)[Rows::most]) {
    using Word = typename Rows::Word;
    using State = EditColumn<chosen, Word>;
    State columns[Rows::most];
    METRIKOS_UNROLL
    for (State& state : columns) state = State(0, ~Word{0});
    column.for_each(column.length, [&](int /*k*/, Letter letter) {
      const int slot = rows.slot_of(letter);
      METRIKOS_UNROLL
      for (int r = 0; r < Rows::most; ++r) columns[r].step(rows.places(r, slot), State::first(0, 1), ~Word{0});
    });
    METRIKOS_UNROLL
    for (int r = 0; r < Rows::most; ++r) found[r] = column.length + change_of(columns[r], rows.length());
  }
};

namespace scorers {
METRIKOS_FN EditScorer levenshtein() { return {Edit::levenshtein}; }
}  // namespace scorers

}  // namespace metrikos::strings
