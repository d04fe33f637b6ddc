#include "metrikos/strings/metric.hpp"

#include <fmt/format.h>

#include "metrikos/core/error.hpp"
#include "metrikos/strings/criterion.hpp"
#include "metrikos/strings/scorers.hpp"

namespace metrikos::strings {

bool Scoring::counts_edits() const {
  return with_scorer(*this, [](auto scorer) { return std::is_same_v<decltype(scorer), EditScorer>; });
}

Criterion criterion_of(const Scoring& scoring, const Selection& selection) {
  const Index max_edits =
      lesser<Index>(selection.max_edits.value_or(Criterion::any_edits), Criterion::any_edits);
  Criterion criterion{selection.min_score.value_or(0), static_cast<int>(max_edits), scoring.distance};
  with_scorer(scoring, [&](auto scorer) {
    if constexpr (std::is_same_v<decltype(scorer), EditScorer>) criterion.kind = scorer.kind;
  });
  return criterion;
}

void Scoring::check() const {
  if (distance && !counts_edits()) throw InputError("only Levenshtein, Indel and OSA have a distance");
  if (prefix_weight && metric != Metric::jaro_winkler)
    throw InputError("only Jaro-Winkler has a prefix weight");
  if (prefix_weight && !(*prefix_weight >= 0 && *prefix_weight <= 1))
    throw InputError(fmt::format("the prefix weight must be from 0 to 1, not {}", *prefix_weight));
}

const MetricInfo& find_metric(const std::string& name) {
  std::string names;
  for (const MetricInfo& metric : metrics) {
    if (name == metric.name) return metric;
    names += (names.empty() ? "" : ", ") + std::string(metric.name);
  }
  throw InputError("there is no string metric '" + name + "'; choose from " + names);
}

}  // namespace metrikos::strings
