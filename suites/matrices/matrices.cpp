// Matrices in common storage formats: their rows, all pairs of their rows, and their mutual information.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <numeric>

#include "all_cores.hpp"
#include "distributions/digest.hpp"
#include "distributions/settings.hpp"
#include "matrices/workloads.hpp"
#include "metrikos/bench/ceiling.hpp"
#include "metrikos/distributions/information.hpp"
#include "metrikos/distributions/pairwise/pairwise.hpp"
#include "variants.hpp"

namespace metrikos::suites::of_matrices {
namespace {

using namespace bench;
using namespace distributions;

/// Some rows of p or of q: as doubles for the reference, and as stored for the kernels and the peers.
class Rows {
 public:
  Rows(const Workload& workload, const Harness& harness, int input, Range rows, Precision precision)
      : shape_{rows.size(), workload.length} {
    world().together(
        [&] { require_memory(48.0 * static_cast<double>(element_count(shape_)), "this size of matrices"); });
    const Random random(harness.seed());
    weights_.resize(element_count(shape_));
    on_all_cores(element_count(shape_), [&](Index i) {
      const std::pair<double, double> both = workload.element(random, rows.begin * workload.length + i);
      const double own = input == 0 ? both.first : both.second;
      weights_[i] = precision == Precision::f32 ? static_cast<float>(own) : own;
    });
    store(workload.storage, precision);
    if (workload.logs)
      on_all_cores(element_count(shape_), [&](Index i) { weights_[i] = std::exp(weights_[i]); });
  }

  const double* row(Index i) const { return weights_.data() + i * shape_[1]; }
  const Operand& operand() const { return operand_; }

  /// What a dense matrix is stored as.
  Words words() const {
    return Words(static_cast<const std::uint32_t*>(std::get<AnyArray>(operand_).data),
                 stored_[0].bytes / sizeof(std::uint32_t));
  }

  /// Adds the stored arrays to a workload.
  void describe(Group& group, PeerInputs& inputs) const {
    for (const PeerInputs::Array& array : stored_) {
      inputs.arrays.push_back(array);
      group.bytes += static_cast<double>(array.bytes);
    }
  }

 private:
  template <class T, class Convert>
  AnyArray keep(const std::vector<double>& values, const Shape& shape, const char* dtype,
                const Convert& convert) {
    std::vector<T> own(values.size());
    std::transform(values.begin(), values.end(), own.begin(), convert);
    const std::string& bytes =
        host_.emplace_back(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T));
    stored_.push_back({bytes.data(), dtype, bytes.size(), shape});
    return packed_array(resident_.upload(ExecutionSpace(), std::to_string(stored_.size()), own).data(), shape);
  }

  AnyArray keep_integers(const std::vector<double>& values, const Shape& shape) {
    return keep<std::int32_t>(values, shape, "int32", [](double x) { return static_cast<std::int32_t>(x); });
  }

  AnyArray keep_reals(const std::vector<double>& values, const Shape& shape, Precision precision) {
    if (precision == Precision::f64) return keep<double>(values, shape, "float64", [](double x) { return x; });
    return keep<float>(values, shape, "float32", [](double x) { return static_cast<float>(x); });
  }

  void store(Storage storage, Precision precision) {
    std::vector<double> starts = {0}, indices, values;
    for (Index k = 0; k < element_count(shape_) && storage == Storage::columns; ++k)
      values.push_back(row(k % shape_[0])[k / shape_[0]]);
    for (Index i = 0; i < shape_[0] && storage == Storage::sparse; ++i) {
      for (Index k = 0; k < shape_[1]; ++k) {
        if (row(i)[k] == 0) continue;
        indices.push_back(static_cast<double>(k));
        values.push_back(row(i)[k]);
      }
      starts.push_back(static_cast<double>(values.size()));
    }
    const Shape list = {static_cast<Index>(values.size())};
    switch (storage) {
      case Storage::rows: operand_ = keep_reals(weights_, shape_, precision); break;
      case Storage::columns:
        operand_ = transposed(keep_reals(values, {shape_[1], shape_[0]}, precision));
        break;
      case Storage::f16: operand_ = keep<Float16>(weights_, shape_, "float16", as_half); break;
      case Storage::bf16: operand_ = keep<BFloat16>(weights_, shape_, "uint16", elements::as_bfloat); break;
      case Storage::i32: operand_ = keep_integers(weights_, shape_); break;
      case Storage::sparse:
        operand_ = SparseMatrix{shape_, true, keep_integers(starts, {shape_[0] + 1}),
                                keep_integers(indices, list), keep_reals(values, list, precision)};
    }
  }

  Shape shape_;
  std::vector<double> weights_;
  std::deque<std::string> host_;
  std::vector<PeerInputs::Array> stored_;
  Workspace resident_;
  Operand operand_;
};

/// Verifies and times `call`, which fills this rank's values, beside the peers.
void measure_with_peers(Harness& harness, Group group, PeerInputs inputs, const std::vector<double>& wanted,
                        const std::function<void(const View<double>&)>& call,
                        std::initializer_list<Peer> peers) {
  const auto count = static_cast<Index>(wanted.size());
  const Staged<double> values("values", count);
  const double strict = group.precision == Precision::f32 ? contract<float> : contract<double>;
  group.bytes = world().all_merge(group.bytes);
  group.reference = digest(wanted.data(), count);
  group.smallest = 1e-4;
  group.cases.insert(group.cases.begin(),
                     digest_case("tuned", tuned_name(), strict, values, [&] { call(values.device()); }));
  inputs.parameters["alpha"] = {harness.number("alpha")};
  harness.add_peer(group, {"python", python_name, strict}, inputs);
  for (const Peer& peer : peers) harness.add_peer(group, peer, inputs);
  harness.measure(group);
}

double loose_in(Precision precision) { return precision == Precision::f32 ? loose<float> : loose<double>; }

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

/// The number of rows whose pairs have 16 * `size` terms in all.
Index paired_rows(const Workload& workload, Index size) {
  return greater<Index>(
      2, std::lround(std::sqrt(16.0 * static_cast<double>(size) / static_cast<double>(workload.length))));
}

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

/// Each rank takes a share of the rows of p, and all of q.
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

/// About `size` values of pairwise KL, beside NumPy's matrix product. The ranks share the rows of p.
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
