#include "metrikos/strings/matches.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/error.hpp"

namespace metrikos::strings {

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
