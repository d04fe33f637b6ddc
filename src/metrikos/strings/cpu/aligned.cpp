#include "metrikos/strings/cpu/aligned.hpp"

#include "metrikos/core/caller.hpp"
#include "metrikos/strings/cpu/pair_scorer.hpp"
#include "metrikos/strings/cpu/panels.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::strings {

void score_aligned(const Scoring& scoring, const StringSet& a, const StringSet& b, Range rows, bool only_long,
                   double* scores) {
  const CallLimits limits = call_limits();
  with_scorer(scoring, [&](auto scorer) {
    PairScorer pairs(scorer, greater(a.alphabet(), b.alphabet()), false);
    for (Index k = rows.begin; k < rows.end && !limits.must_stop(); ++k) {
      const String row = a.text()[k], column = b.text()[k];
      if (only_long && greater(row.length, column.length) <= widest_lane) continue;
      scores[k] = is_missing(row) || is_missing(column) ? 0 : pairs.score(row, column);
    }
  });
}

bool score_aligned(const Scoring& scoring, const Utf8Column& a, const Utf8Column& b, Range rows, bool fold,
                   double* scores) {
  const CallLimits limits = call_limits();
  return with_scorer(scoring, [&](auto scorer) {
    PairScorer pairs(scorer, 0, scoring.distance);
    Utf8Column::Reader a_reader(a, rows.begin), b_reader(b, rows.begin);
    std::string a_folded, b_folded;
    for (Index k = rows.begin; k < rows.end && !limits.must_stop(); ++k) {
      std::optional<std::string_view> row = a_reader.next(), column = b_reader.next();
      if (!row || !column) {
        scores[k] = scoring.distance ? not_a_number : 0;
        continue;
      }
      if (fold) row = fold_into(*row, a_folded), column = fold_into(*column, b_folded);
      const std::optional<double> score = pairs.score(*row, *column);
      if (!score) return false;
      scores[k] = *score;
    }
    return true;
  });
}

}  // namespace metrikos::strings
