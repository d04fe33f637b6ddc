// The CPU's work on one tile of pairs, for the current instruction set.
#pragma once

#include <atomic>

#include "metrikos/strings/cpu/panels.hpp"
#include "metrikos/strings/criterion.hpp"
#include "metrikos/strings/order.hpp"
#include "metrikos/strings/scorers.hpp"

namespace metrikos::strings {

struct Tile {
  Scoring scoring;
  Text a, b;
  Index alphabet;
  Range rows;
  const Panel *first_panel, *end_panel;
  const Range* wanted = nullptr;  ///< if each row of a search meets only some columns: those of row i
};

/// Stores every score in a row-major matrix, of which `out` points to the row `first_row`.
template <class Real>
struct MatrixSink {
  Real* out;
  Index first_row, columns;

  Real* row(Index i) const { return out + (i - first_row) * columns; }
  void put(Index i, Index j, double score) const { row(i)[j] = static_cast<Real>(score); }
};

/// Takes the selected scores of a tile's rows. Under top-k, a row's floor, the lowest score still wanted, rises
/// as its list fills.
class MatchSink {
 public:
  /// Tiles share `room`, the matches that may still be held. Once it is negative they all give up.
  MatchSink(const Tile& tile, const Selection& selection, Pairs pairs, std::atomic<Index>& room, double slope);

  struct Row {
    double floor;
    float coverage;           ///< coverage_for() the floor
    int most_edits;           ///< of a pair that reaches the bar
    double bar;               ///< the lowest merit still wanted
    std::vector<Match> best;  ///< under top-k
    Index first_column = 0, end_column = std::numeric_limits<Index>::max();
    Index last_tie = std::numeric_limits<Index>::max();  ///< a later column must beat the bar

    bool meets(Index j) const { return j >= first_column && j < end_column; }
  };

  const Row& row(Index i) const { return rows_[i - tile_.rows.begin]; }
  bool skips(Index i, const Strip& strip) const { return strip.last < row(i).first_column; }
  /// No wanted pair of the row with one of these columns is more edits apart.
  int most_edits(Index i, const Strip& strip) const {
    return row(i).most_edits - (criterion_.by_distance && strip.first > row(i).last_tie ? 1 : 0);
  }
  /// Whether a pair that scores at most `bound` could be listed.
  bool wants(Index i, Index j, float bound) const {
    return bound >= row(i).floor && row(i).meets(j) && is_listed(pairs_, i, j);
  }
  bool is_full() const { return room_.load(std::memory_order_relaxed) < 0; }
  void put(Index i, Index j, double score);

  MatchLists take();

 private:
  void set_bar(Index i, double bar);

  const Tile& tile_;
  std::optional<Index> top_k_;
  Criterion criterion_;
  Pairs pairs_;
  std::atomic<Index>& room_;
  Index unreported_ = 0;
  std::vector<Row> rows_;
  MatchLists found_;
};

template <class Sink>
void score_tile(const Tile& tile, Sink& sink);

}  // namespace metrikos::strings
