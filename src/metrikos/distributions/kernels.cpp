#include "metrikos/distributions/kernels.hpp"

#include <functional>

#include "metrikos/core/isa.hpp"
#include "metrikos/distributions/shapes.hpp"

namespace metrikos::distributions {
namespace detail {

template <class Real>
struct Divide {
  const Real* p;
  Real* out;
  double first, second, divisor;  // the power of two is in two factors, as it may be past the range of one
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    out[i] = static_cast<Real>(p[i] * first * second / divisor);
  }
};

}  // namespace detail

template <class A, class B>
static bool overlap(const A& a, const B& b) {
  const std::less<const void*> before;
  return before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
}

template <class Real>
Partial partial(const ExecutionSpace& space, const Pass& pass, Weights<Real> p, Weights<Real> q, Index first,
                Workspace* workspace) {
  if (size_of(q) < size_of(p)) require_same_shape({{size_of(p)}}, {size_of(q)});
  const Index size = pass.first_block_only ? (first == 0 ? lesser(block_size, size_of(p)) : 0) : size_of(p);
  if (size == 0) return {};
  if (pass.swapped) std::swap(p, q);
  const Stretch<Real> input{p.data(), q.data(), size, first};
#ifndef METRIKOS_GPU
  if (current_isa() != Isa::simt) return cpu::partial(space, pass, input);
#endif
  return simt::partial(space, *WorkspaceScope(workspace), pass, input);
}

template <class Real>
double compute(const ExecutionSpace& space, const Plan& plan, Weights<Real> p, Weights<Real> q,
               const Inputs& inputs, Workspace* workspace) {
  require_same_shape({{size_of(p)}, inputs.names}, {size_of(q)});
  WorkspaceScope scope(workspace);
  return evaluate(plan, precision_of<Real>, inputs,
                  [&](const Pass& pass) { return partial(space, pass, p, q, 0, &*scope); });
}

template <class Real>
void compute_along(const ExecutionSpace& space, const Plan& plan, Weights<Real> p, Weights<Real> q,
                   const Inputs& inputs, std::size_t axis, View<double> values, Workspace* workspace) {
  const AxisShape shape = around_axis(inputs.shape, resolve_axis(inputs.shape, static_cast<Index>(axis)));
  if (shape.length == 0) throw InputError(inputs.names[0] + " is empty");
  if (size_of(p) != element_count(inputs.shape) || size_of(q) != size_of(p) ||
      size_of(values) != shape.slices())
    throw InputError("the Views do not have the sizes of an array of shape " + describe(inputs.shape));
  if (shape.slices() == 0) return;
  if (overlap(values, p) || overlap(values, q)) throw InputError("values must not share memory with an input");
  if (plan.swapped) std::swap(p, q);
  const Limits limits = limits_of(false, sizeof(Real) == 4, shape.length);
  const double parameter = matches_sums(plan.formula) ? 1 : plan.t;
  const AxisPass<Real> pass{plan, limits, shape, p.data(), q.data(), values.data(), parameter, false};
  auto* along = simt::along<Real>;
#ifndef METRIKOS_GPU
  if (current_isa() != Isa::simt) along = cpu::along<Real>;
#endif
  if (const Index flaw = along(space, *WorkspaceScope(workspace), pass); flaw != no_flaw) {
    Inputs sliced = inputs;
    sliced.axis = axis;
    reject(careful::Outcome::from_key(flaw), sliced);
  }
}

template <class Real>
void divide(const ExecutionSpace& space, Weights<Real> p, const Total& total, View<Real> out) {
  if (size_of(out) < size_of(p)) {
    throw InputError("out has room for " + std::to_string(size_of(out)) + " elements, but needs " +
                     std::to_string(size_of(p)));
  }
  const int half = total.exponent / 2;
  device::for_each(space, "metrikos::distributions::normalize", size_of(p),
                   detail::Divide<Real>{p.data(), out.data(), std::ldexp(1.0, -half),
                                        std::ldexp(1.0, half - total.exponent), total.mantissa.high});
}

template <class Real>
void normalize(const ExecutionSpace& space, Weights<Real> p, const Inputs& inputs, View<Real> out,
               Workspace* workspace) {
  WorkspaceScope scope(workspace);
  divide(space, p,
         total_weight(inputs, [&](const Pass& pass) { return partial(space, pass, p, p, 0, &*scope); }), out);
}

#define METRIKOS_INSTANTIATE(Real)                                                                             \
  template Partial partial(const ExecutionSpace&, const Pass&, Weights<Real>, Weights<Real>, Index,            \
                           Workspace*);                                                                        \
  template double compute(const ExecutionSpace&, const Plan&, Weights<Real>, Weights<Real>, const Inputs&,     \
                          Workspace*);                                                                         \
  template void compute_along(const ExecutionSpace&, const Plan&, Weights<Real>, Weights<Real>, const Inputs&, \
                              std::size_t, View<double>, Workspace*);                                          \
  template void divide(const ExecutionSpace&, Weights<Real>, const Total&, View<Real>);                        \
  template void normalize(const ExecutionSpace&, Weights<Real>, const Inputs&, View<Real>, Workspace*);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::distributions
