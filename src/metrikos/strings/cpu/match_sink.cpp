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
  row.floor = is_missing(tile_.a[i]) ? 2 : criterion_.from(bar).floor(tile_.a[i].length);  // no score reaches 2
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
  state.found.push_back({i, j, merit});
  if (++unreported_ >= 1024) room_ -= std::exchange(unreported_, 0);
  if (const auto held = static_cast<Index>(state.found.size()); top_k_ && held / 2 >= *top_k_) {
    keep_best(state.found, top_k_);
    unreported_ -= held - *top_k_;
    set_bar(i, state.found.back().score);
    state.last_tie = state.found.back().j;
  }
}

std::vector<Match> MatchSink::take() {
  room_ -= unreported_;
  std::vector<Match> all;
  for (Row& state : rows_) {
    if (is_full()) break;
    keep_best(state.found, top_k_);
    all.insert(all.end(), state.found.begin(), state.found.end());
    state.found = std::vector<Match>();
  }
  return all;
}

}  // namespace metrikos::strings
