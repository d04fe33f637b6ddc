#include "python/bindings/calls.hpp"

#include "metrikos/core/memory.hpp"
#include "metrikos/distributions/kernels.hpp"
#include "metrikos/points/kernels.hpp"
#include "metrikos/strings/kernels.hpp"

namespace metrikos::python {

template <class Real>
void distribution(const distributions::Plan& plan, const Real* p, const Real* q,
                  const distributions::Inputs& inputs, double* values) {
  const ExecutionSpace space;
  const Index size = element_count(inputs.shape);
  const View<const Real> x = to_device(space, "p", p, size), y = q == p ? x : to_device(space, "q", q, size);
  if (!inputs.axis) {
    *values = distributions::compute(space, plan, x, y, inputs);
    return;
  }
  fill_host(space, "values", values, around_axis(inputs.shape, *inputs.axis).slices(),
            [&](const View<double>& out) {
              distributions::compute_along(space, plan, x, y, inputs, *inputs.axis, out);
            });
}

template <class Real>
void normalize(const Real* p, const distributions::Inputs& inputs, Real* out) {
  const ExecutionSpace space;
  const View<const Real> x = to_device(space, "p", p, element_count(inputs.shape));
  fill_host(space, "normalized", out, size_of(x),
            [&](const View<Real>& y) { distributions::normalize(space, x, inputs, y); });
}

template <class Real>
void string_matrix(StringJob job, Real* out) {
  const ExecutionSpace space;
  strings::Scorer scorer(space, job.metric, std::move(job.a), std::move(job.b));
  fill_host(space, "scores", out, scorer.rows() * scorer.columns(), [&](const View<Real>& scores) {
    scorer.matrix({0, scorer.rows()}, scores);
  });
}

std::vector<strings::Match> string_matches(StringJob job, const strings::Selection& selection) {
  strings::Scorer scorer(ExecutionSpace(), job.metric, std::move(job.a), std::move(job.b));
  // A list is copied twice on its way to Python.
  const auto found = scorer.matches({0, scorer.rows()}, selection,
                                    static_cast<Index>(memory_limit() / 4 / sizeof(strings::Match)));
  if (!found)
    throw InputError("so many pairs match that they do not fit in memory; `metrikos compute` streams them");
  return *found;
}

template <class Real>
points::Counts pair_counts(const points::Plan& plan, const Real* a, Index a_size, const Real* b, Index b_size) {
  using Triples = HostView<const Real>;
  return points::pair_counts_of_host<Real>(ExecutionSpace(), plan, Triples(a, a_size),
                                           b_size < 0 ? std::nullopt : std::optional(Triples(b, b_size)));
}

#define METRIKOS_INSTANTIATE(Real)                                                                  \
  template void string_matrix(StringJob, Real*);                                                    \
  template points::Counts pair_counts(const points::Plan&, const Real*, Index, const Real*, Index); \
  template void distribution(const distributions::Plan&, const Real*, const Real*,                  \
                             const distributions::Inputs&, double*);                                \
  template void normalize(const Real*, const distributions::Inputs&, Real*);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)

}  // namespace metrikos::python
