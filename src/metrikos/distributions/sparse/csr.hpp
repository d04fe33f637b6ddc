// A sparse matrix as the kernels need it: CSR with sorted indices. For slices down its columns, that of its
// transpose. So a "line" here is a row or a column of the caller's matrix.
#pragma once

#include "metrikos/core/caller.hpp"
#include "metrikos/distributions/compute.hpp"
#include "metrikos/distributions/sparse/lines.hpp"

namespace metrikos::distributions {

/// In the kernels' memory.
struct CsrMatrix {
  Index count, width, stored;  ///< `stored` is starts[count]; starts[0] is 0
  const Index* starts;
  const void* indices;
  bool wide_indices;  ///< they have 64 bits, and otherwise 32
  Source values;

  METRIKOS_FN Index index(Index k) const {
    return wide_indices ? static_cast<const Index*>(indices)[k] : static_cast<const std::int32_t*>(indices)[k];
  }

  METRIKOS_FN Line line(Index k) const {
    return {starts[k + 1] - starts[k], values.from(starts[k]), indices, wide_indices, starts[k]};
  }
};

/// The matrix by rows, or by columns. It is read in place if it is already so; otherwise the host sorts a copy,
/// which is kept in the workspace under `label`. Throws InputError, with `name`, if its arrays do not fit
/// together.
CsrMatrix as_csr(const Backend& backend, const SparseMatrix& matrix, bool by_rows, const std::string& name,
                 const std::string& label);

/// Throws InputError if the plan takes the stored values for logarithms.
inline void require_weights(const Plan& plan) {
  if (plan.logs) throw InputError("a sparse matrix cannot hold logarithms, since what it leaves out is 0");
}

struct HostCsr {
  std::vector<Index> starts, indices;
  std::vector<double> values;

  /// Calls `body(line, k)` for each stored value, unless the caller asks to stop.
  template <class Body>
  void for_each(const Body& body) const {
    const CallLimits limits = call_limits();
    for (Index line = 0; line + 1 < static_cast<Index>(starts.size()); ++line) {
      for (Index k = starts[line]; k < starts[line + 1]; ++k) {
        limits.throw_if_stopped();
        body(line, k);
      }
    }
  }
};

HostCsr on_host(const Backend& backend, const CsrMatrix& lines);

/// Throws the InputError for the first value that the plan does not accept, if there is one.
void reject_bad_value(const HostCsr& lines, bool by_rows, const Plan& plan, const Inputs& inputs, int input);

/// A dense copy in row-major order, which is kept in the workspace under `label`.
const double* densified(const Backend& backend, const CsrMatrix& rows, const std::string& label);

/// Input number `input` as it is or, if it is sparse, a dense copy in row-major order.
AnyArray as_dense(const Backend& backend, const Operand& operand, const Inputs& inputs, int input);

}  // namespace metrikos::distributions
