// Puts the matches that many threads have found in their final order.
#pragma once

#include "metrikos/strings/matches.hpp"
#include "metrikos/strings/threads.hpp"

namespace metrikos::strings {

using MatchLists = std::vector<std::vector<Match>>;

/// Matches in no order. No value if the search gave up.
using Unordered = std::optional<MatchLists>;

inline Unordered as_lists(Matches matches) {
  if (!matches) return std::nullopt;
  MatchLists lists;
  lists.push_back(std::move(*matches));
  return lists;
}

/// Adds a match to the last list, or to a new one where that is long, so that millions are never copied to
/// grow.
inline void add_match(MatchLists& lists, Index i, Index j, double score) {
  constexpr std::size_t longest = 1 << 15;
  if (lists.empty()) lists.emplace_back();
  if (lists.back().size() == longest) lists.emplace_back().reserve(longest);
  Match& match = lists.back().emplace_back();
  match.i = i;
  match.j = j;
  match.score = score;
}

/// The lists of all the tasks.
MatchLists joined(std::vector<MatchLists> tasks);

Index count_matches(const MatchLists& lists);

/// As keep_best() of all the lists, whose matches are of these rows.
Matches merged(const Threads& threads, Unordered lists, Range rows, std::optional<Index> top_k);

}  // namespace metrikos::strings
