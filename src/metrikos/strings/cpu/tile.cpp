#include "metrikos/strings/cpu/tile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <tuple>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/strings/cpu/tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/caller.hpp"
#include "metrikos/core/dispatch.hpp"
#include "metrikos/strings/edit/band.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::strings::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
// clang-format off
#include "metrikos/strings/cpu/lanes-inl.hpp"
#include "metrikos/strings/cpu/strip-inl.hpp"
#include "metrikos/strings/cpu/tile-inl.hpp"
#include "metrikos/strings/cpu/long_edits-inl.hpp"
#include "metrikos/strings/cpu/edit-inl.hpp"
// clang-format on
#undef METRIKOS_EACH
}  // namespace metrikos::strings::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::strings {

namespace {

/// Scores a row against all of the tile's columns, a pair at a time.
template <class S, class Pattern, class Sink>
void score_pairs(const S& scorer, Pattern& pattern, const Tile& tile, Index i, Sink& sink) {
  const String row = tile.a[i];
  pattern.set(row);
  const CallLimits limits = call_limits();
  for (Index j = tile.first_panel->columns.begin; j < (tile.end_panel - 1)->columns.end && !limits.must_stop();
       ++j) {
    const String column = tile.b[j];
    if constexpr (std::is_same_v<Sink, MatchSink>) {
      const float bound =
          scorer.length_bound(lesser(row.length, column.length), greater(row.length, column.length));
      if (!sink.wants(i, j, bound)) continue;
    }
    sink.put(i, j, pattern.score(column));
  }
}

/// For a scorer that has no vector kernel.
template <class S, class Sink>
void score_tile_with(const S& scorer, const Tile& tile, Sink& sink) {
  auto pattern = scorer.host_pattern(tile.alphabet);
  for (Index i = tile.rows.begin; i < tile.rows.end; ++i) score_pairs(scorer, pattern, tile, i, sink);
}

template <class Sink>
void score_tile_with(const EditScorer& scorer, const Tile& tile, Sink& sink) {
  METRIKOS_DISPATCH_HIGHWAY(score_edit_strips<Sink>)(scorer, tile, sink);
}

template <class Sink>
void score_tile_with(const JaroScorer& scorer, const Tile& tile, Sink& sink) {
  LongPattern pattern = scorer.host_pattern(tile.alphabet);
  std::vector<Index> in_lanes;
  for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
    if (tile.a[i].length > 0 && tile.a[i].length <= widest_lane) {
      in_lanes.push_back(i);
    } else {
      score_pairs(scorer, pattern, tile, i, sink);
    }
  }
  if (in_lanes.empty()) return;
  std::stable_sort(in_lanes.begin(), in_lanes.end(),
                   [&](Index i, Index j) { return tile.a[i].length < tile.a[j].length; });
  METRIKOS_DISPATCH_HIGHWAY(score_jaro_strips<Sink>)(scorer, tile, in_lanes, sink);
  for (const Panel* panel = tile.first_panel; panel != tile.end_panel; ++panel) {
    for (const Index j : panel->long_columns) {
      if (call_limits().must_stop()) return;
      pattern.set(tile.b[j]);
      for (const Index i : in_lanes) sink.put(i, j, pattern.score(tile.a[i]));
    }
  }
}

}  // namespace

template <class Sink>
void score_tile(const Tile& tile, Sink& sink) {
  with_scorer(tile.scoring, [&](auto scorer) { score_tile_with(scorer, tile, sink); });
}

template void score_tile(const Tile&, MatrixSink<float>&);
template void score_tile(const Tile&, MatrixSink<double>&);
template void score_tile(const Tile&, MatchSink&);

}  // namespace metrikos::strings
#endif
