#include "python/bindings/calls.hpp"

#include <algorithm>

#include "metrikos/distributions/kernels.hpp"
#include "metrikos/points/kernels.hpp"
#include "metrikos/strings/kernels.hpp"
#include "python/bindings/pack.hpp"

namespace metrikos::python {
namespace {

constexpr Index most_kept_bytes = Index{256} << 20;

/// f32 if both hold floats of at most 32 bits.
Precision precision_for(const Array& a, const Array& b) {
  const auto is_single = [](Element element) {
    return element == Element::f16 || element == Element::bf16 || element == Element::f32;
  };
  return is_single(a.element) && is_single(b.element) ? Precision::f32 : Precision::f64;
}

bool is_same_array(const Array& a, const Array& b) {
  return a.data == b.data && a.element == b.element && a.shape == b.shape && a.strides == b.strides;
}

template <class Space>
std::shared_ptr<void> allocate_shared(Index bytes) {
  const auto view = allocate<char, Space>("result", greater<Index>(bytes, 1));
  return {std::make_shared<Kokkos::View<char*, Space>>(view), view.data()};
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

void distribution(const distributions::Plan& plan, const Array& p, const Array& q,
                  const distributions::Inputs& inputs, const Array& values, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  with_real(precision_for(p, q), [&](auto real) {
    using Real = decltype(real);
    const View<const Real> x = readable<Real>(space, *scope, "first", p),
                           y = is_same_array(p, q) ? x : readable<Real>(space, *scope, "second", q);
    if (!inputs.axis) {
      *static_cast<double*>(values.data) = distributions::compute(space, plan, x, y, inputs, workspace);
      return;
    }
    fill_array<double>(space, *scope, values, [&](const View<double>& out) {
      distributions::compute_along(space, plan, x, y, inputs, *inputs.axis, out, workspace);
    });
  });
}

void normalize(const Array& p, const Array& out, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  with_real(precision_for(out, out), [&](auto real) {
    using Real = decltype(real);
    const View<const Real> x = readable<Real>(space, *scope, "first", p);
    fill_array<Real>(space, *scope, out,
                     [&](const View<Real>& y) { distributions::normalize(space, x, {p.shape}, y, workspace); });
  });
}

void string_matrix(StringJob job, const Array& out, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  strings::Scorer scorer(space, job.metric, std::move(job.a), std::move(job.b), workspace);
  with_real(precision_for(out, out), [&](auto real) {
    using Real = decltype(real);
    fill_array<Real>(space, *scope, out, [&](const View<Real>& scores) {
      scorer.matrix({0, scorer.rows()}, scores);
    });
  });
}

std::vector<strings::Match> string_matches(StringJob job, const strings::Selection& selection,
                                           Workspace* workspace) {
  strings::Scorer scorer(ExecutionSpace(), job.metric, std::move(job.a), std::move(job.b), workspace);
  // A list is copied twice on its way to Python.
  auto found = scorer.matches({0, scorer.rows()}, selection,
                              static_cast<Index>(memory_limit() / 4 / sizeof(strings::Match)));
  if (!found)
    throw InputError("so many pairs match that they do not fit in memory; `metrikos compute` streams them");
  return std::move(*found);
}

void pair_counts(const points::Plan& plan, const Array& a, const std::optional<Array>& b, const Array& counts,
                 Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  const points::Counts found = with_real(precision_for(a, b ? *b : a), [&](auto real) {
    using Real = decltype(real);
    const View<const Real> first = readable<Real>(space, *scope, "first", a);
    const auto second = b ? std::optional(readable<Real>(space, *scope, "second", *b)) : std::nullopt;
    const auto triples = [](const View<const Real>& xyz) {
      return points::Coordinates<Real>{xyz.data(), size_of(xyz) / 3};
    };
    return points::count_pairs<Real>(space, *scope, plan, triples(first),
                                     second ? std::optional(triples(*second)) : std::nullopt);
  });
  auto* const to = static_cast<Index*>(counts.data);
  if (counts.on_device) {
    device::copy(space, View<Index>(to, found.size()), HostView<const Index>(found.data(), found.size()));
    space.fence();
  } else {
    std::copy(found.begin(), found.end(), to);
  }
}

std::vector<double> to_list(const Array& array, Workspace* workspace) {
  const ExecutionSpace space;
  WorkspaceScope scope(workspace);
  return download(space, readable<double>(space, *scope, "first", array));
}

}  // namespace metrikos::python
