// The definitions, written plainly. They share no code with the tuned kernels.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "metrikos/strings/scorers.hpp"

namespace metrikos::suites {

inline double reference_jaro(const std::u32string& a, const std::u32string& b, double weight) {
  if (a.empty() && b.empty()) return 1;
  const std::size_t window = std::max<std::size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
  std::vector<bool> taken(b.size());
  std::u32string from_a, from_b;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = i > window ? i - window : 0; j < b.size() && j <= i + window; ++j) {
      if (taken[j] || a[i] != b[j]) continue;
      taken[j] = true;
      from_a += a[i];
      break;
    }
  }
  if (from_a.empty()) return 0;
  for (std::size_t j = 0; j < b.size(); ++j) {
    if (taken[j]) from_b += b[j];
  }
  std::size_t out_of_order = 0, prefix = 0;
  for (std::size_t k = 0; k < from_a.size(); ++k) out_of_order += from_a[k] != from_b[k] ? 1 : 0;
  while (prefix < 4 && prefix < std::min(a.size(), b.size()) && a[prefix] == b[prefix]) ++prefix;
  const std::size_t in_order = from_a.size() - out_of_order / 2;
  const auto m = static_cast<double>(from_a.size());
  const double jaro = (m / static_cast<double>(a.size()) + m / static_cast<double>(b.size()) +
                       static_cast<double>(in_order) / m) /
                      3;
  return jaro > 0.7 ? std::min(jaro + static_cast<double>(prefix) * weight * (1 - jaro), 1.0) : jaro;
}

/// Wagner and Fischer's table. A substitution costs 2 under Indel, where it is a deletion and an insertion.
inline std::size_t reference_distance(const std::u32string& a, const std::u32string& b,
                                      strings::Metric metric) {
  const bool indel = metric == strings::Metric::indel;
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> rows(3 * width);
  const auto d = [&](std::size_t i, std::size_t j) -> std::size_t& { return rows[i % 3 * width + j]; };
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      d(i, j) = i + j;
      if (i == 0 || j == 0) continue;
      d(i, j) = std::min({d(i - 1, j) + 1, d(i, j - 1) + 1,
                          d(i - 1, j - 1) + (a[i - 1] == b[j - 1] ? 0
                                             : indel              ? 2
                                                                  : 1)});
      if (metric == strings::Metric::osa && i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        d(i, j) = std::min(d(i, j), d(i - 2, j - 2) + 1);
    }
  }
  return d(a.size(), b.size());
}

inline double reference_edits(const std::u32string& a, const std::u32string& b, strings::Metric metric) {
  const std::size_t most =
      metric == strings::Metric::indel ? a.size() + b.size() : std::max(a.size(), b.size());
  return most == 0 ? 1 : 1 - static_cast<double>(reference_distance(a, b, metric)) / static_cast<double>(most);
}

/// A scorer with no reference here is held to its own textbook form.
inline double reference_score(const strings::Scoring& metric, const std::u32string& a,
                              const std::u32string& b) {
  if (metric == strings::Metric::jaro) return reference_jaro(a, b, 0);
  if (metric == strings::Metric::jaro_winkler) return reference_jaro(a, b, metric.prefix_weight.value_or(0.1));
  if (metric == strings::Metric::levenshtein || metric == strings::Metric::indel ||
      metric == strings::Metric::osa)
    return reference_edits(a, b, metric);
  strings::StringSet both;
  both.add(a);
  both.add(b);
  const strings::String x = both.text()[0], y = both.text()[1];
  return strings::with_scorer(metric, [&](auto scorer) {
    std::vector<std::uint64_t> room(scorer.textbook_room(x.length, y.length) / 8 + 1);
    return scorer.textbook(x, y, room.data());
  });
}

}  // namespace metrikos::suites
