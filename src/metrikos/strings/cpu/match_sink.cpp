#include <utility>

#include "metrikos/strings/cpu/tile.hpp"

namespace metrikos::strings {

MatchSink::MatchSink(const Tile& tile, const Selection& selection, Pairs pairs, std::atomic<Index>& room,
                     double slope)
    : tile_(tile),
      top_k_(selection.top_k),
      criterion_(criterion_of(tile.scoring, selection)),
      pairs_(pairs),
      room_(room) {
  for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
    Row& state = rows_.emplace_back();
    set_bar(i, 0);
    state.first_column = tile.wanted != nullptr ? tile.wanted[i].begin : first_column(pairs, slope, i);
    if (tile.wanted != nullptr) state.end_column = tile.wanted[i].end;
  }
}

void MatchSink::set_bar(Index i, double bar) {
  Row& row = rows_[i - tile_.rows.begin];
  row.bar = bar;
  const Criterion raised = criterion_.from(bar);
  row.most_edits = raised.max_edits;
  row.floor = is_missing(tile_.a[i]) ? 2 : raised.floor(tile_.a[i].length);  // no score reaches 2
  row.coverage = with_scorer(tile_.scoring, [&](auto scorer) {
    if constexpr (is_jaro<decltype(scorer)>) return coverage_for(row.floor, scorer.most_prefix, scorer.weight);
    return 0.0F;
  });
}

void MatchSink::put(Index i, Index j, double score) {
  Row& state = rows_[i - tile_.rows.begin];
  if (score < state.floor) return;
  const double merit = criterion_.merit(score, tile_.a[i].length, tile_.b[j].length);
  if (merit < state.bar || (merit == state.bar && j > state.last_tie)) return;
  if (!state.meets(j) || !is_listed(pairs_, i, j) || is_missing(tile_.b[j]) || is_full()) return;
  if (++unreported_ >= 1024) room_ -= std::exchange(unreported_, 0);
  if (!top_k_) return add_match(found_, i, j, merit);
  state.best.push_back({i, j, merit});
  if (const auto held = static_cast<Index>(state.best.size()); held / 2 >= *top_k_) {
    keep_best(state.best, top_k_);
    unreported_ -= held - *top_k_;
    set_bar(i, state.best.back().score);
    state.last_tie = state.best.back().j;
  }
}

MatchLists MatchSink::take() {
  room_ -= unreported_;
  for (Row& state : rows_) {
    if (!top_k_ || is_full()) break;
    keep_best(state.best, top_k_);
    for (const Match& match : std::exchange(state.best, {})) add_match(found_, match.i, match.j, match.score);
  }
  return std::move(found_);
}

}  // namespace metrikos::strings
