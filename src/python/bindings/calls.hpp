// The kernels on Arrays. This keeps nanobind and the GPU compiler apart. Outputs are packed, and complete when
// a call returns. A call with no `workspace` allocates its own.
#pragma once

#include <functional>
#include <memory>

#include "metrikos/distributions/evaluate.hpp"
#include "metrikos/points/plan.hpp"
#include "metrikos/strings/matches.hpp"
#include "metrikos/strings/metric.hpp"
#include "python/bindings/array.hpp"

namespace metrikos {
class Workspace;
}

namespace metrikos::python {

/// Runs `call` with the Workspace that is kept until Kokkos ends, and empties that if the call left it large.
void with_kept_workspace(const std::function<void(Workspace*)>& call);

/// Uninitialised memory on the GPU or the host. Free it as kernels are launched: with the device current.
std::shared_ptr<void> allocate_result(Index bytes, bool on_device);

/// `values` holds doubles: one on the host, or one for each slice along `inputs.axis`.
void distribution(const distributions::Plan& plan, const Array& p, const Array& q,
                  const distributions::Inputs& inputs, const Array& values, Workspace* workspace = nullptr);

/// `out` holds floats or doubles, which sets the precision.
void normalize(const Array& p, const Array& out, Workspace* workspace = nullptr);

struct StringJob {
  strings::Metric metric;
  strings::StringSet a;
  std::optional<strings::StringSet> b;
};

/// `out` holds floats or doubles.
void string_matrix(StringJob job, const Array& out, Workspace* workspace = nullptr);

std::vector<strings::Match> string_matches(StringJob job, const strings::Selection& selection,
                                           Workspace* workspace = nullptr);

/// The sets hold x, y, z triples. `counts` holds an Index for each bin.
void pair_counts(const points::Plan& plan, const Array& a, const std::optional<Array>& b, const Array& counts,
                 Workspace* workspace = nullptr);

/// The elements of a small array, such as bin edges, on the host.
std::vector<double> to_list(const Array& array, Workspace* workspace = nullptr);

// The same on packed host memory.

template <class Real>
void distribution(const distributions::Plan& plan, const Real* p, const Real* q,
                  const distributions::Inputs& inputs, double* values) {
  const Shape slices = inputs.axis ? without_axis(inputs.shape, *inputs.axis) : Shape();
  distribution(plan, host_array(p, inputs.shape), host_array(q, inputs.shape), inputs,
               host_array(values, slices));
}

template <class Real>
void normalize(const Real* p, const distributions::Inputs& inputs, Real* out) {
  normalize(host_array(p, inputs.shape), host_array(out, inputs.shape));
}

template <class Real>
void string_matrix(StringJob job, Real* out) {
  const Array scores = host_array(out, {job.a.size(), (job.b ? *job.b : job.a).size()});
  string_matrix(std::move(job), scores);
}

/// Sizes are in coordinates; a negative `b_size` means one set.
template <class Real>
points::Counts pair_counts(const points::Plan& plan, const Real* a, Index a_size, const Real* b, Index b_size) {
  plan.check();
  points::Counts counts(plan.edges.size() - 1);
  pair_counts(plan, host_array(a, {a_size}), b_size < 0 ? std::nullopt : std::optional(host_array(b, {b_size})),
              {counts.data(), Element::i64, {static_cast<Index>(counts.size())}, {1}});
  return counts;
}

}  // namespace metrikos::python
