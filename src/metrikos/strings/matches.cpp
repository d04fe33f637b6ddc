#include "metrikos/strings/matches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "metrikos/core/error.hpp"

namespace metrikos::strings {

void Selection::check() const {
  if (top_k && *top_k < 1) throw InputError(fmt::format("top-k must be at least 1, not {}", *top_k));
  if (min_score && !(*min_score >= 0 && *min_score <= 1)) {
    throw InputError(fmt::format("the minimum score must be from 0 to 1, not {}", *min_score));
  }
}

void keep_best(std::vector<Match>& matches, std::optional<Index> top_k) {
  const auto before = [](const Match& a, const Match& b) {
    return std::tie(a.i, b.score, a.j) < std::tie(b.i, a.score, b.j);
  };
  if (!std::is_sorted(matches.begin(), matches.end(), before))
    std::sort(matches.begin(), matches.end(), before);
  if (!top_k) return;
  Index kept = 0;
  for (const Match& match : matches) {
    if (kept < *top_k || matches[kept - *top_k].i != match.i) matches[kept++] = match;
  }
  matches.resize(kept);
}

}  // namespace metrikos::strings
