// From a Metric to its scorer.
//
// A scorer is a small value that the pipeline copies into its kernels. Its score is symmetric, lies from 0 to
// 1, and has the same bits by every member that gives a double. The letter 0 equals no letter, itself included.
//
//   textbook(a, b, room)      The definition, which the suite's naive variant times. `room` has
//                             textbook_room(a.length, b.length) bytes.
//   host_pattern(alphabet)    For a CPU: an object with set(String) and score(String), for any lengths.
//   length_bound(shorter, longer)
//                             No strings of these lengths, or of lengths further apart, score higher.
//   score_short<Real>(rows, column, put)
//                             For one thread: calls put(r, score) for each row of a device::Patterns or a
//                             OneRow.
//   search_short(rows, column, floors, put)
//                             The same in double, but it may leave out a row that scores below floors[r].
//   step_long(step, pair, part, floor, put)
//                             For a GPU, when the row is too long for a Patterns. Each part of a
//                             device::LongPair takes long_steps(parts) steps, with a barrier after each. One of
//                             these calls put(score), unless the score is below `floor`.
#pragma once

#include <type_traits>

#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/scorers/all-inl.hpp"

namespace metrikos::strings {

template <class S>
constexpr bool is_jaro = std::is_same_v<std::decay_t<S>, JaroScorer>;

/// Returns `given(scorer)`, for the metric's scorer with its options set.
template <class Visit>
auto with_scorer(const Scoring& scoring, const Visit& given) {
  const auto visit = [&](auto scorer) {
    if constexpr (is_jaro<decltype(scorer)>) scorer.weight = scoring.prefix_weight.value_or(scorer.weight);
    return given(scorer);
  };
#define METRIKOS_ROW(id, ...) \
  case Metric::id: return visit(scorers::id());
  switch (scoring.metric) { METRIKOS_STRING_SCORERS(METRIKOS_ROW) }
#undef METRIKOS_ROW
  __builtin_unreachable();
}

}  // namespace metrikos::strings
