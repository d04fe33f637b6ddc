// Every pair of strings, scored by the ranks together. Each rank holds the whole lists and takes some of the
// rows.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/strings.hpp"

namespace metrikos {
namespace distributed {

/// Collective. Scores the matrix in rounds. A round's rows are dealt to the ranks in order and by cost, at most
/// `most_rows` to each. In each round a rank scores its rows into `room(own)`, and then all call
/// `take(own, rows_done)`, which may communicate. The time spent scoring is added to `seconds`.
template <class Real>
void score_matrix(const Communicator& comm, strings::Scorer& scorer, Index most_rows,
                  const std::function<View<Real>(Range own)>& room,
                  const std::function<void(Range own, Index rows_done)>& take, double& seconds);

/// The limits on one rank's part of a round, the same on every rank. With the defaults there is one round.
struct Rounds {
  static constexpr Index unlimited = std::numeric_limits<Index>::max();
  Index first_rows = unlimited, most_rows = unlimited;
  Index most_matches = unlimited;  ///< only a single row may give more
};

/// Collective. Rounds that take about a second at most and little memory, for results written as they come.
Rounds streaming_rounds(const Communicator& comm, const ExecutionSpace& space, Index columns);

/// Collective. The same as score_matrix() for the selected pairs.
void list_matches(const Communicator& comm, strings::Scorer& scorer, const strings::Selection& selection,
                  const Rounds& rounds,
                  const std::function<void(std::vector<Match> found, Range own, Index rows_done)>& take,
                  double& seconds);

/// Lists of which each rank brings a share, joined in rank order and prepared on every rank.
class JoinedLists {
 public:
  /// Collective. Without `own_b`, the one list is compared with itself.
  JoinedLists(const Communicator& comm, const ExecutionSpace& space, strings::Metric metric,
              const strings::StringSet& own_a, const std::optional<strings::StringSet>& own_b,
              Workspace* workspace);

  strings::Scorer& scorer() { return *scorer_; }
  /// The rows that this rank brought.
  Range own_rows() const { return brought_[comm_.rank()]; }

  /// Collective. The matches of this rank's rows. The work is dealt by cost, whoever brought the rows.
  std::vector<Match> own_matches(const strings::Selection& selection);

 private:
  const Communicator& comm_;
  std::vector<Range> brought_;
  std::optional<strings::Scorer> scorer_;
};

}  // namespace distributed

namespace detail {

/// Collective, so that a bad string on one rank is an error on all. `own_b` is null for one list.
template <class A, class B>
distributed::JoinedLists join_lists(const Communicator& comm, const ExecutionSpace& space,
                                    strings::Metric metric, const A& own_a, const B* own_b,
                                    const MatchOptions& options) {
  const std::string where = " on rank " + std::to_string(comm.rank());
  strings::StringSet a;
  std::optional<strings::StringSet> b;
  comm.agree("metric, number of lists, top_k and min_score",
             {static_cast<int>(metric), own_b != nullptr, options.top_k, options.min_score}, [&] {
               a = string_set(own_a, "a" + where);
               if (own_b != nullptr) b = string_set(*own_b, "b" + where);
             });
  return {comm, space, metric, a, b, options.workspace};
}

template <class A, class B, class Out>
void matrix_over_ranks(const Communicator& comm, const ExecutionSpace& space, strings::Metric metric,
                       const A& own_a, const B* own_b, const Out& out, const StringOptions& options) {
  WorkspaceScope workspace(options.workspace);
  distributed::JoinedLists lists = join_lists(comm, space, metric, own_a, own_b, {{}, {}, &*workspace});
  comm.together([&] { fill_scores(space, *workspace, lists.scorer(), lists.own_rows(), out); });
}

template <class A, class B>
std::vector<Match> matches_over_ranks(const Communicator& comm, const ExecutionSpace& space,
                                      strings::Metric metric, const A& own_a, const B* own_b,
                                      const MatchOptions& options) {
  const strings::Selection selection = {options.top_k, options.min_score};
  return join_lists(comm, space, metric, own_a, own_b, options).own_matches(selection);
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
