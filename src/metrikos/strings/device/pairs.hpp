// A thread for each pair, for aligned lists and for small blocks.
#pragma once

#include "metrikos/strings/device/order.hpp"
#include "metrikos/strings/one_pair.hpp"
#include "metrikos/strings/search/join.hpp"

namespace metrikos::strings::device {

/// Pair k is row k and column k, or with `starts` the pairs of each row follow those of the one before, or
/// it is `listed`.
struct PairList {
  Text a, b;
  const Index* starts = nullptr;  ///< of each row's pairs
  const Range* columns = nullptr;
  Range rows = {};
  const search::Candidate* listed = nullptr;

  METRIKOS_FN void locate(Index k, Index& i, Index& j) const {
    i = listed != nullptr ? listed[k].i : k;
    j = listed != nullptr ? listed[k].j : k;
    if (starts == nullptr) return;
    k += starts[rows.begin];
    i = partition_point(rows.begin, rows.end, [&](Index row) { return starts[row] <= k; }) - 1;
    j = columns[i].begin + (k - starts[i]);
  }
};

/// In place of the score of a pair with a string past longest_short.
constexpr double left_to_host = 2;

template <class S>
struct ScorePairs {
  S scorer;
  PairList pairs;
  double* scores;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    Index i = 0, j = 0;
    pairs.locate(k, i, j);
    const String row = pairs.a[i], column = pairs.b[j];
    scores[k] = greater(row.length, column.length) > longest_short ? left_to_host
                : row.length <= 32 ? OneRow<std::uint32_t, false>{row}.score(scorer, column)
                                   : OneRow<Word128, false>{row}.score(scorer, column);
  }
};

struct SelectPairs {
  PairList pairs;
  const double* scores;
  Criterion criterion;
  Findings findings;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    if (scores[k] < criterion.min_score) return;
    Index i = 0, j = 0;
    pairs.locate(k, i, j);
    const double merit = scores[k] == left_to_host
                             ? left_to_host
                             : criterion.merit(scores[k], pairs.a[i].length, pairs.b[j].length);
    if (merit >= 0) findings.add({merit, static_cast<unsigned>(i), static_cast<unsigned>(j)});
  }
};

class PairScorer {
 public:
  /// The lists are copied into the workspace.
  PairScorer(const ExecutionSpace& space, Workspace& workspace, const Scoring& scoring, const StringSet& a,
             const StringSet& b)
      : space_(space), workspace_(workspace), scoring_(scoring), pairs_{upload(a, "a"), upload(b, "b")} {}

  std::vector<double> aligned(Index count) const { return download(space_, score(pairs_, count)); }

  /// Each row meets its range of the columns. A launch takes all the rows that have some millions of pairs.
  Matches matches(const std::vector<Range>& columns, Index column_count, const Query& query) const {
    std::vector<Index> starts = {0};
    for (const Range& range : columns) starts.push_back(starts.back() + range.size());
    PairList pairs = pairs_;
    pairs.starts = workspace_.upload(space_, "strings::pair_starts", starts).data();
    pairs.columns = workspace_.upload(space_, "strings::pair_columns", columns).data();
    std::vector<Match> all;
    for (Index first = 0; starts[first] < starts.back(); first = pairs.rows.end) {
      const auto end = std::upper_bound(starts.begin(), starts.end(), starts[first] + (Index{1} << 22));
      pairs.rows = {first, greater<Index>(end - starts.begin() - 1, first + 1)};
      const Index count = starts[pairs.rows.end] - starts[first];
      const std::vector<Match> found = select(pairs, count, column_count, query.selection);
      all.insert(all.end(), found.begin(), found.end());
      if (static_cast<Index>(all.size()) > query.capacity) return std::nullopt;
    }
    return all;
  }

  const PairList& lists() const { return pairs_; }

  /// Those that meet the criterion or are left_to_host, in no order.
  std::vector<Match> matches(const View<search::Candidate>& candidates, Index rows,
                             const Criterion& criterion) const {
    PairList pairs = pairs_;
    pairs.rows = {0, rows};
    pairs.listed = candidates.data();
    const Findings findings = find(pairs, size_of(candidates), criterion);
    const Totals totals = fetch(space_, View<Totals>(findings.totals, 1));
    std::vector<Match> all;
    for (const Found& pair : download(space_, View<Found>(findings.found, totals.found)))
      all.push_back({pair.i, pair.j, pair.score});
    return all;
  }

 private:
  Text upload(const StringSet& set, const std::string& name) const {
    return {workspace_.upload(space_, "strings::letters_of_" + name, set.letters()).data(),
            workspace_.upload(space_, "strings::starts_of_" + name, set.starts()).data()};
  }

  View<double> score(const PairList& pairs, Index count) const {
    View<double> scores = workspace_.get<double>("strings::pair_scores", count);
    with_scorer(scoring_, [&](auto scorer) {
      simt::for_each(space_, "metrikos::strings::score_pairs", count,
                     ScorePairs<decltype(scorer)>{scorer, pairs, scores.data()});
    });
    return scores;
  }

  Findings find(const PairList& pairs, Index count, const Criterion& criterion) const {
    const Index rows = pairs.rows.size();
    const View<Totals> totals = workspace_.get<Totals>("strings::pair_totals", 1);
    const View<unsigned> row_counts = workspace_.get<unsigned>("strings::pair_counts", 3 * rows);
    simt::fill(space_, totals, {});
    simt::fill(space_, row_counts, 0);
    const Findings findings{workspace_.get<Found>("strings::found", count).data(), static_cast<Counter>(count),
                            totals.data(), row_counts.data(), static_cast<unsigned>(pairs.rows.begin)};
    simt::for_each(space_, "metrikos::strings::select_pairs", count,
                   SelectPairs{pairs, score(pairs, count).data(), criterion, findings});
    return findings;
  }

  std::vector<Match> select(const PairList& pairs, Index count, Index columns,
                            const Selection& selection) const {
    const Index rows = pairs.rows.size();
    const Findings findings = find(pairs, count, criterion_of(scoring_, selection));
    const View<Totals> totals(findings.totals, 1);
    const auto top_k = static_cast<unsigned>(lesser(selection.top_k.value_or(0), count));
    const Ordering ordering = sum_rows(space_, findings, top_k, rows);
    return download(space_, put_in_order(space_, workspace_, ordering, fetch(space_, totals), rows, columns));
  }

  const ExecutionSpace& space_;
  Workspace& workspace_;
  Scoring scoring_;
  PairList pairs_;
};

}  // namespace metrikos::strings::device
