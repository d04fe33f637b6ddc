#include "metrikos/arrays/calls.hpp"

#include <algorithm>

#include "metrikos/arrays/staging.hpp"
#include "metrikos/distributions/labels.hpp"
#include "metrikos/distributions/pairwise/pairwise.hpp"
#include "metrikos/points/analyse.hpp"
#include "metrikos/strings/aligned_columns.hpp"
#include "metrikos/strings/scorer.hpp"

namespace metrikos::arrays {
namespace {

constexpr Index most_kept_bytes = Index{256} << 20;

Operand resident_operand(const ExecutionSpace& space, Workspace& workspace, const std::string& name,
                         Operand operand) {
  if (auto* const matrix = std::get_if<SparseMatrix>(&operand)) {
    matrix->starts = resident(space, workspace, name + " starts", matrix->starts);
    matrix->indices = resident(space, workspace, name + " indices", matrix->indices);
    matrix->values = resident(space, workspace, name + " values", matrix->values);
    return operand;
  }
  return resident(space, workspace, name, std::get<AnyArray>(operand));
}

/// An input that is given twice is sent once.
std::pair<Operand, Operand> resident_pair(const ExecutionSpace& space, Workspace& workspace, const Operand& p,
                                          const Operand& q) {
  const auto *const x = std::get_if<AnyArray>(&p), *const y = std::get_if<AnyArray>(&q);
  const Operand first = resident_operand(space, workspace, "first", p);
  const bool same = &p == &q || (x != nullptr && y != nullptr && is_same_array(*x, *y));
  return {first, same ? first : resident_operand(space, workspace, "second", q)};
}

template <class Space>
std::shared_ptr<void> allocate_shared(Index bytes) {
  const auto view = allocate<char, Space>("result", greater<Index>(bytes, 1));
  return {std::make_shared<Kokkos::View<char*, Space>>(view), view.data()};
}

void store_scores(const std::vector<double>& scores, const AnyArray& out) {
  if (out.element == ElementType::f64) return copy_to(out, scores.data());
  copy_to(out, std::vector<float>(scores.begin(), scores.end()).data());
}

}  // namespace

void with_kept_workspace(const std::function<void(Workspace*)>& call) {
  // No static destructor frees it, since that would also run in a forked child, which must not touch the GPU.
  static Workspace* kept = nullptr;
  if (kept == nullptr) {
    kept = new Workspace;
    Kokkos::push_finalize_hook([] { delete kept; });
  }
  const auto finish = [] {
    if (kept->bytes() > most_kept_bytes) *kept = {};
  };
  try {
    call(kept);
  } catch (...) {
    ExecutionSpace().fence();  // the caller may free an input that a queued kernel still reads
    finish();
    throw;
  }
  finish();
}

std::shared_ptr<void> allocate_result(Index bytes, bool on_device) {
  return on_device ? allocate_shared<MemorySpace>(bytes) : allocate_shared<Kokkos::HostSpace>(bytes);
}

void distribution(const distributions::Plan& plan, const Operand& p, const Operand& q,
                  const distributions::Inputs& inputs, const AnyArray& values, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  const std::pair<Operand, Operand> operands = resident_pair(space, *scope, p, plan.inputs == 1 ? p : q);
  if (!inputs.axis) {
    *static_cast<double*>(values.data) =
        distributions::compute({space, *scope}, plan, operands.first, operands.second, inputs);
    return;
  }
  fill_array<double>(space, *scope, values, [&](const View<double>& out) {
    distributions::compute_along({space, *scope}, plan, operands.first, operands.second, inputs, out);
  });
}

double distribution(const distributions::Plan& plan, const distributions::Segment& vectors,
                    const distributions::Inputs& inputs, Workspace* workspace) {
  if (on_gpu) {  // they must be uploaded
    const auto array = [&](const distributions::Source& source) {
      return AnyArray{const_cast<void*>(source.data), source.type, {vectors.size}, {1}};
    };
    double value = 0;
    distribution(plan, array(vectors.p), array(vectors.q), inputs, packed_array(&value, {}), workspace);
    return value;
  }
  return distributions::compute({ExecutionSpace(), *workspace}, plan, vectors, inputs);
}

void pairwise(const distributions::Plan& plan, const Operand& a, const Operand& b,
              const distributions::Inputs& inputs, const AnyArray& values, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  const std::pair<Operand, Operand> operands = resident_pair(space, *scope, a, b);
  distributions::Pairwise against({space, *scope}, plan, inputs, operands.second, distributions::density_of(a));
  with_real(precision_for(values, values), [&](auto real) {
    using Real = decltype(real);
    fill_array<Real>(space, *scope, values,
                     [&](const View<Real>& out) { against.rows(operands.first, 0, out); });
  });
}

std::vector<distributions::Neighbour> nearest(const distributions::Plan& plan, const Operand& a,
                                              const Operand& b, const distributions::Inputs& inputs,
                                              const distributions::Nearest& wanted, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  const std::pair<Operand, Operand> operands = resident_pair(space, *scope, a, b);
  return distributions::Pairwise({space, *scope}, plan, inputs, operands.second, distributions::density_of(a))
      .nearest(operands.first, 0, wanted);
}

double mutual_information(const distributions::Plan& plan, const Operand& table, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  return distributions::mutual_information({space, *scope}, plan,
                                           resident_operand(space, *scope, "first", table),
                                           {distributions::shape_of_operand(table), {"table", "table"}});
}

double of_labels(const distributions::Plan& plan, std::vector<AnyArray> columns,
                 const std::vector<std::string>& names, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  distributions::LabelCounts counts(plan, names, "nan_policy='omit' leaves its row out");
  for (std::size_t k = 0; k < columns.size(); ++k)
    columns[k] = resident(space, *scope, k == 0 ? "first" : "second", columns[k]);
  counts.add({space, *scope}, columns);
  return counts.value({space, *scope});
}

void normalize(const AnyArray& p, const AnyArray& out, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  with_real(precision_for(out, out), [&](auto real) {
    using Real = decltype(real);
    const View<const Real> x = readable<Real>(space, *scope, "first", p);
    fill_array<Real>(space, *scope, out, [&](const View<Real>& y) {
      distributions::normalize({space, *scope}, x, {p.shape, {"pk", "pk"}}, y);
    });
  });
}

std::shared_ptr<const strings::PreparedList> string_index(strings::StringSet strings, bool fold) {
  return strings::make_index(ExecutionSpace(), std::move(strings), fold);
}

void string_aligned(const StringJob& job, const AnyArray& out, Workspace* workspace) {
  store_scores(
      strings::aligned_scores(ExecutionSpace(), job.scoring, job.lists.a, job.lists.second(), workspace), out);
}

void columns_aligned(const strings::Scoring& scoring, const strings::Utf8Column& a,
                     const strings::Utf8Column& b, bool fold, const AnyArray& out) {
  const bool in_place = out.element == ElementType::f64 && !out.on_device;
  std::vector<double> scores(in_place ? 0 : a.size());
  strings::score_columns(ExecutionSpace(), scoring, a, b, fold,
                         in_place ? static_cast<double*>(out.data) : scores.data());
  if (!in_place) store_scores(scores, out);
}

void string_matrix(StringJob job, const AnyArray& out, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  strings::Scorer scorer(space, job.scoring, std::move(job.lists), workspace);
  with_real(precision_for(out, out), [&](auto real) {
    using Real = decltype(real);
    fill_array<Real>(space, *scope, out, [&](const View<Real>& scores) {
      scorer.matrix({0, scorer.rows()}, scores);
    });
  });
}

std::vector<strings::Match> string_matches(StringJob job, const strings::Selection& selection,
                                           Workspace* workspace) {
  strings::Scorer scorer(ExecutionSpace(), job.scoring, std::move(job.lists), workspace);
  // A list is copied twice on its way to Python.
  auto found = scorer.matches({0, scorer.rows()}, selection,
                              static_cast<Index>(memory_limit() / 4 / sizeof(strings::Match)));
  if (!found)
    throw InputError("so many pairs match that they do not fit in memory; `metrikos compute` streams them");
  return std::move(*found);
}

void store_matches(const std::vector<strings::Match>& matches, Index* i, Index* j, double* scores) {
  constexpr Index each = 1 << 18;
  const auto count = static_cast<Index>(matches.size());
  for_each_on_host("metrikos::strings::store_matches", ceil_div(count, each), [&](Index task) {
    for (Index k = task * each; k < lesser((task + 1) * each, count); ++k) {
      i[k] = matches[k].i;
      j[k] = matches[k].j;
      scores[k] = matches[k].score;
    }
  });
}

points::Correlation analyse(points::Request request, std::vector<points::Arrays> sets, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  int uploads = 0;
  const auto send = [&](AnyArray& array) { array = resident(space, *scope, std::to_string(uploads++), array); };
  for (points::Arrays& set : sets) {
    send(set.points);
    if (set.weights) send(*set.weights);
    if (set.regions) send(*set.regions);
  }
  return points::analyse({space, *scope}, std::move(request), sets);
}

void copy_to(const AnyArray& out, const void* from) {
  const Index bytes = out.size() * bytes_of(out.element);
  if (out.on_device) {
    const ExecutionSpace space;
    simt::copy(space, View<char>(static_cast<char*>(out.data), bytes),
               HostView<const char>(static_cast<const char*>(from), bytes));
    space.fence();
  } else {
    std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(out.data));
  }
}

std::vector<double> to_list(const AnyArray& array, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  return download(space, readable<double>(space, *scope, "first", array));
}

}  // namespace metrikos::arrays
