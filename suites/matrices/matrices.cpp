// Matrices in common storage formats: their rows, all pairs of their rows, and their mutual information.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "matrices/pairs.hpp"
#include "matrices/rows.hpp"
#include "metrikos/distributions/information.hpp"

namespace metrikos::suites::of_matrices {
namespace {

/// Each rank takes a share of the rows.
void measure_rows(Harness& harness, const Workload& workload, Index size, Precision precision) {
  const Index rows = greater<Index>(size / workload.length, 1);
  const Range own = world().share(rows);
  const Rows p(workload, harness, 0, own, precision), q(workload, harness, 1, own, precision);
  if (workload.storage == Storage::f16 || workload.storage == Storage::bf16) precision = Precision::f32;
  Workspace workspace;
  for (ChosenMetric metric : chosen_metrics(harness)) {
    const Rows& second = metric.info.inputs == 2 ? q : p;
    Group group{metric.info.name, metric.info.title,
                fmt::format("{}x{} {}", rows, workload.length, workload.name), precision,
                rows * workload.length};
    group.items = static_cast<double>(group.n);
    PeerInputs inputs{{}, {}, {{workload.name, {static_cast<double>(workload.length)}}}};
    p.describe(group, inputs);
    if (metric.info.inputs == 2) q.describe(group, inputs);
    if (workload.storage != Storage::sparse)
      add_read_ceiling(group, p.words(), metric.info.inputs == 2 ? q.words() : Words());
    std::vector<double> wanted(own.size());
    on_all_cores(own.size(),
                 [&](Index i) { wanted[i] = metric.reference(p.row(i), second.row(i), workload.length); });
    metric.plan.logs = workload.logs;
    const Inputs part{{own.size(), workload.length}, {"p", "q"}, {}, 1};
    const auto call = [&](const View<double>& values) {
      compute_along({ExecutionSpace(), workspace}, metric.plan, p.operand(), second.operand(), part, values);
    };
    if (group.metric == "entropy" || group.metric == "kl") {
      measure_with_peers(harness, group, inputs, wanted, call,
                         {{"scipy", "SciPy", loose_in(precision), Role::baseline}});
    } else {
      measure_with_peers(harness, group, inputs, wanted, call, {});
    }
  }
}

/// One table is not shared among ranks here: rank 0 has it.
void measure_information(Harness& harness, Index size, Precision precision) {
  const Workload workload{"table", 2000, Storage::rows, false, elements::counts};
  const Index rows = greater<Index>(size / workload.length, 2), own = world().is_root() ? rows : 0;
  const Rows table(workload, harness, 0, {0, own}, precision);
  Group group{"mutual-information", "Mutual information", fmt::format("{}x{} table", rows, workload.length),
              precision, rows * workload.length};
  group.items = static_cast<double>(group.n);
  PeerInputs inputs{{}, {}, {{workload.name, {1}}}};
  table.describe(group, inputs);
  std::vector<double> sums[2] = {std::vector<double>(own), std::vector<double>(workload.length)}, product,
                      wanted;
  for (Index k = 0; k < own * workload.length; ++k) {
    sums[0][k / workload.length] += table.row(0)[k];
    sums[1][k % workload.length] += table.row(0)[k];
  }
  for (Index k = 0; k < own * workload.length; ++k)
    product.push_back(sums[0][k / workload.length] * sums[1][k % workload.length]);
  if (own > 0)
    wanted.push_back(Reference{Metric::kl}(table.row(0), product.data(), group.n, 1, on_all_cores,
                                           [](long double sum) { return sum; }));
  Workspace workspace;
  const auto call = [&](const View<double>& values) {
    if (own == 0) return;
    const double value = mutual_information({ExecutionSpace(), workspace}, information_plan({}),
                                            table.operand(), {{rows, workload.length}});
    Kokkos::deep_copy(values, value);
  };
  measure_with_peers(harness, group, inputs, wanted, call,
                     {{"scipy", "SciPy", loose_in(precision), Role::baseline}});
}

Needs needs_of(const std::string& data, Index size) {
  const auto elements = static_cast<double>(size);
  if (data == "table") return {0, 0, 32 * elements};
  const auto of_pairs = [](const Workload& workload, Index count) -> Needs {
    const auto rows = static_cast<double>(count), weights = rows * static_cast<double>(workload.length);
    return {24 * rows * rows, 64 * weights, 16 * rows * rows, 8 * rows * rows + 32 * weights};
  };
  if (data == product_workload.name) return of_pairs(product_workload, product_rows(size));
  std::vector<std::string> names = {"table", product_workload.name};
  for (const Workload& workload : paired_workloads) {
    if (data == workload.name) return of_pairs(workload, paired_rows(workload, size));
    names.emplace_back(workload.name);
  }
  for (const Workload& workload : workloads) {
    if (data == workload.name)
      return {56 * elements, 0, 16 * elements / static_cast<double>(workload.length), 17 * elements};
    names.emplace_back(workload.name);
  }
  throw InputError(fmt::format("matrices.data takes {}, not '{}'", fmt::join(names, ", "), data));
}

Needs check(const Settings& settings) {
  chosen_metrics(settings);
  chosen_metrics(settings, "pairwise");
  settings.precisions();
  Needs needs;
  for (const Index size : settings.counts("sizes")) {
    for (const std::string& data : settings.texts("data")) needs.then(needs_of(data, size));
  }
  return needs;
}

void run(Harness& harness) {
  const std::vector<Precision> precisions = harness.precisions();
  for (const Precision precision : precisions) {
    for (const Index size : harness.counts("sizes")) {
      for (const std::string& name : harness.texts("data")) {
        for (const Workload& workload : paired_workloads) {
          if (name == workload.name) measure_pairs(harness, workload, size, precision);
        }
        if (name == product_workload.name && precision == precisions[0]) {
          for (const Precision each : {Precision::f64, Precision::f32}) measure_product(harness, size, each);
        }
        if (name == "table") measure_information(harness, size, precision);
        for (const Workload& workload : workloads) {
          const bool has_own_type = workload.storage == Storage::f16 || workload.storage == Storage::bf16 ||
                                    workload.storage == Storage::i32;
          if (name == workload.name && (!has_own_type || precision == precisions[0]))
            measure_rows(harness, workload, size, has_own_type ? Precision::f64 : precision);
        }
      }
    }
  }
}

const Registration registration(
    {"matrices",
     "the same metrics on rows as people have them, on pairs of rows, and of a table",
     {"tuned", "python", "scipy", "numpy", "numkong", "ceiling"},
     R"(metrics = ["entropy", "kl"]
pairwise = ["js"]    # the metrics between pairs of rows
sizes = [4_000_000]  # elements of a matrix; for pairs of rows, 16 times as many terms
data = ["uniform", "similar", "confident", "one-hot", "long", "fortran", "f16", "integers", "logits", "sparse",
        "pairwise", "product", "table"]  # also bf16-logits, and long-pairwise, whose rows have 50,000 elements
# product is pairwise KL of rows of 500, in f64 and f32, with as many values as the size
precisions = ["f64"]
alpha = 0.3
)",
     run,
     "SciPy",
     "",
     false,
     check});

}  // namespace
}  // namespace metrikos::suites::of_matrices
