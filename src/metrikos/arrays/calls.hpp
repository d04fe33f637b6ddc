// The kernels on arrays in the host's or the device's memory, for callers that the GPU compiler never sees,
// such as the Python module. Outputs are packed, and complete when a call returns. A call with no `workspace`
// allocates its own.
#pragma once

#include <functional>
#include <memory>

#include "metrikos/distributions/inputs.hpp"
#include "metrikos/distributions/pairwise/neighbour.hpp"
#include "metrikos/distributions/passes/source.hpp"
#include "metrikos/points/request.hpp"
#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/prepared_list.hpp"
#include "metrikos/strings/utf8_column.hpp"

namespace metrikos {
class Workspace;
}

namespace metrikos::arrays {

using distributions::Operand;

/// Runs `call` with the Workspace that is kept until Kokkos ends, and empties that if the call left it large.
void with_kept_workspace(const std::function<void(Workspace*)>& call);

/// Uninitialised memory on the GPU or the host. Free it as kernels are launched: with the device current.
std::shared_ptr<void> allocate_result(Index bytes, bool on_device);

/// `values` holds doubles: one on the host, or one for each slice along `inputs.axis`.
void distribution(const distributions::Plan& plan, const Operand& p, const Operand& q,
                  const distributions::Inputs& inputs, const AnyArray& values, Workspace* workspace = nullptr);

/// The same for contiguous vectors on the host, with less overhead.
double distribution(const distributions::Plan& plan, const distributions::Segment& vectors,
                    const distributions::Inputs& inputs, Workspace* workspace);

/// `values` holds a float or a double for each row of a and each of b.
void pairwise(const distributions::Plan& plan, const Operand& a, const Operand& b,
              const distributions::Inputs& inputs, const AnyArray& values, Workspace* workspace = nullptr);

std::vector<distributions::Neighbour> nearest(const distributions::Plan& plan, const Operand& a,
                                              const Operand& b, const distributions::Inputs& inputs,
                                              const distributions::Nearest& wanted,
                                              Workspace* workspace = nullptr);

double mutual_information(const distributions::Plan& plan, const Operand& table,
                          Workspace* workspace = nullptr);

/// The entropy of one list of labels, or the mutual information of two. Messages call them `names`.
double of_labels(const distributions::Plan& plan, std::vector<AnyArray> columns,
                 const std::vector<std::string>& names, Workspace* workspace = nullptr);

/// `out` holds floats or doubles, which sets the precision.
void normalize(const AnyArray& p, const AnyArray& out, Workspace* workspace = nullptr);

struct StringJob {
  strings::Scoring scoring;
  strings::Operands lists;
};

std::shared_ptr<const strings::PreparedList> string_index(strings::StringSet strings, bool fold = false);

/// `out` holds a float or a double for each row.
void string_aligned(const StringJob& job, const AnyArray& out, Workspace* workspace = nullptr);

/// The same for columns, which are read in place.
void columns_aligned(const strings::Scoring& scoring, const strings::Utf8Column& a,
                     const strings::Utf8Column& b, bool fold, const AnyArray& out);

/// `out` holds floats or doubles.
void string_matrix(StringJob job, const AnyArray& out, Workspace* workspace = nullptr);

std::vector<strings::Match> string_matches(StringJob job, const strings::Selection& selection,
                                           Workspace* workspace = nullptr);

/// Copies the matches' fields to three arrays on the host.
void store_matches(const std::vector<strings::Match>& matches, Index* i, Index* j, double* scores);

points::Correlation analyse(points::Request request, std::vector<points::Arrays> sets,
                            Workspace* workspace = nullptr);

/// Fills `out` from the host.
void copy_to(const AnyArray& out, const void* from);

/// The elements of a small array, such as bin edges, on the host.
std::vector<double> to_list(const AnyArray& array, Workspace* workspace = nullptr);

}  // namespace metrikos::arrays
