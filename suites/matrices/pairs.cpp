#include "matrices/pairs.hpp"

#include <fmt/format.h>

#include <numeric>

#include "matrices/rows.hpp"

namespace metrikos::suites::of_matrices {
namespace {

/// `p` has the rows `own` of a matrix with the shape of q.
void measure_pairs_of(Harness& harness, Group group, const Plan& plan, const Rows& p, Range own, const Rows& q,
                      const std::vector<double>& wanted, std::initializer_list<Peer> peers) {
  group.items = static_cast<double>(group.n);
  PeerInputs inputs{{}, {}, {{"pairwise", {1}}}};
  p.describe(group, inputs);
  q.describe(group, inputs);
  group.bytes = 0;
  Workspace workspace;
  const auto call = [&](const View<double>& values) {
    Pairwise({ExecutionSpace(), workspace}, plan, {shape_of_operand(q.operand())}, q.operand())
        .rows(p.operand(), own.begin, values);
  };
  measure_with_peers(harness, group, inputs, wanted, call, peers);
}

/// KL of every pair of rows, with each logarithm taken once. The pairs of the definition would take minutes.
std::vector<double> product_reference(const Rows& p, Index own, const Rows& q, Index rows, Index length) {
  std::vector<double> logs(rows * length), wanted(own * rows);
  const auto total_of = [&](const double* row) { return std::accumulate(row, row + length, 0.0L); };
  on_all_cores(rows, [&](Index j) {
    const long double total = total_of(q.row(j));
    for (Index k = 0; k < length; ++k)
      logs[j * length + k] = static_cast<double>(std::log(q.row(j)[k] / total));
  });
  on_all_cores(own, [&](Index i) {
    const double* const weights = p.row(i);
    const long double total = total_of(weights);
    long double alone = 0;
    for (Index k = 0; k < length; ++k) alone += weights[k] * std::log(weights[k] / total);
    for (Index j = 0; j < rows; ++j) {
      const long double cross = std::inner_product(weights, weights + length, &logs[j * length], 0.0L);
      wanted[i * rows + j] = static_cast<double>((alone - cross) / total);
    }
  });
  return wanted;
}

}  // namespace

Index paired_rows(const Workload& workload, Index size) {
  return greater<Index>(
      2, std::lround(std::sqrt(16.0 * static_cast<double>(size) / static_cast<double>(workload.length))));
}

void measure_pairs(Harness& harness, const Workload& workload, Index size, Precision precision) {
  const Index rows = paired_rows(workload, size);
  const std::string kind = &workload == paired_workloads ? "rows" : fmt::format("rows of {}", workload.length);
  const Range own = world().share(rows);
  const Rows p(workload, harness, 0, own, precision), q(workload, harness, 1, {0, rows}, precision);
  for (const ChosenMetric& metric : chosen_metrics(harness, "pairwise")) {
    const Group group{metric.info.name, metric.info.title, fmt::format("{0}x{0} pairs of {1}", rows, kind),
                      precision, rows * rows * workload.length};
    std::vector<double> wanted(own.size() * rows);
    on_all_cores(own.size() * rows, [&](Index k) {
      wanted[k] = metric.reference(p.row(k / rows), q.row(k % rows), workload.length);
    });
    if (group.metric == "js") {
      measure_pairs_of(harness, group, metric.plan, p, own, q, wanted,
                       {{"scipy", "SciPy", loose_in(precision), Role::baseline}, {"numkong", "NumKong", 0.1}});
    } else {
      measure_pairs_of(harness, group, metric.plan, p, own, q, wanted, {});
    }
  }
}

Index product_rows(Index size) { return greater<Index>(2, std::lround(std::sqrt(static_cast<double>(size)))); }

void measure_product(Harness& harness, Index size, Precision precision) {
  const Index rows = product_rows(size), length = product_workload.length;
  const Range own = world().share(rows);
  const Rows p(product_workload, harness, 0, own, precision),
      q(product_workload, harness, 1, {0, rows}, precision);
  const MetricInfo& kl = find_metric("kl");
  measure_pairs_of(harness,
                   {kl.name, kl.title, fmt::format("{0}x{0} pairs of rows of {1}", rows, length), precision,
                    rows * rows * length},
                   make_plan({kl.id}), p, own, q, product_reference(p, own.size(), q, rows, length),
                   {{"numpy", "NumPy's matrix product", loose_in(precision)}});
}

}  // namespace metrikos::suites::of_matrices
