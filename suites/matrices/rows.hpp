// A matrix in one of the suite's storage formats, and how a call on it is timed.
#pragma once

#include <deque>

#include "all_cores.hpp"
#include "distributions/digest.hpp"
#include "distributions/settings.hpp"
#include "matrices/workloads.hpp"
#include "metrikos/bench/ceiling.hpp"
#include "metrikos/distributions/pairwise/pairwise.hpp"
#include "variants.hpp"

namespace metrikos::suites::of_matrices {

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
inline void measure_with_peers(Harness& harness, Group group, PeerInputs inputs,
                               const std::vector<double>& wanted,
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

inline double loose_in(Precision precision) {
  return precision == Precision::f32 ? loose<float> : loose<double>;
}

}  // namespace metrikos::suites::of_matrices
