#include "metrikos/strings/cpu/verifier.hpp"

#include <utility>

#include "metrikos/strings/cpu/pair_scorer.hpp"
#include "metrikos/strings/one_pair.hpp"

namespace metrikos::strings::search {

void Verifier::put(Row& row, std::uint32_t j, double merit) {
  if (merit < row.bar) return;
  const std::optional<Index> top_k = join_.query.selection.top_k;
  if (!top_k) {
    ++unreported_;
    return triangle_ && j < row.i ? add_match(found_, j, row.i, merit) : add_match(found_, row.i, j, merit);
  }
  row.best.push_back({row.i, j, merit});
  if (static_cast<Index>(row.best.size()) / 2 < *top_k) return;
  keep_best(row.best, top_k);
  row.bar = row.best.back().score;
}

template <class S>
void Verifier::score(const S& scorer) {
  const List &a = join_.a, &b = join_.b.list();
  const Index alphabet = greater(a.strings.alphabet(), b.strings.alphabet());
  places_.resize(alphabet);
  std::optional<PairScorer<S>> long_pairs;
  for (Row& row : rows_) {
    if (row.pending.empty()) continue;
    const String text = a.strings.text()[row.i];
    const OneRow<std::uint64_t, true> word = {text, places_.data()};
    const int in_word = text.length <= 64 ? text.length : 0;
    for (int k = 0; k < in_word; ++k) places_[text.letters[k]] |= std::uint64_t{1} << k;
    if (in_word < text.length && !long_pairs) long_pairs.emplace(scorer, alphabet, false);
    // The conversion may round up.
    const float floor = static_cast<float>(join_.wanted.from(row.bar).floor(text.length)) * (1 - 1e-6F);
    for (const std::uint32_t j : row.pending) {
      if (a.block_of(row.i) != b.block_of(j)) continue;  // their hashes were equal by chance
      const String column = columns_[j];
      const auto take = [&](int /*r*/, double value) {
        put(row, j, join_.wanted.merit(value, text.length, column.length));
      };
      if (in_word == text.length) {
        scorer.search_short(word, OneColumn{column}, &floor, take);
      } else if (!limits_.must_stop()) {
        take(0, long_pairs->score(text, column));
      }
    }
    for (int k = 0; k < in_word; ++k) places_[text.letters[k]] = 0;
    row.pending.clear();
  }
}

void Verifier::flush() {
  if (pending_ == 0) return;
  pending_ = 0;
  for (const Row& row : rows_) {
    if (!row.pending.empty()) __builtin_prefetch(join_.a.strings.text()[row.i].letters, 0, 2);
    for (const std::uint32_t j : row.pending) {
      const String column = columns_[j];
      __builtin_prefetch(column.letters, 0, 2);
      __builtin_prefetch(column.letters + column.length, 0, 2);
    }
  }

  with_scorer(join_.scoring, [&](auto scorer) { score(scorer); });
  room_ -= std::exchange(unreported_, 0);
}

void Verifier::end_rows() {
  flush();
  for (Row& row : rows_) {
    if (row.best.empty()) continue;
    keep_best(row.best, join_.query.selection.top_k);
    for (const Match& match : row.best) add_match(found_, match.i, match.j, match.score);
    room_ -= static_cast<Index>(row.best.size());
    row.best.clear();
  }
}

}  // namespace metrikos::strings::search
