// A sparse matrix as the kernels need it: along the wanted dimension, with rising indices in each line.
#pragma once

#include "metrikos/core/caller.hpp"
#include "metrikos/distributions/sparse.hpp"

namespace metrikos::distributions {

/// In the kernels' memory.
struct Lines {
  Index count, width, stored;  ///< `stored` is starts[count]; starts[0] is 0
  const Index* starts;
  const void* indices;
  bool wide_indices;  ///< they have 64 bits, and otherwise 32
  Source values;

  METRIKOS_FN Index index(Index k) const {
    return wide_indices ? static_cast<const Index*>(indices)[k] : static_cast<const std::int32_t*>(indices)[k];
  }
};

/// The matrix by rows, or by columns. It is read in place if it is already so; otherwise the host sorts a copy,
/// which is kept in the workspace under `label`. Throws InputError, with `name`, if its arrays do not fit
/// together.
Lines lines_of(const ExecutionSpace& space, Workspace& workspace, const SparseMatrix& matrix, bool by_rows,
               const std::string& name, const std::string& label);

struct HostLines {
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

HostLines on_host(const ExecutionSpace& space, Workspace& workspace, const Lines& lines);

/// Throws the InputError for the first value that the plan does not accept, if there is one.
void reject_bad_value(const HostLines& lines, bool by_rows, const Plan& plan, const Inputs& inputs, int input);

/// The dense twin, in row-major order.
AnyArray densified(const ExecutionSpace& space, Workspace& workspace, const SparseMatrix& matrix,
                   const std::string& name, const std::string& label);

}  // namespace metrikos::distributions
