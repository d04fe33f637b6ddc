#include "metrikos/distributed/exchange_plan.hpp"

#include <algorithm>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/strings.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/strings/search/estimates.hpp"

namespace metrikos::distributed {
namespace {

namespace search = strings::search;
using strings::List;
using strings::StringSet;

/// Collective. The same random sample of the whole list on every rank.
List shared_sample(const Communicator& comm, const StringSet& own, Index size, Index count,
                   std::uint64_t seed) {
  const Index first = comm.sum_below(own.size());
  const Random draws(seed);
  StringSet drawn;
  for (Index k = 0; k < count; ++k) {
    if (const Index i = draws.below(k, size) - first; i >= 0 && i < own.size())
      drawn.add_letters(own.text()[i]);
  }
  return {join(comm, std::move(drawn))};
}

/// The cost of the filter if each rank of the grid takes its own parts, for all the ranks together.
double grid_filter_cost(const RankGrid& grid, const search::Bound& bound, const search::ListSamples& samples) {
  constexpr Index sampled_pairs = 2048;
  const search::Indices rows = search::matchable(samples.rows, {0, samples.rows.size()});
  if (rows.empty()) return 0;
  const double width = grid.row.size(), height = grid.column.size();
  const search::PairSample::Costs each =
      search::PairSample(bound, {}, samples.rows, rows, strings::PreparedList(samples.columns), sampled_pairs,
                         samples.column_count / width / static_cast<double>(samples.columns.size()))
          .from(0);
  return samples.row_count * width * (search::filter_row_cost + each.sift + each.verify) +
         samples.column_count * height * search::filter_column_cost;
}

/// Collective. The signatures for each column that make the exchange fastest, or 0 if the grid is faster. The
/// ranks share the estimates.
int choose_signatures(const RankGrid& grid, const strings::Threads& threads, const search::Bound& bound,
                      const search::ListSamples& samples, const search::BagMaker& maker, double& seconds) {
  // A signature is sent twice, and so is a candidate, the second time with its column's letters.
  constexpr double routing = 2.5;
  constexpr std::size_t options = search::signature_counts.size();
  const double width = grid.row.size(), height = grid.column.size();
  std::vector<double> costs(2 * options + 1);  // of each option by exchange, and on the grid; and of the filter
  grid.all.together([&] {
    const Timed timed(seconds);
    for (std::size_t k = grid.all.rank(); k <= options; k += grid.all.size()) {
      if (k == options) {
        costs.back() = grid_filter_cost(grid, bound, samples);
        continue;
      }
      const search::IndexPlan plan = search::estimate_index(threads, bound, {}, samples, maker,
                                                            search::signature_counts.at(k), grid.all.size());
      costs[k] = routing * plan.cost(samples.row_count);
      costs[options + k] = height * plan.build + samples.row_count * (width * plan.lookups + plan.tests);
    }
  });
  grid.all.all_sum(costs);
  const auto best = static_cast<std::size_t>(std::min_element(costs.begin(), costs.end()) - costs.begin());
  return best < options ? search::signature_counts.at(best) : 0;
}

}  // namespace

std::optional<ExchangePlan> plan_exchange(const RankGrid& grid, const ExecutionSpace& space,
                                          const strings::Scoring& scoring, const strings::Operands& own,
                                          const strings::Selection& selection, double& seconds) {
  using strings::Strategy;
  constexpr double fewest_pairs = 1e8;  // below which the grid takes less time than these steps' latencies
  const Communicator& comm = grid.all;
  const search::Bound bound(scoring, strings::criterion_of(scoring, selection));
  const bool is_named = selection.strategy == Strategy::index;
  if (!bound.counts_edits() || bound.criterion().takes_every_pair() || own.a_keys ||
      !(is_named || selection.strategy == Strategy::automatic))
    return std::nullopt;
  const Index rows = comm.all_merge(own.a.size()), columns = comm.all_merge(own.second().size());
  const double pairs = static_cast<double>(rows) * static_cast<double>(columns);
  if (pairs < (is_named ? 1 : fewest_pairs) || greater(rows, columns) >= Index{1} << 32) return std::nullopt;

  // All ranks wait for the estimates, so the samples are smaller than one process takes.
  const Index count = search::ListSamples::size_for(static_cast<double>(columns)) / 4 + 1;
  const search::ListSamples samples = {shared_sample(comm, own.a, rows, count, 3),
                                       shared_sample(comm, own.second(), columns, 2 * count, 4),
                                       static_cast<double>(rows), static_cast<double>(columns)};
  search::BagMaker maker(samples.columns.strings);
  const int signatures =
      is_named ? std::clamp(selection.signatures, 1, search::most_signatures)
               : choose_signatures(grid, strings::threads_of(space), bound, samples, maker, seconds);
  if (signatures == 0) return std::nullopt;
  return ExchangePlan{signatures, std::move(maker)};
}

}  // namespace metrikos::distributed
