// Cuts the pairs into tiles, and shares those among the host's threads.
#include "metrikos/strings/engine.hpp"

#include <algorithm>

#include "metrikos/strings/cpu/aligned.hpp"
#include "metrikos/strings/cpu/tile.hpp"

namespace metrikos::strings::cpu {
namespace {

enum class Order { given, by_length, by_block };

/// A list's form on a CPU. By block, a panel is part of one block or all of several small ones.
template <Order order>
struct Panels : std::vector<Panel> {};

void append_ends(std::vector<Index>& ends, Range columns) {
  for (Index first = columns.begin; first < columns.end; first += panel_size)
    ends.push_back(lesser(first + panel_size, columns.end));
}

std::vector<Index> panel_ends(const PreparedList& b, Order order) {
  std::vector<Index> ends;
  if (order != Order::by_block) {
    append_ends(ends, {0, b.size()});
    return ends;
  }
  constexpr Index most_shared = 64;  // one strip, for most names
  const std::vector<Index>& starts = b.blocks().starts;
  for (std::size_t first = 0, end = 1; end < starts.size(); ++end) {
    if (end + 1 < starts.size() && starts[end + 1] - starts[first] <= most_shared) continue;
    append_ends(ends, {starts[first], starts[end]});
    first = end;
  }
  return ends;
}

/// An index keeps each strip's table of letters too. That is most of the work of a few queries.
template <Order order>
const std::vector<Panel>& panels_of(const ExecutionSpace& space, const PreparedList& b) {
  return b.form<Panels<order>>([&] {
    const StringSet& set = order == Order::by_block ? b.blocks().strings : b.list().strings;
    const std::vector<Index> ends = panel_ends(b, order);
    Panels<order> panels{std::vector<Panel>(ends.size())};
    for_each_on_host(space, "metrikos::strings::prepare", static_cast<Index>(ends.size()), [&](Index k) {
      panels[k] = make_panel(set.text(), {k == 0 ? 0 : ends[k - 1], ends[k]}, order != Order::given);
      if (b.is_index() && order != Order::by_block) keep_tables(panels[k], set);
    });
    return panels;
  });
}

/// The strings' letters, plus a fixed cost of 4 for each string.
double cost_of(const StringSet& set, Range range) {
  return static_cast<double>(set.starts()[range.end] - set.starts()[range.begin] + 4 * range.size());
}

/// Whether one thread scores these rows in about a millisecond. Preparing the columns costs as much as 16 rows.
bool is_small(const StringSet& a, Range rows, const StringSet& b) {
  return (cost_of(a, rows) + 400) * cost_of(b, {0, b.size()}) < 2e7;
}

/// Cuts a tile into about `wanted`. A tile builds each strip's table once, so tiles are as large as they can
/// be.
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
  for (const Range& range : wanted) pairs += static_cast<double>(range.size());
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
    double tile_pairs = 0;
    for (; i < count && wanted[i].end <= whole.end_panel[-1].columns.end; ++i)
      tile_pairs += static_cast<double>(wanted[i].size());
    whole.rows.end = i;
    append_parts(whole,
                 static_cast<Index>(std::ceil(tile_pairs / pairs * static_cast<double>(tiles_wanted(space)))),
                 1024, tiles);
  }
  return tiles;
}

Unordered search_tiles(const ExecutionSpace& space, const std::vector<Tile>& tiles, const Query& query) {
  std::vector<MatchLists> found(tiles.size());
  std::atomic<Index> room{lesser(query.capacity, Index{1} << 60)};
  for_each_on_host(space, "metrikos::strings::matches", static_cast<Index>(tiles.size()), [&](Index tile) {
    MatchSink sink(tiles[tile], query.selection, query.pairs, room, query.slope);
    if (!sink.is_full()) score_tile(tiles[tile], sink);
    found[tile] = sink.take();
  });
  if (room < 0) return std::nullopt;
  return joined(std::move(found));
}

class CpuEngine : public Engine {
 public:
  CpuEngine(const ExecutionSpace& space, const Scoring& scoring) : Engine(space), scoring_(scoring) {}

  void prepare(const PreparedList& b) const override { panels_of<Order::by_length>(space_, b); }

  void matrix(const StringSet& a, Range rows, const PreparedList& b,
              std::variant<float*, double*> out) override {
    const LimitedCalls limits(alone_if(is_small(a, rows, b.list().strings)));
    std::vector<Tile> tiles;
    append_parts(tile_of(scoring_, a, rows, b.list().strings, panels_of<Order::given>(space_, b)),
                 tiles_wanted(space_), 512, tiles);
    for_each_on_host(space_, "metrikos::strings::matrix", static_cast<Index>(tiles.size()), [&](Index tile) {
      std::visit(
          [&](auto* scores) {
            MatrixSink<std::remove_pointer_t<decltype(scores)>> sink{scores, rows.begin, b.size()};
            score_tile(tiles[tile], sink);
          },
          out);
    });
  }

  std::vector<double> aligned(const StringSet& a, const StringSet& b) override {
    std::vector<double> scores(a.size());
    store_aligned(space_, scoring_, a, b, false, scores.data());
    return scores;
  }

  Unordered search(const StringSet& a, Range rows, const PreparedList& b, const Query& query) override {
    const LimitedCalls limits(alone_if(is_small(a, rows, b.list().strings)));
    std::vector<Tile> tiles;
    append_parts(tile_of(scoring_, a, rows, b.list().strings, panels_of<Order::by_length>(space_, b)),
                 tiles_wanted(space_), 1024, tiles);
    return search_tiles(space_, tiles, query);
  }

  Unordered search_blocks(const StringSet& a, std::vector<Range> wanted, const PreparedList& b,
                          const Query& query) override {
    if (std::none_of(wanted.begin(), wanted.end(), [](Range range) { return range.size() > 0; }))
      return MatchLists();
    const StringSet& columns = b.blocks().strings;
    const LimitedCalls limits(alone_if(is_small(a, {0, a.size()}, columns)));
    const Tile whole = tile_of(scoring_, a, {}, columns, panels_of<Order::by_block>(space_, b));
    return search_tiles(space_, block_tiles(space_, whole, wanted), query);
  }

 private:
  Scoring scoring_;
};

}  // namespace

void store_aligned(const ExecutionSpace& space, const Scoring& scoring, const StringSet& a, const StringSet& b,
                   bool only_long, double* scores) {
  const LimitedCalls limits(alone_if(cost_of(a, {0, a.size()}) < 4e4));
  const Index each = greater<Index>(ceil_div(a.size(), tiles_wanted(space)), 1);
  for_each_on_host(space, "metrikos::strings::aligned", ceil_div(a.size(), each), [&](Index k) {
    score_aligned(scoring, a, b, {k * each, lesser((k + 1) * each, a.size())}, only_long, scores);
  });
}

std::unique_ptr<Engine> make_engine(const ExecutionSpace& space, const Scoring& scoring) {
  return std::make_unique<CpuEngine>(space, scoring);
}

}  // namespace metrikos::strings::cpu
