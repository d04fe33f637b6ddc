// The definitions, written plainly. They share no code with the tuned kernels.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "metrikos/strings/scorers.hpp"

namespace metrikos::suites {

inline double reference_jaro(const std::u32string& a, const std::u32string& b, bool winkler) {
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
  while (winkler && prefix < 4 && prefix < std::min(a.size(), b.size()) && a[prefix] == b[prefix]) ++prefix;
  const std::size_t in_order = from_a.size() - out_of_order / 2;
  const auto m = static_cast<double>(from_a.size());
  const double jaro = (m / static_cast<double>(a.size()) + m / static_cast<double>(b.size()) +
                       static_cast<double>(in_order) / m) /
                      3;
  return jaro > 0.7 ? jaro + static_cast<double>(prefix) * 0.1 * (1 - jaro) : jaro;
}

/// A scorer with no reference here is held to its own textbook form.
inline double reference_score(strings::Metric metric, const std::u32string& a, const std::u32string& b) {
  if (metric == strings::Metric::jaro) return reference_jaro(a, b, false);
  if (metric == strings::Metric::jaro_winkler) return reference_jaro(a, b, true);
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
