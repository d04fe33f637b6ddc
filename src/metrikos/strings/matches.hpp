// Lists of the pairs that score well.
#pragma once

#include <optional>

#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

struct Match {
  Index i, j;
  double score;
};

/// How a search finds its pairs. The result is the same; only tests and benchmarks name one. Where the named
/// one cannot serve, such as the index for Jaro, the scan does.
/// `split` scans the pairs that start alike, and filters the rest.
enum class Strategy { automatic, scan, filter, split, index };

struct Selection {
  std::optional<Index> top_k = {};  ///< of each row; ties go to the lower index
  std::optional<double> min_score = {};
  std::optional<Index> max_edits = {};
  Strategy strategy = Strategy::automatic;
  int signatures = 6;  ///< for each column, where the index is named

  /// Throws InputError for a value that is out of range, or that the metric does not have.
  void check(const Scoring& scoring) const;
};

/// Which pairs may be listed. With one list j is never i, and a threshold alone gives only i < j.
enum class Pairs { all, distinct, upper };

METRIKOS_FN bool is_listed(Pairs pairs, Index i, Index j) {
  return pairs == Pairs::all || j > i || (pairs == Pairs::distinct && j < i);
}

/// No pair of row i with a lower j is needed. `slope` is that of Scorer::matches().
METRIKOS_FN Index first_column(Pairs pairs, double slope, Index i) {
  return pairs == Pairs::upper ? i + 1 : static_cast<Index>(slope * static_cast<double>(i));
}

/// A search. It gives up when it would have to hold more matches than `capacity`.
struct Query {
  Selection selection;
  Pairs pairs;
  Index capacity;
  double slope;
};

/// No value if the search gave up.
using Matches = std::optional<std::vector<Match>>;

/// Throws InputError unless two lists, with these names and lengths, can be compared row by row.
void require_aligned(const std::string& a_name, Index a_size, const std::string& b_name, Index b_size);

/// Sorts matches by i, then falling score, then j, and keeps the best `top_k` of each i. If they hold
/// `distances`, those rise.
void keep_best(std::vector<Match>& matches, std::optional<Index> top_k, bool distances = false);

/// Where the lists are renumbered, Pairs::distinct cannot be told by the indices. Then these `rows` are asked
/// for one more match each, which may be the row itself, and drop_own_pairs() takes that out afterwards.
Query with_own_pairs(Query query, Index rows, Index columns);
void drop_own_pairs(std::vector<Match>& matches, const Query& asked);

}  // namespace metrikos::strings
