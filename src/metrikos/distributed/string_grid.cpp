#include "metrikos/distributed/string_grid.hpp"

#include <algorithm>

#include "metrikos/core/error.hpp"
#include "metrikos/core/stopwatch.hpp"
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
  if (ranks.size() == 1) return found;
  std::vector<Index> counts(ranks.size()), offsets(ranks.size());
  for (const Match& match : found) ++counts[to(match)];
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), Index{0});
  std::vector<Match> sorted(found.size());
  for (const Match& match : found) sorted[offsets[to(match)]++] = match;
  found = std::vector<Match>();
  found = ranks.all_to_all(sorted, counts);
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
      scoring_(scoring),
      one_list_(!own.b),
      starts_(comm.starts(own.a.size())),
      columns_(own.b ? comm.all_merge(own.b->size()) : rows()),
      width_(best_width(comm.size(), rows(), columns_)),
      grid_row_(comm, comm.rank() / width_),
      grid_column_(comm, comm.rank() % width_) {
  if (comm.size() > 1) {
    if (greater(rows() / grid_column_.size(), columns_ / width_) >= std::numeric_limits<Letter>::max())
      throw InputError("a rank takes fewer than 2^32 strings of a list; use more ranks");
    if (own.a_keys || own.b_keys) comm.together([&] { own.check_keys(); });
    const Index first = comm.sum_below((own.b ? *own.b : own.a).size());
    if (own.a_keys) {
      own.b_keys = scatter_cyclic(own.b_keys ? *own.b_keys : *own.a_keys, first, grid_row_, grid_column_);
      own.a_keys = scatter_cyclic(*own.a_keys, starts_[comm.rank()], grid_column_, grid_row_);
    }
    own.b = scatter_cyclic(own.b ? *own.b : own.a, first, grid_row_, grid_column_);
    own.a = scatter_cyclic(own.a, starts_[comm.rank()], grid_column_, grid_row_);
  }
  comm.together([&] {
    const Timed timed(compute_seconds_);
    scorer_.emplace(space, scoring, std::move(own), workspace);
  });
}

std::optional<std::vector<Match>> StringGrid::matches(Range rows, const Selection& selection, Index capacity) {
  std::optional<std::vector<Match>> found;
  comm_.together([&] {
    const Timed timed(compute_seconds_);
    selection.check(scoring_);
    found = comm_.size() == 1 ? scorer_->matches(rows, selection, capacity)
                              : score_parts(rows, selection, capacity);
  });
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
  const CyclicPart a = {grid_column_.rank(), grid_column_.size()}, b = {grid_row_.rank(), grid_row_.size()};
  const Pairs pairs = !one_list_ ? Pairs::all : selection.top_k ? Pairs::distinct : Pairs::upper;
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
  found = merge_at(grid_row_, std::move(found), top_k, scoring_.distance,
                   [&](const Match& match) { return owner(match) % width_; });
  return merge_at(grid_column_, std::move(found), top_k, scoring_.distance,
                  [&](const Match& match) { return owner(match) / width_; });
}

}  // namespace metrikos::distributed
