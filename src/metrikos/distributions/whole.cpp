// All elements as one distribution.
#include "metrikos/distributions/device/whole.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributions/cpu/loops.hpp"
#include "metrikos/distributions/kernels.hpp"

namespace metrikos::distributions {
namespace detail {

template <class Lane, class Real>
void launch_fast(const ExecutionSpace& space, const Pass& pass, const Real* p, const Real* q, Index size,
                 Partial* out) {
  const bool aligned = (reinterpret_cast<std::uintptr_t>(p) | reinterpret_cast<std::uintptr_t>(q)) % 16 == 0;
  const TeamPolicy policy(space, static_cast<int>(ceil_div(size, block_size)), simt_team_size(space));
  scalar::with_formula(pass.formula, [&](auto formula) {
    const simt::FastPass<decltype(formula), Lane, Real> functor{
        p, q, size, static_cast<Lane>(pass.parameter), aligned, out};
    Kokkos::parallel_for("metrikos::distributions::fast", policy, functor);
  });
}

template <class Real>
Partial simt_partial(const ExecutionSpace& space, const Pass& pass, const Real* p, const Real* q, Index size,
                     Index first) {
  const Staged<Partial>& slot = result_slot<Partial>();
  *slot.host() = {};
  slot.send(space, 1);
  Partial* const out = slot.device().data();
  if (pass.is_careful()) {
    using Functor = simt::CarefulPass<Real>;
    Kokkos::parallel_for("metrikos::distributions::careful",
                         RangePolicy(space, 0, ceil_div(size, Functor::stretch)),
                         Functor{pass, p, q, size, first, out});
  } else if (pass.stage == Stage::wide) {
    launch_fast<double>(space, pass, p, q, size, out);
  } else {
    launch_fast<Real>(space, pass, p, q, size, out);
  }
  return *slot.receive(space, 1);
}

#ifndef METRIKOS_GPU
/// Gives Partial the merge that a reducer needs. No thread is writing `from` when Kokkos calls it volatile.
struct Reduced : Partial {
  static void merge(volatile Reduced& into, const volatile Reduced& from) {
    const_cast<Reduced&>(into) += const_cast<const Reduced&>(from);
  }
};

template <class Real>
Partial cpu_partial(const ExecutionSpace& space, const Pass& pass, const Real* p, const Real* q, Index size,
                    Index first) {
  const BlockFunction<Real> fast = block_function<Real>(pass);
  const auto add_block = [=](Index block, Reduced& sums) {
    const Index i = block * block_size, count = lesser(block_size, size - i);
    sums.add(pass.is_careful() ? careful::tally_of(pass, p + i, q + i, count, 1, first + i)
                               : fast(p + i, q + i, count, pass.parameter));
  };
  Reduced sums;
  if (size <= block_size) {
    add_block(0, sums);  // waking the threads would cost more than the block
  } else {
    Kokkos::parallel_reduce(
        pass.is_careful() ? "metrikos::distributions::careful" : "metrikos::distributions::fast",
        RangePolicy(space, 0, ceil_div(size, block_size)), add_block, Merge<Reduced>(sums));
  }
  return sums;
}
#endif

template <class Real>
struct Divide {
  Weights<Real> p;
  View<Real> out;
  double first, second, divisor;  // the power of two is in two factors, as it may be past the range of one
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    out(i) = static_cast<Real>(p(i) * first * second / divisor);
  }
};

}  // namespace detail

template <class Real>
Partial partial(const ExecutionSpace& space, const Pass& pass, Weights<Real> p, Weights<Real> q, Index first) {
  const Index size = pass.first_block_only ? (first == 0 ? lesser(block_size, size_of(p)) : 0) : size_of(p);
  if (size == 0) return {};
  if (pass.swapped) std::swap(p, q);
#ifndef METRIKOS_GPU
  if (current_isa() != Isa::simt) return detail::cpu_partial(space, pass, p.data(), q.data(), size, first);
#endif
  return detail::simt_partial(space, pass, p.data(), q.data(), size, first);
}

template <class Real>
double compute(const ExecutionSpace& space, const Plan& plan, Weights<Real> p, Weights<Real> q,
               const Inputs& inputs) {
  require_same_shape({{size_of(p)}, inputs.names}, {size_of(q)});
  return evaluate(plan, precision_of<Real>, inputs,
                  [&](const Pass& pass) { return partial(space, pass, p, q); });
}

template <class Real>
void normalize(const ExecutionSpace& space, Weights<Real> p, const Inputs& inputs, View<Real> out) {
  const Total total = total_weight(inputs, [&](const Pass& pass) { return partial(space, pass, p, p); });
  const int half = total.exponent / 2;
  Kokkos::parallel_for("metrikos::distributions::normalize", RangePolicy(space, 0, size_of(p)),
                       detail::Divide<Real>{p, out, std::ldexp(1.0, -half),
                                            std::ldexp(1.0, half - total.exponent), total.mantissa.high});
}

#define METRIKOS_INSTANTIATE(Real)                                                                          \
  template Partial partial(const ExecutionSpace&, const Pass&, Weights<Real>, Weights<Real>, Index);        \
  template double compute(const ExecutionSpace&, const Plan&, Weights<Real>, Weights<Real>, const Inputs&); \
  template void normalize(const ExecutionSpace&, Weights<Real>, const Inputs&, View<Real>);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)

}  // namespace metrikos::distributions
