#include "metrikos/strings/cpu/tile.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <tuple>

#include "metrikos/strings/cpu/long_pattern.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/strings/cpu/tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::strings::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
#include "metrikos/strings/cpu/strip-inl.hpp"
#include "metrikos/strings/cpu/tile-inl.hpp"
}  // namespace metrikos::strings::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::strings {

template <class Sink>
void score_tile(const Tile& tile, Sink& sink) {
  LongPattern pattern(tile.alphabet);
  std::vector<Index> in_lanes;
  for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
    if (tile.a[i].length > 0 && tile.a[i].length <= widest_lane) {
      in_lanes.push_back(i);
      continue;
    }
    pattern.set(tile.a[i]);
    for (Index j = tile.first_panel->columns.begin; j < (tile.end_panel - 1)->columns.end; ++j) {
      sink.put(i, j, pattern.score(tile.metric, tile.b[j]));
    }
  }
  if (in_lanes.empty()) return;
  std::stable_sort(in_lanes.begin(), in_lanes.end(),
                   [&](Index i, Index j) { return tile.a[i].length < tile.a[j].length; });
  METRIKOS_DISPATCH_HIGHWAY(score_strips<Sink>)(tile, in_lanes, sink);
  for (const Panel* panel = tile.first_panel; panel != tile.end_panel; ++panel) {
    for (const Index j : panel->long_columns) {
      pattern.set(tile.b[j]);
      for (const Index i : in_lanes) sink.put(i, j, pattern.score(tile.metric, tile.a[i]));
    }
  }
}

template void score_tile(const Tile&, MatrixSink<float>&);
template void score_tile(const Tile&, MatrixSink<double>&);
template void score_tile(const Tile&, MatchSink&);

}  // namespace metrikos::strings
#endif
