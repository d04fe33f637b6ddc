// Skipped tiles leave no trace in a result, so the search is run here with a tile that only counts its visits.
#include <gtest/gtest.h>

#include "metrikos/strings/device/search.hpp"
#include "metrikos/strings/scorers/jaro.hpp"

namespace metrikos::strings::device {

struct CountingScorer : JaroScorer {
  Counter* visits;
};

struct CountingTile {
  static std::size_t scratch_bytes() { return 0; }
  METRIKOS_FN CountingTile(const simt::Team& /*team*/, const List& /*rows*/) {}
  METRIKOS_FN void load(const simt::Team& /*team*/, const List& /*rows*/, Group /*group*/) {}

  /// The first two columns of a tile score 1 against the group's first row.
  template <class Put>
  METRIKOS_FN void search(const simt::Team& team, const Job<CountingScorer>& job, Range chunk,
                          unsigned /*first_index*/, const float* /*floors*/, const Put& put) const {
    if (team.rank() > 0) return;
    simt::atomic_add(job.scorer.visits, 1);
    put(0, job.b.entries[chunk.begin], 1);
    put(0, job.b.entries[chunk.begin + 1], 1);
  }
};

namespace {

/// The list has four tiles' worth of strings of each length in turn: 2, 10 and 30.
Counter tiles_visited(Index row, Pairs pairs, double min_score, unsigned top_k) {
  const ExecutionSpace space;
  StringSet set;
  for (const int length : {2, 10, 30}) {
    for (int k = 0; k < 4 * chunk_size; ++k) set.add(std::u32string(length, U'a'));
  }
  const Arrangement arrangement(set, 128);
  std::vector<Entry> image(arrangement.bytes() / sizeof(Entry));
  arrangement.write(set, reinterpret_cast<std::byte*>(image.data()));
  const View<Entry> resident = upload(space, "test", image);
  const List list = arrangement.list_at(reinterpret_cast<std::byte*>(resident.data()));
  const View<Counter> counters = upload(space, "test", std::vector<Counter>(2));
  const View<Totals> totals = upload(space, "test", std::vector<Totals>(1));
  const View<Found> shortlist = allocate<Found>("test", 4);
  const Search<CountingScorer, CountingTile> search{
      {{scorers::jaro(), counters.data()},
       list,
       list,
       make_blocks(arrangement, arrangement, {row, row + 1}, 0).at(0)},
      {pairs, {min_score}, top_k, shortlist.data(), 4},
      {nullptr, 0, totals.data(), nullptr, static_cast<unsigned>(row)},
      counters.data() + 1,
      ~Counter{0}};
  simt::for_each_team(space, "metrikos::test", 1, search.scratch_bytes(), search);
  return fetch(space, counters);
}

TEST(StringTiles, AreSkippedByLengthAndBelowTheDiagonal) {
  const Index row = 6 * chunk_size;  // in the third tile of length 10
  EXPECT_EQ(tiles_visited(row, Pairs::all, 0, 0), 12U);
  EXPECT_EQ(tiles_visited(row, Pairs::all, 0.75, 0), 8U);  // lengths 2 and 10 score at most 0.73
  EXPECT_EQ(tiles_visited(row, Pairs::all, 0.9, 0), 4U);
  EXPECT_EQ(tiles_visited(row, Pairs::all, 0, 1), 4U);
  EXPECT_EQ(tiles_visited(row, Pairs::upper, 0, 0), 6U);
  EXPECT_EQ(tiles_visited(row, Pairs::upper, 0.9, 0), 2U);
}

}  // namespace
}  // namespace metrikos::strings::device
