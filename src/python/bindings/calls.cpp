#include "python/bindings/calls.hpp"

#include "metrikos/distributions/kernels.hpp"
#include "metrikos/math/memory.hpp"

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

#define METRIKOS_INSTANTIATE(Real)                                                 \
  template void distribution(const distributions::Plan&, const Real*, const Real*, \
                             const distributions::Inputs&, double*);               \
  template void normalize(const Real*, const distributions::Inputs&, Real*);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)

}  // namespace metrikos::python
