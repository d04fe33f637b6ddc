// The kernels on arrays. This keeps nanobind and the GPU compiler apart. Outputs are packed, and complete when
// a call returns. A call with no `workspace` allocates its own.
#pragma once

#include <functional>
#include <memory>

#include "metrikos/distributions/operand.hpp"
#include "metrikos/points/request.hpp"
#include "metrikos/strings/columns.hpp"
#include "metrikos/strings/metric.hpp"

namespace metrikos {
class Workspace;
}

namespace metrikos::python {

using distributions::Operand;

/// Runs `call` with the Workspace that is kept until Kokkos ends, and empties that if the call left it large.
void with_kept_workspace(const std::function<void(Workspace*)>& call);

/// Uninitialised memory on the GPU or the host. Free it as kernels are launched: with the device current.
std::shared_ptr<void> allocate_result(Index bytes, bool on_device);

/// `values` holds doubles: one on the host, or one for each slice along `inputs.axis`.
void distribution(const distributions::Plan& plan, const Operand& p, const Operand& q,
                  const distributions::Inputs& inputs, const AnyArray& values, Workspace* workspace = nullptr);

/// `values` holds a double for each row of a and each of b.
void pairwise(const distributions::Plan& plan, const Operand& a, const Operand& b,
              const distributions::Inputs& inputs, const AnyArray& values, Workspace* workspace = nullptr);

double mutual_information(const distributions::Plan& plan, const Operand& table,
                          Workspace* workspace = nullptr);

/// `out` holds floats or doubles, which sets the precision.
void normalize(const AnyArray& p, const AnyArray& out, Workspace* workspace = nullptr);

struct StringJob {
  strings::Scoring scoring;
  strings::Operands lists;
};

std::shared_ptr<const strings::Columns> string_index(strings::StringSet strings);

/// `out` holds a float or a double for each row.
void string_aligned(const StringJob& job, const AnyArray& out, Workspace* workspace = nullptr);

/// `out` holds floats or doubles.
void string_matrix(StringJob job, const AnyArray& out, Workspace* workspace = nullptr);

std::vector<strings::Match> string_matches(StringJob job, const strings::Selection& selection,
                                           Workspace* workspace = nullptr);

/// The request's arrays may be on the host.
points::Correlation analyse(points::Request request, Workspace* workspace = nullptr);

/// Fills `out` from the host.
void copy_to(const AnyArray& out, const void* from);

/// The elements of a small array, such as bin edges, on the host.
std::vector<double> to_list(const AnyArray& array, Workspace* workspace = nullptr);

// The same on packed host memory.

template <class Real>
void distribution(const distributions::Plan& plan, const Real* p, const Real* q,
                  const distributions::Inputs& inputs, double* values) {
  const Shape slices = inputs.axis ? without_axis(inputs.shape, *inputs.axis) : Shape();
  distribution(plan, packed_array(p, inputs.shape), packed_array(q, inputs.shape), inputs,
               packed_array(values, slices));
}

template <class Real>
void normalize(const Real* p, const distributions::Inputs& inputs, Real* out) {
  normalize(packed_array(p, inputs.shape), packed_array(out, inputs.shape));
}

template <class Real>
void string_matrix(StringJob job, Real* out) {
  const AnyArray scores = packed_array(out, {job.lists.a.size(), job.lists.second().size()});
  string_matrix(std::move(job), scores);
}

/// Sizes are in coordinates; a negative `b_size` means one set.
template <class Real>
points::Counts pair_counts(const points::Plan& plan, const Real* a, Index a_size, const Real* b, Index b_size) {
  points::Request request{plan, {{packed_array(a, {a_size / 3, 3})}}};
  if (b_size >= 0) request.sets.push_back({packed_array(b, {b_size / 3, 3})});
  return analyse(std::move(request)).dd.counts;
}

}  // namespace metrikos::python
