#include <utility>

#include "metrikos/strings/cpu/tile.hpp"

namespace metrikos::strings {

MatchSink::MatchSink(const Tile& tile, const Selection& selection, Pairs pairs, std::atomic<Index>& room,
                     double slope)
    : tile_(tile), selection_(selection), pairs_(pairs), room_(room) {
  for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
    Row& state = rows_.emplace_back();
    set_floor(state, is_missing(tile.a[i]) ? 2 : selection.min_score.value_or(0));  // no score reaches 2
    state.first_column = tile.wanted != nullptr ? tile.wanted[i].begin : first_column(pairs, slope, i);
    if (tile.wanted != nullptr) state.end_column = tile.wanted[i].end;
  }
}

void MatchSink::set_floor(Row& row, double floor) const {
  row.floor = floor;
  row.coverage = with_scorer(tile_.scoring, [&](auto scorer) {
    if constexpr (is_jaro<decltype(scorer)>) return coverage_for(floor, scorer.most_prefix, scorer.weight);
    return 0.0F;
  });
}

void MatchSink::put(Index i, Index j, double score) {
  Row& state = rows_[i - tile_.rows.begin];
  if (score < state.floor || (score == state.floor && j > state.last_tie)) return;
  if (!state.meets(j) || !is_listed(pairs_, i, j) || is_missing(tile_.b[j]) || is_full()) return;
  state.found.push_back({i, j, score});
  if (++unreported_ >= 1024) room_ -= std::exchange(unreported_, 0);
  if (const auto held = static_cast<Index>(state.found.size());
      selection_.top_k && held / 2 >= *selection_.top_k) {
    keep_best(state.found, selection_.top_k);
    unreported_ -= held - *selection_.top_k;
    set_floor(state, state.found.back().score);
    state.last_tie = state.found.back().j;
  }
}

std::vector<Match> MatchSink::take() {
  room_ -= unreported_;
  std::vector<Match> all;
  for (Row& state : rows_) {
    if (is_full()) break;
    keep_best(state.found, selection_.top_k);
    all.insert(all.end(), state.found.begin(), state.found.end());
    state.found = std::vector<Match>();
  }
  return all;
}

}  // namespace metrikos::strings
