#include "metrikos/distributions/kernels.hpp"

#include "metrikos/core/isa.hpp"
#include "metrikos/distributions/arrays.hpp"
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

Partial partial(const ExecutionSpace& space, const Pass& pass, Stretch input, Workspace& workspace) {
  if (pass.first_block_only) input.size = input.first == 0 ? lesser(block_size, input.size) : 0;
  if (input.size == 0) return {};
  if (pass.swapped) std::swap(input.p, input.q);
#ifndef METRIKOS_GPU
  if (current_isa() != Isa::simt) return cpu::partial(space, pass, input);
#endif
  return simt::partial(space, workspace, pass, input);
}

Index along(const ExecutionSpace& space, Workspace& workspace, AxisPass pass) {
  if (pass.plan.swapped) {
    std::swap(pass.p, pass.q);
    std::swap(pass.p_strides, pass.q_strides);
  }
#ifndef METRIKOS_GPU
  if (current_isa() != Isa::simt) return cpu::along(space, workspace, pass);
#endif
  return simt::along(space, workspace, pass);
}

void prepare(const ExecutionSpace& space, Workspace& workspace, const Preparation& rows) {
#ifndef METRIKOS_GPU
  if (current_isa() != Isa::simt) return cpu::prepare(space, rows);
#endif
  simt::prepare(space, workspace, rows);
}

void multiply(const ExecutionSpace& space, Workspace& workspace, const PairwisePass& pass) {
#ifndef METRIKOS_GPU
  if (current_isa() != Isa::simt) return cpu::multiply(space, pass);
#endif
  simt::multiply(space, workspace, pass);
}

template <class Real>
Partial partial(const ExecutionSpace& space, const Pass& pass, Weights<Real> p, Weights<Real> q, Index first,
                Workspace* workspace) {
  if (size_of(q) < size_of(p)) require_same_shape({{size_of(p)}}, {size_of(q)});
  return partial(space, pass, {source_of(p.data()), source_of(q.data()), size_of(p), first},
                 *WorkspaceScope(workspace));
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
  Inputs sliced = inputs;
  sliced.axis = resolve_axis(inputs.shape, static_cast<Index>(axis));
  if (size_of(p) != element_count(inputs.shape) || size_of(q) != size_of(p))
    throw InputError("the Views do not have the sizes of an array of shape " + describe(inputs.shape));
  compute_along(space, plan, packed_array(p.data(), inputs.shape), packed_array(q.data(), inputs.shape), sliced,
                values, *WorkspaceScope(workspace));
}

template <class Real>
void divide(const ExecutionSpace& space, Weights<Real> p, const Total& total, View<Real> out) {
  if (size_of(out) < size_of(p)) {
    throw InputError("out has room for " + std::to_string(size_of(out)) + " elements, but needs " +
                     std::to_string(size_of(p)));
  }
  const int half = total.exponent / 2;
  spread(space, "metrikos::distributions::normalize", size_of(p), 1,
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
