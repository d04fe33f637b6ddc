#include "metrikos/distributed/strings.hpp"

#include <algorithm>

#include "metrikos/core/dry_run.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/string_samples.hpp"

namespace metrikos::distributed {

using strings::Scorer;
using strings::Selection;
using strings::StringSet;

namespace {

/// Collective. Redistributes the list block-cyclically. A string is sent as its length and letters.
StringSet scatter_blocks(const Communicator& comm, const StringSet& own, Index block) {
  const Index first = comm.sum_below(own.size());
  const auto owner = [&](Index i) { return (first + i) / block % comm.size(); };
  std::vector<Index> counts(comm.size()), offsets(comm.size());
  for (Index i = 0; i < own.size(); ++i) counts[owner(i)] += 1 + own.text()[i].length;
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), Index{0});
  std::vector<strings::Letter> words(offsets.back() + counts.back());
  for (Index i = 0; i < own.size(); ++i) {
    const strings::String string = own.text()[i];
    Index& place = offsets[owner(i)];
    words[place] = string.length;
    std::copy_n(string.letters, string.length, words.begin() + place + 1);
    place += 1 + string.length;
  }
  words = comm.all_to_all(words, counts);
  StringSet local;
  for (std::size_t place = 0; place < words.size(); place += 1 + words[place])
    local.add_letters({words.data() + place + 1, static_cast<int>(words[place])});
  return local;
}

}  // namespace

StringSet join(const Communicator& comm, StringSet own) {
  if (comm.size() == 1) return own;
  std::vector<int> own_lengths(own.size());
  for (Index i = 0; i < own.size(); ++i) own_lengths[i] = own.text()[i].length;
  const std::vector<int> lengths = comm.all_concatenate(own_lengths);
  const std::vector<strings::Letter> letters = comm.all_concatenate(own.letters());
  StringSet all;
  comm.together([&] {
    const strings::Letter* next = letters.data();
    for (const int length : lengths) {
      all.add_letters({next, length});
      next += length;
    }
  });
  return all;
}

template <class Real>
void score_matrix(const Communicator& comm, const ExecutionSpace& space, const strings::Scoring& scoring,
                  StringSet own_a, std::optional<StringSet> own_b, Index most_rows, const View<Real>& buffer,
                  const std::function<void(Range, Index)>& take, double& seconds) {
  const Index rows = comm.all_merge(own_a.size());
  Index block = greater<Index>(most_rows, 1);
  if (DryRun::is_sampling()) {
    if (!own_b) own_b = own_a;
    strings::Operands first{std::move(own_a)};
    scatter_rows(first);
    own_a = std::move(first.a);
  }
  if (comm.size() > 1) {
    // The blocks of one round are neighbours, so several rounds even out a list that is in order of length.
    const Index each = ceil_div(rows, comm.size());
    block = std::clamp<Index>(greater(each / 8, lesser<Index>(each, 256)), 1, block);
    own_b = join(comm, std::move(own_b).value_or(own_a));
    own_a = scatter_blocks(comm, own_a, block);
  }
  std::optional<Scorer> scorer;
  comm.together([&] {
    const Timed timed(seconds);
    scorer.emplace(space, scoring, std::move(own_a), std::move(own_b));
  });
  // The loop is over a rank's own rows, of which rank 0 has the most.
  const Index cycle = block * comm.size(), most_local = rows / cycle * block + lesser(rows % cycle, block);
  const auto row_bytes = static_cast<double>(scorer->columns() * sizeof(Real));
  Index done = 0;  // in a dry run too, each round goes to a fresh place in the output
  DryRun::run(comm, {most_local, Sampling::middle, 1, block, row_bytes}, [&](Range local) {
    for (Index first = local.begin; first < local.end; first += block) {
      const Index step = lesser(block, local.end - first),
                  count = std::clamp<Index>(scorer->rows() - first, 0, step);
      const Index begin = lesser(done % rows + step * comm.rank(), rows - count);
      comm.together([&] {
        const Timed timed(seconds);
        if (count > 0) scorer->matrix({first, first + count}, buffer);
      });
      done += step * comm.size();
      take({begin, begin + count}, lesser(done, rows));
    }
  });
}

#define METRIKOS_INSTANTIATE(Real)                                                                           \
  template void score_matrix(const Communicator&, const ExecutionSpace&, const strings::Scoring&, StringSet, \
                             std::optional<StringSet>, Index, const View<Real>&,                             \
                             const std::function<void(Range, Index)>&, double&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

std::vector<double> score_aligned(const Communicator& comm, const ExecutionSpace& space,
                                  const strings::Scoring& scoring, StringSet own_a, StringSet own_b,
                                  double& seconds) {
  const Index rows = comm.all_merge(own_a.size()), columns = comm.all_merge(own_b.size());
  strings::require_aligned(own_a.name(), rows, own_b.name(), columns);
  if (comm.size() > 1) {
    const Index block = greater<Index>(ceil_div(rows, comm.size()), 1);
    own_a = scatter_blocks(comm, own_a, block);
    own_b = scatter_blocks(comm, own_b, block);
  }
  std::vector<double> scores;
  comm.together([&] {
    const Timed timed(seconds);
    scores = DryRun::is_sampling() ? sample_aligned(space, scoring, own_a, own_b)
                                   : strings::aligned_scores(space, scoring, own_a, own_b);
  });
  return scores;
}

Rounds streaming_rounds(const Communicator& comm, const ExecutionSpace& space, Index columns) {
  // The ranks may have different numbers of threads, but must agree on the rounds.
  const auto threads = static_cast<Index>(comm.all_max(lesser(space.concurrency(), 256)));
  const Index most_rows = greater<Index>(32, (threads << 29) / greater<Index>(columns, 1));
  return {lesser<Index>(most_rows * comm.size(), 4096), most_rows * comm.size(), Index{1} << 21};
}

// A round also costs something for each column, and the filter and the index gain from many rows at once. So
// these are longer than other steps. Among few columns a slow round has long strings, and then one row is
// enough.
Rounds short_rounds(Rounds rounds, const Communicator& comm, Index columns, Index rows_before,
                    double step_seconds) {
  constexpr double steps_each = 5;
  rounds.first_rows = lesser(rounds.first_rows, std::clamp<Index>(columns / 1024, 1, 64) * comm.size());
  rounds.rows_before = rows_before;
  rounds.most_seconds = steps_each * step_seconds;
  return rounds;
}

// How many pairs a row gives is not known beforehand, so a round that gives too many is halved and run again.
void list_matches(const Communicator& comm, StringGrid& grid, const Selection& selection, const Rounds& rounds,
                  const std::function<void(std::vector<Match>, Index)>& take) {
  for (Index first = rounds.rows_before, size = rounds.first_rows; first < grid.rows();) {
    const Range round = {first, lesser(first + size, grid.rows())};
    const Stopwatch clock;
    std::optional<std::vector<Match>> found = grid.matches(
        round, selection, round.size() == 1 ? std::numeric_limits<Index>::max() : rounds.most_matches);
    if (!found) {
      size = ceil_div(round.size(), 2);
      continue;
    }
    constexpr double quick_seconds = 0.5;
    const double seconds = comm.all_max(clock.seconds());
    const bool has_room = 8 * comm.all_merge(static_cast<Index>(found->size())) < rounds.most_matches;
    if (seconds > rounds.most_seconds) {
      size = greater(round.size() / 2, lesser(size, rounds.first_rows));
    } else if (has_room && 2 * seconds < rounds.most_seconds) {
      size = seconds < quick_seconds ? 2 * round.size() : greater(size, lesser(2 * size, rounds.most_rows));
    }
    first = round.end;
    take(std::move(found).value(), first);
  }
}

}  // namespace metrikos::distributed
