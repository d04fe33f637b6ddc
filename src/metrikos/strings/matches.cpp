#include "metrikos/strings/matches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "metrikos/core/error.hpp"

namespace metrikos::strings {
namespace {

/// A counting sort by i, where that pays. Returns the ends of the runs that are still to be sorted.
std::vector<Index> group_by_row(std::vector<Match>& matches) {
  const auto size = static_cast<Index>(matches.size());
  const auto [low, high] = std::minmax_element(matches.begin(), matches.end(),
                                               [](const Match& a, const Match& b) { return a.i < b.i; });
  const Index first = low->i, rows = high->i - first + 1;
  if (rows == 1 || rows > 4 * size) return {size};
  std::vector<Index> places(rows);
  for (const Match& match : matches) ++places[match.i - first];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), Index{0});
  std::vector<Match> grouped(size);
  for (const Match& match : matches) grouped[places[match.i - first]++] = match;
  matches.swap(grouped);
  return places;
}

}  // namespace

void Selection::check(const Scoring& scoring) const {
  if (max_edits && !scoring.counts_edits()) throw InputError("only Levenshtein, Indel and OSA count edits");
  if (max_edits && *max_edits < 0)
    throw InputError(fmt::format("the most edits must be at least 0, not {}", *max_edits));
  if (top_k && *top_k < 1) throw InputError(fmt::format("top-k must be at least 1, not {}", *top_k));
  if (min_score && !(*min_score >= 0 && *min_score <= 1)) {
    throw InputError(fmt::format("the minimum score must be from 0 to 1, not {}", *min_score));
  }
}

void require_aligned(const std::string& a_name, Index a_size, const std::string& b_name, Index b_size) {
  if (a_size != b_size) {
    throw InputError(fmt::format("aligned lists have one length, but {} has {} strings and {} has {}", a_name,
                                 a_size, b_name, b_size));
  }
}

void keep_best(std::vector<Match>& matches, std::optional<Index> top_k, bool distances) {
  const auto before = [distances](const Match& a, const Match& b) {
    return a.i != b.i ? a.i < b.i : a.score != b.score ? (a.score < b.score) == distances : a.j < b.j;
  };
  if (!std::is_sorted(matches.begin(), matches.end(), before)) {
    const std::vector<Index> ends = group_by_row(matches);
    for (std::size_t k = 0; k < ends.size(); ++k)
      std::sort(matches.begin() + (k == 0 ? 0 : ends[k - 1]), matches.begin() + ends[k], before);
  }
  if (!top_k) return;
  Index kept = 0;
  for (const Match& match : matches) {
    if (kept < *top_k || matches[kept - *top_k].i != match.i) matches[kept++] = match;
  }
  matches.resize(kept);
}

Query with_own_pairs(Query query, Index rows, Index columns) {
  if (query.pairs != Pairs::distinct) return query;
  query.pairs = Pairs::all;
  query.selection.top_k = lesser(query.selection.top_k.value_or(0), columns) + 1;
  query.capacity = lesser(query.capacity, Index{1} << 60) + rows;
  return query;
}

void drop_own_pairs(std::vector<Match>& matches, const Query& asked) {
  if (asked.pairs != Pairs::distinct) return;
  const auto is_own = [](const Match& match) { return match.i == match.j; };
  matches.erase(std::remove_if(matches.begin(), matches.end(), is_own), matches.end());
  keep_best(matches, asked.selection.top_k);
}

}  // namespace metrikos::strings
