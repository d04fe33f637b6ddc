// Verifies evenly spaced rows of a search for matches. Only those rows and their matches travel between ranks.
#pragma once

#include <cmath>

#include "all_cores.hpp"
#include "metrikos/distributed/communicator.hpp"
#include "metrikos/strings/matches.hpp"
#include "strings/reference.hpp"

namespace metrikos::suites {

/// Every row whose index is a multiple of this is verified: 64 rows, or enough to have several in each row of
/// the grid of ranks.
inline Index verified_stride(const Communicator& comm, Index rows) {
  return ceil_div(rows, greater<Index>(64, static_cast<Index>(8 * std::sqrt(comm.size()))));
}

/// The number of matches, and then the i, j and score of each.
inline std::vector<double> as_values(const std::vector<strings::Match>& matches) {
  std::vector<double> values = {static_cast<double>(matches.size())};
  for (const strings::Match& match : matches)
    values.insert(values.end(), {static_cast<double>(match.i), static_cast<double>(match.j), match.score});
  return values;
}

/// Collective. Rank 0 gets the verified rows' part of the ranks' matches.
inline std::vector<double> verified_matches(const Communicator& comm, const std::vector<strings::Match>& own,
                                            Index stride) {
  std::vector<strings::Match> chosen;
  std::copy_if(own.begin(), own.end(), std::back_inserter(chosen),
               [&](const strings::Match& match) { return match.i % stride == 0; });
  return as_values(comm.gather(chosen));
}

/// Collective. Rank 0 gets what verified_matches() must give. Each rank scores those rows against its own
/// share of the second list. A string's block is its index modulo `blocks`.
inline std::vector<double> reference_matches(const Communicator& comm, strings::Metric metric,
                                             const std::vector<std::u32string>& own_a,
                                             const std::vector<std::u32string>& own_b,
                                             const strings::Selection& selection, Index stride,
                                             Index blocks = 1) {
  using strings::Match;
  const auto count_a = static_cast<Index>(own_a.size()), count_b = static_cast<Index>(own_b.size());
  const Index first_a = comm.sum_below(count_a), first_b = comm.sum_below(count_b);
  std::vector<char32_t> rows;  // each one's length, and then its letters
  for (Index i = ceil_div(first_a, stride) * stride - first_a; i < count_a; i += stride) {
    rows.push_back(static_cast<char32_t>(own_a[i].size()));
    rows.insert(rows.end(), own_a[i].begin(), own_a[i].end());
  }
  rows = comm.all_concatenate(rows);
  const auto best_of = [&](std::vector<Match> all) {  // given in order of j within a row
    std::stable_sort(all.begin(), all.end(),
                     [](const Match& a, const Match& b) { return a.i != b.i ? a.i < b.i : a.score > b.score; });
    std::vector<Match> best;
    Index place = 0;
    for (std::size_t k = 0; k < all.size(); ++k) {
      place = k > 0 && all[k].i == all[k - 1].i ? place + 1 : 0;
      if (place < selection.top_k.value_or(place + 1)) best.push_back(all[k]);
    }
    return best;
  };
  std::vector<Match> wanted;
  Index i = 0;
  for (auto next = rows.begin(); next != rows.end(); next += 1 + *next, i += stride) {
    const std::u32string text(next + 1, next + 1 + *next);
    std::vector<double> scores(count_b, not_a_number);
    on_all_cores(count_b, [&](Index j) {
      const auto growth = static_cast<Index>(own_b[j].size()) - static_cast<Index>(text.size());
      if (selection.max_edits && std::abs(growth) > *selection.max_edits) return;
      if ((first_b + j) % blocks == i % blocks) scores[j] = reference_score(metric, text, own_b[j]);
    });
    std::vector<Match> row;
    for (Index j = 0; j < count_b; ++j) {
      const std::size_t length = own_b[j].size();
      const std::size_t most =
          metric == strings::Metric::indel ? text.size() + length : std::max(text.size(), length);
      if (selection.max_edits && std::round((1 - scores[j]) * most) > *selection.max_edits) continue;
      if (scores[j] >= selection.min_score.value_or(0)) row.push_back({i, first_b + j, scores[j]});
    }
    for (const Match& match : best_of(row)) wanted.push_back(match);
  }
  return as_values(best_of(comm.gather(wanted)));
}

}  // namespace metrikos::suites
