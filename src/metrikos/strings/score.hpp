// The Jaro and Jaro-Winkler scores, and the textbook way to them.
#pragma once

#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

constexpr int longest_prefix = 4;
constexpr double prefix_weight = 0.1, boost_above = 0.7;

/// Letters match when they are equal and at most this far apart.
METRIKOS_FN int window_of(int a_length, int b_length) {
  return greater(greater(a_length, b_length) / 2 - 1, 0);
}

/// `transpositions` is already halved. The operations and their order are RapidFuzz's, so that a score of seven
/// tenths rounds to the same side.
METRIKOS_FN double score_of(int matches, int transpositions, int prefix, int a_length, int b_length) {
  if (matches == 0) return a_length + b_length == 0 ? 1 : 0;
  const double m = matches, jaro = (m / a_length + m / b_length + (m - transpositions) / m) / 3;
#ifdef __CUDA_ARCH__
  const double boost = __dmul_rn(prefix * prefix_weight, 1 - jaro);  // nvcc would fuse it with the sum
#else
  const double boost = prefix * prefix_weight * (1 - jaro);
#endif
  return jaro > boost_above ? jaro + boost : jaro;
}

METRIKOS_FN int prefix_of(Metric metric, String a, String b) {
  const int most = metric == Metric::jaro ? 0 : lesser(lesser(a.length, b.length), int{longest_prefix});
  int prefix = 0;
  while (prefix < most && a.letters[prefix] == b.letters[prefix]) ++prefix;
  return prefix;
}

/// To score `floor`, m/a_length + m/b_length must reach this. The margin covers rounding in f32.
METRIKOS_FN float coverage_needed(Metric metric, double floor) {
  constexpr double boost = longest_prefix * prefix_weight;
  const double jaro =
      metric == Metric::jaro ? floor : greater((floor - boost) / (1 - boost), lesser(floor, 0.7));
  return static_cast<float>(3 * jaro - 1 - 1e-5);
}

/// `flags` has room for a byte for each letter of both strings.
METRIKOS_FN double textbook_score(Metric metric, String a, String b, bool* flags) {
  bool *const a_matched = flags, *const b_matched = flags + a.length;
  for (int i = 0; i < a.length + b.length; ++i) flags[i] = false;
  const int window = window_of(a.length, b.length);
  int matches = 0, out_of_order = 0;
  for (int i = 0; i < a.length; ++i) {
    for (int j = greater(0, i - window); j < lesser(b.length, i + window + 1); ++j) {
      if (b_matched[j] || a.letters[i] != b.letters[j] || a.letters[i] == 0) continue;
      a_matched[i] = b_matched[j] = true;
      ++matches;
      break;
    }
  }
  for (int i = 0, j = 0; i < a.length; ++i) {
    if (!a_matched[i]) continue;
    while (!b_matched[j]) ++j;
    out_of_order += a.letters[i] != b.letters[j++] ? 1 : 0;
  }
  return score_of(matches, out_of_order / 2, prefix_of(metric, a, b), a.length, b.length);
}

}  // namespace metrikos::strings
