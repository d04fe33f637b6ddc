// The pairs of one list that are within a few edits of each other.
#pragma once

#include "metrikos/distributed/string_grid.hpp"
#include "strings/lists.hpp"
#include "strings/verify.hpp"
#include "variants.hpp"

namespace metrikos::suites {

/// Collective. Rank 0 gets the matches i < j of every row whose index is a multiple of `stride`, by the
/// definition. To be quick it skips a pair if one string has more than `max_edits` letters that the other
/// lacks.
inline std::vector<double> reference_join(strings::Metric metric, const std::vector<std::u32string>& list,
                                          Index max_edits, Index stride) {
  using strings::Match;
  const auto size = static_cast<Index>(list.size());
  std::vector<std::uint64_t> letters(size);
  for (Index i = 0; i < size; ++i) {
    for (const char32_t letter : list[i]) letters[i] |= std::uint64_t{1} << letter % 64;
  }
  const Range own = world().share(ceil_div(size, stride));
  std::vector<std::vector<Match>> rows(own.size());
  on_all_cores(own.size(), [&](Index k) {
    const Index i = (own.begin + k) * stride;
    for (Index j = i + 1; j < size; ++j) {
      if (strings::count_bits(letters[i] & ~letters[j]) > max_edits ||
          strings::count_bits(letters[j] & ~letters[i]) > max_edits)
        continue;
      const auto edits = static_cast<Index>(reference_distance(list[i], list[j], metric));
      if (edits <= max_edits) rows[k].push_back({i, j, static_cast<double>(edits)});
    }
    std::stable_sort(rows[k].begin(), rows[k].end(),
                     [](const Match& a, const Match& b) { return a.score < b.score; });
  });
  std::vector<Match> wanted;
  for (const std::vector<Match>& row : rows) wanted.insert(wanted.end(), row.begin(), row.end());
  return as_values(world().gather(wanted));
}

/// Joins the first list with itself.
inline void measure_join(bench::Harness& harness, const StringLists& lists, const strings::MetricInfo& metric,
                         Index max_edits) {
  using namespace bench;
  constexpr Index verified_rows = 512;  // few rows have a match
  const Index size = lists.size(0), stride = ceil_div(size, verified_rows);
  Group group = lists.describe(metric, fmt::format(", within {} edit{}", max_edits, max_edits == 1 ? "" : "s"),
                               Precision::f64);
  group.items = static_cast<double>(size) * static_cast<double>(size - 1) / 2;
  group.reference = reference_join(metric.id, lists.decoded[0], max_edits, stride);
  const auto search = [&](Phases& phases) {
    strings::Operands own{lists.set_of(0, world().share(size))};
    const Stopwatch watch;
    distributed::StringGrid grid(world(), ExecutionSpace(), {metric.id, {}, true}, std::move(own));
    std::vector<strings::Match> found = grid.matches({0, size}, {{}, {}, max_edits}).value();
    if (world().size() > 1) phases.communication += watch.seconds() - grid.compute_seconds();
    return found;
  };
  add_tuned(harness, group,
            returning_case("tuned", tuned_name(), 0, search, [&](const std::vector<strings::Match>& found) {
              return verified_matches(world(), found, stride);
            }));
  const PeerInputs inputs{
      {},
      {&lists.utf8[0]},
      {{"stride", {static_cast<double>(stride)}}, {"max_edits", {static_cast<double>(max_edits)}}}};
  harness.add_peer(group, {"python", python_name, 0}, inputs);
  if (metric.id == strings::Metric::levenshtein) harness.add_peer(group, {"symscan", "symscan", 0}, inputs);
  harness.measure(group);
}

}  // namespace metrikos::suites
