#include "metrikos/distributed/string_grid.hpp"

#include <algorithm>
#include <tuple>

#include "metrikos/core/error.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/signature_exchange.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::distributed {
namespace {

using strings::Letter;
using strings::Match;
using strings::Selection;
using strings::StringSet;

Index first_part(Index cycle, int parts) { return Random(0).below(cycle, parts); }

/// The number of grid columns that leaves a rank the fewest strings. A tie goes to the narrower grid, in which
/// fewer ranks share a row's top-k.
int best_width(int ranks, Index rows, Index columns) {
  const auto strings = [&](int width) { return ceil_div(rows, ranks / width) + ceil_div(columns, width); };
  int best = 1;
  for (int width = 2; width <= ranks; ++width) {
    if (ranks % width == 0 && strings(width) < strings(best)) best = width;
  }
  return best;
}

/// Collective. Returns the CyclicPart for this rank's place in `owners`. The ranks of `replicas` get the same.
/// `first` is the index of own's first string. A string is sent as its local index, its length and its letters.
StringSet scatter_cyclic(const StringSet& own, Index first, const Communicator& owners,
                         const Communicator& replicas) {
  const int parts = owners.size();
  std::vector<Index> counts(parts), offsets(parts);
  for (Index i = 0; i < own.size(); ++i)
    counts[CyclicPart::part_of(first + i, parts)] += 2 + own.text()[i].length;
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), Index{0});
  std::vector<Letter> words(offsets.back() + counts.back());
  for (Index i = 0; i < own.size(); ++i) {
    const strings::String string = own.text()[i];
    Index& place = offsets[CyclicPart::part_of(first + i, parts)];
    words[place] = static_cast<Letter>((first + i) / parts);
    words[place + 1] = string.length;
    std::copy_n(string.letters, string.length, words.begin() + place + 2);
    place += 2 + string.length;
  }
  words = owners.all_to_all(words, counts);
  words = replicas.all_concatenate(words);

  std::vector<const Letter*> by_index;
  for (std::size_t place = 0; place < words.size(); place += 2 + words[place + 1]) {
    if (words[place] >= by_index.size()) by_index.resize(words[place] + std::size_t{1});
    by_index[words[place]] = words.data() + place;
  }
  StringSet part;
  for (const Letter* string : by_index) part.add_letters({string + 2, static_cast<int>(string[1])});
  return part;
}

/// Collective. Sends each match to the rank `to(match)`, and merges those that arrive.
template <class To>
std::vector<Match> merge_at(const Communicator& ranks, std::vector<Match> found, std::optional<Index> top_k,
                            bool distances, const To& to) {
  found = send_records(
      ranks, std::move(found), [](const Match* /*match*/) { return 1; },
      [&](const Match* match) { return to(*match); });
  strings::keep_best(found, top_k, distances);
  return found;
}

}  // namespace

int CyclicPart::part_of(Index index, int parts) {
  return static_cast<int>((index + first_part(index / parts, parts)) % parts);
}

Index CyclicPart::index_of(Index local) const {
  return local * parts + (part + parts - first_part(local, parts)) % parts;
}

Index CyclicPart::count_below(Index index) const {
  return index / parts + (index_of(index / parts) < index ? 1 : 0);
}

StringGrid::StringGrid(const Communicator& comm, const ExecutionSpace& space, const strings::Scoring& scoring,
                       strings::Operands own, Workspace* workspace)
    : comm_(comm),
      space_(space),
      scoring_(scoring),
      workspace_(workspace),
      own_(std::move(own)),
      one_list_(!own_.b),
      starts_(comm.starts(own_.a.size())),
      columns_(own_.b ? comm.all_merge(own_.b->size()) : rows()),
      grid_(comm, best_width(comm.size(), rows(), columns_)) {
  comm.together([&] {
    scoring.check();
    own_.check_keys();
  });
}

StringGrid::~StringGrid() = default;

// The strings move only once the selection shows where they are needed.
void StringGrid::plan(const Selection& selection) {
  const auto fields = [](const Selection& s) {
    return std::tie(s.top_k, s.min_score, s.max_edits, s.strategy, s.signatures);
  };
  if (planned_ && fields(*planned_) == fields(selection)) return;
  comm_.together([&] { selection.check(scoring_); });
  planned_ = selection;
  exchange_ = nullptr;
  if (comm_.size() > 1)
    exchange_ = SignatureExchange::make_if_faster(grid_, space_, scoring_, own_, selection, compute_seconds_);
  if (exchange_ || scorer_) return;
  strings::Operands parts = comm_.size() == 1 ? std::move(own_) : strings::Operands{StringSet()};
  if (comm_.size() > 1) {
    if (greater(rows() / grid_.column.size(), columns_ / grid_.row.size()) >=
        std::numeric_limits<Letter>::max())
      throw InputError("a rank takes fewer than 2^32 strings of a list; use more ranks");
    const Index first = comm_.sum_below(own_.second().size());
    if (own_.a_keys) {
      parts.b_keys = scatter_cyclic(own_.b_keys ? *own_.b_keys : *own_.a_keys, first, grid_.row, grid_.column);
      parts.a_keys = scatter_cyclic(*own_.a_keys, starts_[comm_.rank()], grid_.column, grid_.row);
    }
    parts.b = scatter_cyclic(own_.second(), first, grid_.row, grid_.column);
    parts.a = scatter_cyclic(own_.a, starts_[comm_.rank()], grid_.column, grid_.row);
  }
  comm_.together([&] {
    const Timed timed(compute_seconds_);
    scorer_.emplace(space_, scoring_, std::move(parts), workspace_);
  });
}

strings::Pairs StringGrid::pairs_for(const Selection& selection) const {
  using strings::Pairs;
  return !one_list_ ? Pairs::all : selection.top_k ? Pairs::distinct : Pairs::upper;
}

std::optional<std::vector<Match>> StringGrid::matches(Range rows, const Selection& selection, Index capacity) {
  plan(selection);
  std::optional<std::vector<Match>> found;
  if (exchange_) {
    found = exchange_->matches(rows, pairs_for(selection), capacity, compute_seconds_);
  } else {
    comm_.together([&] {
      const Timed timed(compute_seconds_);
      found = comm_.size() == 1 ? scorer_->matches(rows, selection, capacity)
                                : score_parts(rows, selection, capacity);
    });
  }
  if (comm_.size() == 1) return found;
  if (comm_.all_merge(found ? static_cast<double>(found->size()) : infinity) > static_cast<double>(capacity))
    return std::nullopt;
  return route_to_owners(std::move(found).value(), selection.top_k);
}

// Two parts of one list are two lists to the Scorer. It is asked for a little more than is wanted: one more of
// each row's best, which may be the row itself, or the pairs from just below the diagonal.
std::optional<std::vector<Match>> StringGrid::score_parts(Range rows, const Selection& selection,
                                                          Index capacity) {
  using strings::Pairs;
  const CyclicPart a = {grid_.column.rank(), grid_.column.size()}, b = {grid_.row.rank(), grid_.row.size()};
  const Pairs pairs = pairs_for(selection);
  Selection asked = selection;
  if (pairs == Pairs::distinct) asked.top_k = lesser(selection.top_k.value_or(0), columns_) + 1;
  const double slope = pairs == Pairs::upper ? static_cast<double>(a.parts) / b.parts : 0;
  std::optional<std::vector<Match>> found =
      scorer_->matches({a.count_below(rows.begin), a.count_below(rows.end)}, asked, capacity, slope);
  if (!found) return found;
  for (Match& match : *found) match = {a.index_of(match.i), b.index_of(match.j), match.score};
  const auto unwanted = [&](const Match& match) { return !strings::is_listed(pairs, match.i, match.j); };
  found->erase(std::remove_if(found->begin(), found->end(), unwanted), found->end());
  strings::keep_best(*found, selection.top_k, scoring_.distance);
  return found;
}

// Routes each match to the rank that passed in its row: along the grid's row, then along its column.
std::vector<Match> StringGrid::route_to_owners(std::vector<Match> found, std::optional<Index> top_k) const {
  const auto owner = [&](const Match& match) {
    return std::upper_bound(starts_.begin(), starts_.end(), match.i) - starts_.begin() - 1;
  };
  found = merge_at(grid_.row, std::move(found), top_k, scoring_.distance,
                   [&](const Match& match) { return owner(match) % grid_.row.size(); });
  return merge_at(grid_.column, std::move(found), top_k, scoring_.distance,
                  [&](const Match& match) { return owner(match) / grid_.row.size(); });
}

}  // namespace metrikos::distributed
