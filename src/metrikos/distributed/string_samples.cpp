#include "metrikos/distributed/string_samples.hpp"

#include <numeric>

#include "metrikos/core/dry_run.hpp"

namespace metrikos::distributed {
namespace {

bool repeats_row_above(const strings::StringSet& list, Index i) {
  const strings::String x = list.text()[i - 1], y = list.text()[i];
  return std::equal(x.letters, x.letters + x.length, y.letters, y.letters + y.length);
}

strings::StringSet rows_of(const strings::StringSet& list, const std::vector<Index>& rows) {
  strings::StringSet chosen(list.name());
  Index letters = 0;
  for (const Index i : rows) letters += list.text()[i].length;
  chosen.reserve(static_cast<Index>(rows.size()), letters);
  for (const Index i : rows) chosen.add_letters(list.text()[i]);
  return chosen;
}

/// How the matches lie over the rows in their former order, which the real job's rounds follow.
class Profile {
 public:
  explicit Profile(Index rows) : rows_(rows), width_(ceil_div(greater<Index>(rows, 1), parts)) {}

  void add(Index row) { ++counts_[row / width_]; }

  /// Collective. The most matches that list_matches() would hold, if there are `total`. A round that takes over
  /// half a second has more than `quick_rows`.
  double fullest_round(const Communicator& comm, const Rounds& rounds, double total, double quick_rows) {
    comm.all_sum(counts_);
    const double scale = total / greater(std::accumulate(counts_.begin(), counts_.end(), 0.0), 1.0);
    const auto room = static_cast<double>(rounds.most_matches);
    double most = 0;
    // The rounds are followed no further than the first that is too full, since the rest hold no more.
    for (Index first = 0, size = rounds.first_rows; first < rows_ && most < room;) {
      const Range round = {first, lesser(first + size, rows_)};
      const double found = scale * count_in(round);
      most = greater(most, lesser(found, room));
      if (8 * found < room)
        size = static_cast<double>(size) < quick_rows ? 2 * size
                                                      : greater(size, lesser(2 * size, rounds.most_rows));
      first = round.end;
    }
    return most;
  }

 private:
  static constexpr Index parts = 32;

  double count_in(Range rows) const {
    double count = 0;
    for (Index k = rows.begin / width_; k * width_ < rows.end; ++k) {
      const Index shared = lesser(rows.end, (k + 1) * width_) - greater(rows.begin, k * width_);
      count += counts_[k] * static_cast<double>(shared) / static_cast<double>(width_);
    }
    return count;
  }

  Index rows_, width_;
  std::vector<double> counts_ = std::vector<double>(parts);
};

}  // namespace

// Neighbours with one string or one key stay together, since a round scores them for less.
ScatteredRows scatter_rows(strings::Operands& lists) {
  constexpr Index most_together = 128, fewest_groups = 8192;
  const Stopwatch watch;
  const Index rows = lists.a.size(), least_together = lesser(rows / fewest_groups, most_together);
  std::vector<Index> starts, order;
  for (Index i = 0; i < rows; ++i) {
    const Index held = starts.empty() ? most_together : i - starts.back();
    if (held < most_together && (held < least_together || repeats_row_above(lists.a, i) ||
                                 (lists.a_keys && repeats_row_above(*lists.a_keys, i))))
      continue;
    starts.push_back(i);
  }
  starts.push_back(rows);
  order.reserve(rows);
  for (const Index group : scattered_order(static_cast<Index>(starts.size()) - 1)) {
    for (Index i = starts[group]; i < starts[group + 1]; ++i) order.push_back(i);
  }
  lists.a = rows_of(lists.a, order);
  if (lists.a_keys) lists.a_keys = rows_of(*lists.a_keys, order);
  DryRun::current()->skipped_seconds -= watch.seconds();
  return {std::move(order), !lists.b};
}

// Where only the pairs above the diagonal are listed, the rows in the middle have the mean cost.
void sample_matches(const Communicator& comm, StringGrid& grid, const strings::Selection& selection,
                    const Rounds& rounds, const ScatteredRows& scattered,
                    const std::function<void(const std::vector<Match>&)>& take) {
  constexpr Index fewest_rows = 16;
  const auto room = static_cast<double>(rounds.most_matches);
  const std::vector<Index>& order = scattered.order;
  const bool is_one_list = scattered.is_one_list;
  double each_row = 0, row_seconds = 0, most_found = 0;
  Profile profile(grid.rows());
  DryRun::run(comm, {grid.rows(), Sampling::middle, fewest_rows}, [&](Range rows) {
    // list_matches() stops doubling its rounds once they fill an eighth of their room.
    const double filling = lesser(room / 5 / each_row, static_cast<double>(rows.size()));
    double listed = 0;
    const Stopwatch watch;
    for (Index first = rows.begin, size = greater(static_cast<Index>(filling), rounds.first_rows);
         first < rows.end;) {
      const Range round = {first, lesser(first + size, rows.end)};
      std::optional<std::vector<Match>> found = grid.matches(
          round, selection, round.size() == 1 ? std::numeric_limits<Index>::max() : rounds.most_matches);
      if (!found) {
        size = ceil_div(round.size(), 2);
        continue;
      }
      for (Match& match : *found) {
        match = {order[match.i], is_one_list ? order[match.j] : match.j, match.score};
        if (is_one_list && !selection.top_k && match.j < match.i) std::swap(match.i, match.j);
        profile.add(match.i);
      }
      const double count = comm.all_merge(static_cast<double>(found->size()));
      listed += count;
      most_found = greater(most_found, count);
      first = round.end;
      take(*found);
    }
    each_row = listed / static_cast<double>(rows.size());
    row_seconds = watch.seconds() / static_cast<double>(rows.size());
  });
  constexpr double bytes_each = 2.5 * sizeof(Match);  // as they are found, merged and written
  constexpr double mean_filling = 0.75;               // of a round that was halved until it fitted
  constexpr double quick_seconds = 0.5;
  const double fullest = profile.fullest_round(comm, rounds, each_row * static_cast<double>(grid.rows()),
                                               quick_seconds / row_seconds);
  DryRun::current()->skipped_memory += bytes_each * (lesser(mean_filling * room, fullest) - most_found);
}

std::vector<double> sample_aligned(const ExecutionSpace& space, const strings::Scoring& scoring,
                                   const strings::StringSet& a, const strings::StringSet& b) {
  const std::vector<Index> order = scattered_order(a.size());
  std::vector<double> sample, scores(a.size());
  DryRun::run(Ranks(), {a.size(), Sampling::middle}, [&](Range range) {
    const Stopwatch copying;
    std::vector<Index> rows(order.begin() + range.begin, order.begin() + range.end);
    std::sort(rows.begin(), rows.end());
    const strings::StringSet x = rows_of(a, rows), y = rows_of(b, rows);
    DryRun::current()->skipped_seconds -= copying.seconds();
    sample = strings::aligned_scores(space, scoring, x, y);
  });
  for (std::size_t k = 0; k < scores.size(); ++k) scores[k] = sample[k % sample.size()];
  return scores;
}

}  // namespace metrikos::distributed
