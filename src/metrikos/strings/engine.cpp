#include "metrikos/strings/engine.hpp"

#include <algorithm>

#include "metrikos/core/isa.hpp"
#include "metrikos/strings/cpu/tile.hpp"
#include "metrikos/strings/device/pairs.hpp"
#include "metrikos/strings/device/scorer.hpp"

namespace metrikos::strings {
namespace {

double cost_of(const StringSet& set, Range own) {
  return static_cast<double>(set.starts()[own.end] - set.starts()[own.begin] + 4 * own.size());
}

/// Whether one thread scores these rows in about a millisecond. Preparing the columns costs as much as 16 rows.
bool is_small(const StringSet& a, Range rows, const StringSet& b) {
  return (cost_of(a, rows) + 400) * cost_of(b, {0, b.size()}) < 2e7;
}

/// Cuts a tile into about `wanted`. A tile builds each strip's table once, so they are as large as they can be.
void append_parts(const Tile& whole, Index wanted, Index most_rows, std::vector<Tile>& tiles) {
  const Index panels = whole.end_panel - whole.first_panel, rows = whole.rows.size();
  const Index height = std::clamp<Index>(ceil_div(rows * panels, wanted), 32, most_rows);
  const Index width = ceil_div(panels, ceil_div(wanted, greater<Index>(1, ceil_div(rows, height))));
  for (Index i = whole.rows.begin; i < whole.rows.end; i += height) {
    for (Index k = 0; k < panels; k += width) {
      Tile& tile = tiles.emplace_back(whole);
      tile.rows = {i, lesser(i + height, whole.rows.end)};
      tile.first_panel = whole.first_panel + k;
      tile.end_panel = whole.first_panel + lesser(k + width, panels);
    }
  }
}

Tile tile_of(const Scoring& scoring, const StringSet& a, Range rows, const StringSet& b,
             const std::vector<Panel>& panels) {
  return {scoring,
          a.text(),
          b.text(),
          greater(a.alphabet(), b.alphabet()),
          rows,
          panels.data(),
          panels.data() + panels.size()};
}

/// Enough for each thread to get several.
Index tiles_wanted(const ExecutionSpace& space) { return Index{8} * host_threads(space); }

/// A tile has the rows whose blocks end in one panel, and the panels that they need.
std::vector<Tile> block_tiles(const ExecutionSpace& space, Tile whole, const std::vector<Range>& wanted) {
  double pairs = 1;
  for (const Range& own : wanted) pairs += static_cast<double>(own.size());
  const Panel *const first = whole.first_panel, *const end = whole.end_panel;
  const auto panel_of = [&](Index column) {
    return std::partition_point(first, end, [&](const Panel& panel) { return panel.columns.end <= column; });
  };
  whole.wanted = wanted.data();
  std::vector<Tile> tiles;
  for (Index i = 0, count = static_cast<Index>(wanted.size()); i < count;) {
    if (wanted[i].size() == 0) {
      ++i;
      continue;
    }
    whole.rows.begin = i;
    whole.first_panel = panel_of(wanted[i].begin);
    whole.end_panel = panel_of(wanted[i].end - 1) + 1;
    double own = 0;
    for (; i < count && wanted[i].end <= whole.end_panel[-1].columns.end; ++i)
      own += static_cast<double>(wanted[i].size());
    whole.rows.end = i;
    append_parts(whole, static_cast<Index>(std::ceil(own / pairs * static_cast<double>(tiles_wanted(space)))),
                 1024, tiles);
  }
  return tiles;
}

/// In no order.
Matches search(const ExecutionSpace& space, const std::vector<Tile>& tiles, const Query& query) {
  std::vector<std::vector<Match>> found(tiles.size());
  std::atomic<Index> room{lesser(query.capacity, Index{1} << 60)};
  for_each_on_host(space, "metrikos::strings::matches", static_cast<Index>(tiles.size()), [&](Index tile) {
    MatchSink sink(tiles[tile], query.selection, query.pairs, room, query.slope);
    if (!sink.is_full()) score_tile(tiles[tile], sink);
    found[tile] = sink.take();
  });
  if (room < 0) return std::nullopt;
  std::vector<Match> all;
  for (const std::vector<Match>& part : found) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// Returns false if there was no room for `more`.
bool append(std::vector<Match>& all, const Matches& more, const Query& query) {
  if (more) all.insert(all.end(), more->begin(), more->end());
  return more && static_cast<Index>(all.size()) <= query.capacity;
}

StringSet part_of(const StringSet& set, Range range) {
  StringSet part;
  for (Index i = range.begin; i < range.end; ++i) part.add_letters(set.text()[i]);
  return part;
}

}  // namespace

ForEach on_threads(const ExecutionSpace& space) {
  return [space](Index count, const std::function<void(Index)>& body) {
    for_each_on_host(space, "metrikos::strings::prepare", count, body);
  };
}

Engine::Engine(const ExecutionSpace& space, const Scoring& scoring, Workspace& workspace)
    : space_(space), scoring_(scoring), workspace_(workspace), is_simt_(current_isa() == Isa::simt) {
  scoring.check();
}

Engine::~Engine() = default;

void Engine::hold(const StringSet& a, const Columns& b) {
  held_ = {&a, &b};
  if (is_simt_) on_device(a, b);
}

simt::Scorer& Engine::on_device(const StringSet& a, const Columns& b) {
  const bool is_held = held_.first == &a && held_.second == &b;
  if (is_held && device_has_held_) return *device_;
  device_has_held_ = false;
  device_ = std::make_unique<simt::Scorer>(space_, workspace_, scoring_, &a == &b.list().strings ? nullptr : &a,
                                           b.image());
  device_has_held_ = is_held;
  return *device_;
}

template <class Real>
void Engine::matrix(const StringSet& a, Range rows, const Columns& b, Real* out) {
  if (is_simt_) return on_device(a, b).matrix(rows, out);
  const LimitedCalls limits(alone_if(is_small(a, rows, b.list().strings)));
  std::vector<Tile> tiles;
  append_parts(tile_of(scoring_, a, rows, b.list().strings, b.panels(false, on_threads(space_))),
               tiles_wanted(space_), 512, tiles);
  for_each_on_host(space_, "metrikos::strings::matrix", static_cast<Index>(tiles.size()), [&](Index tile) {
    MatrixSink<Real> sink{out, rows.begin, b.size()};
    score_tile(tiles[tile], sink);
  });
}

template void Engine::matrix(const StringSet&, Range, const Columns&, float*);
template void Engine::matrix(const StringSet&, Range, const Columns&, double*);

Matches Engine::matches(const List& a, Range rows, const Columns& b, const Query& query) {
  if (!a.blocks.empty()) return matches_in_blocks(a, rows, b, query);
  if (is_simt_)
    return on_device(a.strings, b).matches(rows, query.selection, query.pairs, query.capacity, query.slope);
  const LimitedCalls limits(alone_if(is_small(a.strings, rows, b.list().strings)));
  std::vector<Tile> tiles;
  append_parts(tile_of(scoring_, a.strings, rows, b.list().strings, b.panels(true, on_threads(space_))),
               tiles_wanted(space_), 1024, tiles);
  Matches found = search(space_, tiles, query);
  if (found) keep_best(*found, query.selection.top_k);
  return found;
}

// Both lists are put in order of block, so that each row meets one range of the columns.
Matches Engine::matches_in_blocks(const List& a, Range rows, const Columns& b, const Query& query) {
  const Columns::Blocks& columns = b.blocks();
  const bool is_whole = &a == &b.list() && rows.size() == b.size();
  const std::optional<ByBlock> part = is_whole ? std::nullopt : std::optional(ByBlock(a, rows));
  const ByBlock& own = part ? *part : columns;
  std::vector<Range> wanted;
  for (const Index i : own.indices) {
    const auto indices = columns.indices.begin();
    const Index begin = columns.starts[a.blocks[i]], end = columns.starts[a.blocks[i] + 1];
    wanted.push_back(
        {std::lower_bound(indices + begin, indices + end, first_column(query.pairs, query.slope, i)) - indices,
         end});
  }
  const Query within = {query.selection, Pairs::all, query.capacity, 0};
  Matches found =
      is_simt_ ? blocks_on_device(own.strings, wanted, columns.strings, within) : std::vector<Match>();
  if (found && std::any_of(wanted.begin(), wanted.end(), [](Range range) { return range.size() > 0; })) {
    const LimitedCalls limits(alone_if(is_small(a.strings, rows, columns.strings)));
    const Tile whole = tile_of(scoring_, own.strings, {}, columns.strings, b.block_panels(on_threads(space_)));
    if (!append(*found, search(space_, block_tiles(space_, whole, wanted), within), query)) found.reset();
  }
  if (!found) return found;
  for (Match& match : *found) match = {own.indices[match.i], columns.indices[match.j], match.score};
  keep_best(*found, query.selection.top_k);
  return found;
}

// A large block is searched as two lists are, and the small ones share a launch. A small one that has a long
// string stays in `wanted`, for the host.
Matches Engine::blocks_on_device(const StringSet& a, std::vector<Range>& wanted, const StringSet& b,
                                 const Query& query) {
  const auto has_long = [](const StringSet& set, Range range) {
    while (range.size() > 0 && set.text()[range.begin].length <= simt::longest_short) ++range.begin;
    return range.size() > 0;
  };
  std::vector<Range> small(wanted.size());
  std::vector<Match> all;
  for (Range rows; rows.end < a.size();) {
    const Range columns = wanted[rows.begin = rows.end];
    while (rows.end < a.size() && wanted[rows.end].end == columns.end) ++rows.end;
    if (rows.size() * columns.size() >= Index{1} << 22) {
      Matches found = matches({part_of(a, rows)}, {0, rows.size()}, Columns({part_of(b, columns)}), query);
      if (!found) return found;
      for (const Match& match : *found) {
        const Match moved = {rows.begin + match.i, columns.begin + match.j, match.score};
        if (moved.j >= wanted[moved.i].begin) all.push_back(moved);
      }
      if (static_cast<Index>(all.size()) > query.capacity) return std::nullopt;
    } else if (has_long(a, rows) || has_long(b, columns)) {
      continue;
    } else {
      std::copy_n(wanted.begin() + rows.begin, rows.size(), small.begin() + rows.begin);
    }
    for (Index i = rows.begin; i < rows.end; ++i) wanted[i].begin = wanted[i].end;
  }
  const simt::PairScorer pairs(space_, workspace_, scoring_, a, b);
  return append(all, pairs.matches(small, b.size(), query), query) ? Matches(std::move(all)) : std::nullopt;
}

std::vector<double> Engine::aligned(const StringSet& a, const StringSet& b) {
  std::vector<double> scores = is_simt_ ? simt::PairScorer(space_, workspace_, scoring_, a, b).aligned(a.size())
                                        : std::vector<double>(a.size());
  static_assert(simt::longest_short == widest_lane);
  const LimitedCalls limits(alone_if(cost_of(a, {0, a.size()}) < 4e4));
  const Index each = greater<Index>(ceil_div(a.size(), tiles_wanted(space_)), 1);
  for_each_on_host(space_, "metrikos::strings::aligned", ceil_div(a.size(), each), [&](Index k) {
    score_aligned(scoring_, a, b, {k * each, lesser((k + 1) * each, a.size())}, is_simt_, scores.data());
  });
  return scores;
}

}  // namespace metrikos::strings
