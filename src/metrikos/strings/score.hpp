// One pair's score and its parts, by Metric. These work in a kernel too.
#pragma once

#include "metrikos/strings/scorers.hpp"

namespace metrikos::strings {

/// The length of the common prefix that earns a bonus. Only Jaro-Winkler gives one.
METRIKOS_FN int prefix_of(Metric metric, String a, String b) {
  return with_scorer_in_kernel(metric, [&](auto scorer) {
    if constexpr (is_jaro<decltype(scorer)>) return common_prefix(a, b, scorer.most_prefix);
    return 0;
  });
}

/// To score `floor` with m of Jaro's matches, m/a_length + m/b_length must reach this. It is 0 for a scorer
/// that is not built on those matches.
METRIKOS_FN float coverage_needed(Metric metric, double floor) {
  return with_scorer_in_kernel(metric, [&](auto scorer) {
    if constexpr (is_jaro<decltype(scorer)>) return coverage_for(floor, scorer.most_prefix);
    return 0.0F;
  });
}

/// `flags` has the scorer's textbook_room(): for Jaro and Jaro-Winkler, a byte for each letter of both strings.
METRIKOS_FN double textbook_score(Metric metric, String a, String b, bool* flags) {
  return with_scorer_in_kernel(metric, [&](auto scorer) { return scorer.textbook(a, b, flags); });
}

}  // namespace metrikos::strings
