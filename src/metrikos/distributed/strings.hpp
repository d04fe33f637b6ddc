// Every pair of strings, scored by the ranks together. A matrix is split by rows, and a search for matches in
// two dimensions.
#pragma once

#include "metrikos/distributed/string_grid.hpp"
#include "metrikos/strings.hpp"

namespace metrikos {
namespace distributed {

/// Collective. The ranks' shares of a list, joined in rank order, on every rank.
strings::StringSet join(const Communicator& comm, strings::StringSet own);

/// Collective. Scores the matrix of the ranks' shares in rounds; without `own_b`, of one list with itself. Each
/// rank gets all the columns, and in each round the next block of at most `most_rows` rows. It scores these
/// into `buffer`, and then all call `take(own, rows_done)`, which may communicate. The time spent preparing and
/// scoring is added to `seconds`.
template <class Real>
void score_matrix(const Communicator& comm, const ExecutionSpace& space, const strings::Scoring& scoring,
                  strings::StringSet own_a, std::optional<strings::StringSet> own_b, Index most_rows,
                  const View<Real>& buffer, const std::function<void(Range own, Index rows_done)>& take,
                  double& seconds);

/// Collective. Scores row k against row k. The scores are split about evenly, in rank order.
std::vector<double> score_aligned(const Communicator& comm, const ExecutionSpace& space,
                                  const strings::Scoring& scoring, strings::StringSet own_a,
                                  strings::StringSet own_b, double& seconds);

/// The limits on a round, for all ranks together.
struct Rounds {
  Index first_rows;
  Index most_rows;                 ///< unless rounds of that size are quick, as where a search skips most pairs
  Index most_matches;              ///< only a single row may give more
  Index rows_before = 0;           ///< that an earlier run has done
  double most_seconds = infinity;  ///< rounds that take longer shrink, but not below `first_rows`
};

/// Collective. Rounds that take about a second at most and little memory, for results written as they come.
Rounds streaming_rounds(const Communicator& comm, const ExecutionSpace& space, Index columns);

/// The same for a job that can be stopped, whose rounds are short however long the strings are.
Rounds short_rounds(Rounds rounds, const Communicator& comm, Index columns, Index rows_before,
                    double step_seconds);

/// Collective. Finds the selected pairs in rounds of rows. After each, all ranks call `take(found, rows_done)`
/// with the matches of the strings that they passed in.
void list_matches(const Communicator& comm, StringGrid& grid, const strings::Selection& selection,
                  const Rounds& rounds,
                  const std::function<void(std::vector<Match> found, Index rows_done)>& take);

}  // namespace distributed

namespace detail {

/// Collective, so that a bad string on one rank is an error on all. `own_b` is null for one list.
template <class A, class B>
strings::Operands own_lists(const Communicator& comm, strings::Metric metric, const A& own_a, const B* own_b,
                            const MatchOptions& options) {
  const std::string where = " on rank " + std::to_string(comm.rank());
  strings::Operands own{strings::StringSet(), {}, {}, options.block, options.block2};
  comm.agree("metric, number of lists and options",
             {static_cast<int>(metric), own_b != nullptr, options.top_k, options.min_score,
              options.prefix_weight, options.block.has_value(), options.block2.has_value(), options.fold,
              options.max_edits, options.distance},
             [&] {
               own.a = string_set(own_a, "a" + where);
               if (own_b != nullptr) own.b = string_set(*own_b, "b" + where);
               own.fold(options.fold);
             });
  return own;
}

template <class A, class B, class Out>
void matrix_over_ranks(const Communicator& comm, const ExecutionSpace& space, strings::Metric metric,
                       const A& own_a, const B* own_b, const Out& out, const StringOptions& options) {
  strings::Operands own =
      own_lists(comm, metric, own_a, own_b,
                {{}, {}, nullptr, options.prefix_weight, {}, {}, options.fold, {}, options.distance});
  own.b = distributed::join(comm, std::move(own.b).value_or(own.a));
  comm.together([&] {
    string_matrix(space, metric, std::move(own), out,
                  {options.workspace, options.prefix_weight, false, options.distance});
  });
}

template <class A, class B>
std::vector<Match> matches_over_ranks(const Communicator& comm, const ExecutionSpace& space,
                                      strings::Metric metric, const A& own_a, const B* own_b,
                                      const MatchOptions& options) {
  distributed::StringGrid grid(comm, space, {metric, options.prefix_weight, options.distance},
                               own_lists(comm, metric, own_a, own_b, options), options.workspace);
  return grid.matches({0, grid.rows()}, {options.top_k, options.min_score, options.max_edits}).value();
}

}  // namespace detail

/// Collective. The lists are the ranks' shares, joined in rank order. Each rank gets, for the strings of
/// `own_a`, what one process would: `out` has a row for each of them and a column for each string of the whole
/// of b, and a Match has indices into the whole lists.
#define METRIKOS_ROW(id, ...)                                                                            \
  template <class A = detail::BracedStrings, class B = detail::BracedStrings, class Out,                 \
            class = detail::IfView<Out>>                                                                 \
  void id(const Communicator& comm, const ExecutionSpace& space, const A& own_a, const B& own_b,         \
          const Out& out, const StringOptions& options = {}) {                                           \
    detail::matrix_over_ranks(comm, space, strings::Metric::id, own_a, &own_b, out, options);            \
  }                                                                                                      \
  template <class A = detail::BracedStrings, class Out, class = detail::IfView<Out>>                     \
  void id(const Communicator& comm, const ExecutionSpace& space, const A& own_a, const Out& out,         \
          const StringOptions& options = {}) {                                                           \
    detail::matrix_over_ranks<A, A>(comm, space, strings::Metric::id, own_a, nullptr, out, options);     \
  }                                                                                                      \
  template <class A = detail::BracedStrings, class B = detail::BracedStrings>                            \
  std::vector<Match> id##_matches(const Communicator& comm, const ExecutionSpace& space, const A& own_a, \
                                  const B& own_b, const MatchOptions& options) {                         \
    return detail::matches_over_ranks(comm, space, strings::Metric::id, own_a, &own_b, options);         \
  }                                                                                                      \
  template <class A = detail::BracedStrings>                                                             \
  std::vector<Match> id##_matches(const Communicator& comm, const ExecutionSpace& space, const A& own_a, \
                                  const MatchOptions& options) {                                         \
    return detail::matches_over_ranks<A, A>(comm, space, strings::Metric::id, own_a, nullptr, options);  \
  }
METRIKOS_STRING_SCORERS(METRIKOS_ROW)
#undef METRIKOS_ROW

}  // namespace metrikos
