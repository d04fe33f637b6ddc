#include "metrikos/core/caller.hpp"
#include "metrikos/strings/cpu/tile.hpp"
#include "metrikos/strings/one_pair.hpp"

namespace metrikos::strings {
namespace {

using WordRow = OneRow<std::uint64_t, true>;

template <class S>
double score_word(const S& scorer, const WordRow& row, String column) {
  return row.score(scorer, column);
}

/// A CPU stores which letters of the column match. A GPU lacks the registers, and matches twice.
double score_word(const JaroScorer& scorer, const WordRow& row, String column) {
  const int reach = window_of(row.length(), column.length), steps = lesser(column.length, row.length() + reach);
  std::uint64_t matched[65], flags = 0, window = low_bits<std::uint64_t>(reach + 1);
  int matches = 0, out_of_order = 0;
  for (int j = 0; j < steps; ++j) {
    const std::uint64_t equal = matched[matches] = row.table[column.letters[j]], free = equal & window & ~flags;
    flags |= free & (0 - free);
    matches += free != 0 ? 1 : 0;
    window = window << 1 | (j < reach ? 1 : 0);
  }
  for (int k = 0; k < matches; ++k, flags &= flags - 1)
    out_of_order += (matched[k] & flags & (0 - flags)) == 0 ? 1 : 0;
  return score_of(matches, out_of_order / 2, common_prefix(row.row, column, scorer.most_prefix), row.length(),
                  column.length, scorer.weight);
}

}  // namespace

void score_aligned(const Scoring& scoring, const StringSet& a, const StringSet& b, Range rows, bool only_long,
                   double* scores) {
  const Index alphabet = greater(a.alphabet(), b.alphabet());
  std::vector<std::uint64_t> table(alphabet);
  const CallLimits limits = call_limits();
  with_scorer(scoring, [&](auto scorer) {
    auto pattern = scorer.host_pattern(alphabet);
    for (Index k = rows.begin; k < rows.end && !limits.must_stop(); ++k) {
      String row = a.text()[k], column = b.text()[k];
      if (only_long && greater(row.length, column.length) <= widest_lane) continue;
      // A step takes a letter of the column, so that should be the shorter, if the other fits a word.
      if ((row.length < column.length && column.length <= 64) ||
          (row.length > 64 && column.length < row.length))
        std::swap(row, column);
      if (row.length > 64) {
        pattern.set(row);
        scores[k] = pattern.score(column);
        continue;
      }
      for (int i = 0; i < row.length; ++i) table[row.letters[i]] |= std::uint64_t{1} << i;
      table[0] = 0;
      scores[k] = score_word(scorer, {row, table.data()}, column);
      for (int i = 0; i < row.length; ++i) table[row.letters[i]] = 0;
    }
  });
}

}  // namespace metrikos::strings
