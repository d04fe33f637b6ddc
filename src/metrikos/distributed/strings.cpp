#include "metrikos/distributed/strings.hpp"

#include <algorithm>

#include "metrikos/core/stopwatch.hpp"

namespace metrikos::distributed {
namespace {

using strings::Scorer;
using strings::Selection;
using strings::StringSet;

StringSet join(const Communicator& comm, const StringSet& own) {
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

bool overlap(Range a, Range b) { return greater(a.begin, b.begin) < lesser(a.end, b.end); }

/// Moves matches, which are in order of row, from the ranks that were dealt their rows to those that brought
/// them.
std::vector<Match> send_home(const Communicator& comm, const std::vector<Match>& found,
                             const std::vector<Range>& dealt, const std::vector<Range>& brought) {
  const auto first_of = [&](Index row) {
    return std::partition_point(found.begin(), found.end(), [&](const Match& match) { return match.i < row; }) -
           found.begin();
  };
  const int rank = comm.rank(), size = comm.size();
  std::vector<std::vector<Match>> from_rank(size);
  for (int step = 0; step < size; ++step) {
    const int to = (rank + step) % size, from = (rank + size - step) % size;
    const Range sent = {first_of(brought[to].begin), first_of(brought[to].end)};
    const bool sends = overlap(dealt[rank], brought[to]), receives = overlap(dealt[from], brought[rank]);
    if (step == 0) {
      from_rank[rank].assign(found.begin() + sent.begin, found.begin() + sent.end);
    } else if (sends || receives) {
      comm.send_receive(found.data() + sent.begin, sent.size(), sends ? to : -1, receives ? from : -1,
                        from_rank[from]);
    }
  }
  std::vector<Match> own;
  for (const std::vector<Match>& part : from_rank) own.insert(own.end(), part.begin(), part.end());
  return own;
}

}  // namespace

template <class Real>
void score_matrix(const Communicator& comm, Scorer& scorer, Index most_rows,
                  const std::function<View<Real>(Range)>& room, const std::function<void(Range, Index)>& take,
                  double& seconds) {
  most_rows = greater<Index>(1, lesser(most_rows, scorer.rows()));
  for (Index first = 0; first < scorer.rows();) {
    // A share of cheap rows may be longer than the limit. The round then shrinks until every share fits.
    Range round, own;
    for (Index size = most_rows * comm.size(); round.size() == 0; size = size * 3 / 4) {
      round = {first, lesser(first + greater<Index>(size, 1), scorer.rows())};
      own = scorer.share(round, {}, comm.rank(), comm.size());
      if (comm.all_max(static_cast<double>(own.size())) > static_cast<double>(most_rows)) round = {};
    }
    comm.together([&] {
      const Timed timed(seconds);
      scorer.matrix(own, room(own));
    });
    first = round.end;
    take(own, first);
  }
}

template void score_matrix(const Communicator&, Scorer&, Index, const std::function<View<float>(Range)>&,
                           const std::function<void(Range, Index)>&, double&);
template void score_matrix(const Communicator&, Scorer&, Index, const std::function<View<double>(Range)>&,
                           const std::function<void(Range, Index)>&, double&);

Rounds streaming_rounds(const Communicator& comm, const ExecutionSpace& space, Index columns) {
  // The ranks may have different numbers of threads, but must agree on the rounds.
  const auto threads = static_cast<Index>(comm.all_max(lesser(space.concurrency(), 256)));
  const Index most_rows = greater<Index>(32, (threads << 29) / greater<Index>(columns, 1));
  return {lesser<Index>(most_rows, 4096), most_rows, Index{1} << 21};
}

// How many pairs a row gives is not known beforehand, so a round that gives too many is halved and run again.
void list_matches(const Communicator& comm, Scorer& scorer, const Selection& selection, const Rounds& rounds,
                  const std::function<void(std::vector<Match>, Range, Index)>& take, double& seconds) {
  const Index most_rows = lesser(rounds.most_rows, scorer.rows());
  for (Index first = 0, each = lesser(rounds.first_rows, most_rows); first < scorer.rows();) {
    const Range round = {first, lesser(first + each * comm.size(), scorer.rows())};
    const Range own =
        each == 1 ? Range{lesser(first + comm.rank(), round.end), lesser(first + comm.rank() + 1, round.end)}
                  : scorer.share(round, selection, comm.rank(), comm.size());
    std::optional<std::vector<Match>> found;
    comm.together([&] {
      const Timed timed(seconds);
      found = scorer.matches(own, selection, each == 1 ? Rounds::unlimited : rounds.most_matches);
    });
    const double most = comm.all_max(found ? static_cast<double>(found->size()) : infinity);
    if (most == infinity) {
      each = ceil_div(ceil_div(round.size(), comm.size()), 2);
      continue;
    }
    if (8 * most < static_cast<double>(rounds.most_matches)) each = lesser(2 * each, most_rows);
    first = round.end;
    take(std::move(found).value(), own, first);
  }
}

JoinedLists::JoinedLists(const Communicator& comm, const ExecutionSpace& space, strings::Metric metric,
                         const StringSet& own_a, const std::optional<StringSet>& own_b, Workspace* workspace)
    : comm_(comm) {
  const Index first = comm.sum_below(own_a.size());
  brought_ = comm.all_gather(Range{first, first + own_a.size()});
  StringSet a = join(comm, own_a);
  std::optional<StringSet> b;
  if (own_b) b = join(comm, *own_b);
  comm.together([&] { scorer_.emplace(space, metric, std::move(a), std::move(b), workspace); });
}

std::vector<Match> JoinedLists::own_matches(const Selection& selection) {
  comm_.together([&] { selection.check(); });
  std::vector<Match> own;
  double seconds = 0;
  const auto take = [&](std::vector<Match> found, Range dealt, Index /*rows_done*/) {
    own = comm_.size() == 1 ? std::move(found) : send_home(comm_, found, comm_.all_gather(dealt), brought_);
  };
  list_matches(comm_, *scorer_, selection, {}, take, seconds);
  return own;
}

}  // namespace metrikos::distributed
