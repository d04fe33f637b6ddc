// One library's logarithm as kernels, on the CPU or shaped for a GPU.
#pragma once

#include <functional>

#include "grid_sum.hpp"
#include "logarithms/scalar_log.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/kokkos.hpp"

namespace metrikos::suites {

/// Empty where the library has no such code.
template <class Real>
struct LogKernels {
  /// Each thread goes over its part `repeats` times.
  std::function<void(View<const Real> x, View<Real> y, int repeats)> apply;
  std::function<double(View<const Real> x)> sum_x_log_x;
};

struct LogSum {
  double value = 0;

  template <class A, class B>
  KOKKOS_INLINE_FUNCTION static void merge(A& into, const B& from) {
    into.value = into.value + from.value;
  }
};

template <Library library, int base, class Real>
struct SimtLog {
  View<const Real> x;
  View<Real> y;
  int repeats;
  Real zero;  ///< unknown to the compiler, so that it keeps every repeat

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Real argument = x(i);
    for (int k = 1; k < repeats; ++k) argument += zero * scalar::library_log<library, base>(argument);
    y(i) = scalar::library_log<library, base>(argument);
  }

  struct Terms {
    View<const Real> x;
    KOKKOS_INLINE_FUNCTION void operator()(Index i, LogSum& sum) const {
      sum.value += x(i) * scalar::library_log<library, base>(x(i));
    }
  };

  static LogKernels<Real> kernels() {
    return {[](View<const Real> x, View<Real> y, int repeats) {
              Kokkos::parallel_for("metrikos::logarithms::apply", RangePolicy(0, size_of(x)),
                                   SimtLog{x, y, repeats, 0});
              Kokkos::fence();
            },
            [grid = GridSum<LogSum>()](View<const Real> x) {
              return grid("metrikos::logarithms::entropy", size_of(x), Terms{x}).value;
            }};
  }
};

template <Library library, class Real>
LogKernels<Real> simt_kernels(int base) {
  return base == 2    ? SimtLog<library, 2, Real>::kernels()
         : base == 10 ? SimtLog<library, 10, Real>::kernels()
                      : SimtLog<library, 0, Real>::kernels();
}

template <class Real>
LogKernels<Real> log_kernels(Library library, int base) {
  if (uses_device_kernels()) {
    if (library == Library::intrinsic && on_gpu && sizeof(Real) == 4)
      return simt_kernels<Library::intrinsic, Real>(base);
    if (library == Library::libm) return simt_kernels<Library::libm, Real>(base);
    return library == Library::ours ? simt_kernels<Library::ours, Real>(base) : LogKernels<Real>{};
  }
#ifndef METRIKOS_GPU
  constexpr Index span = 1024;  // input and output stay in L1
  if (const LogLoops<Real> loops = cpu_loops<Real>(library, base); loops.apply != nullptr) {
    return {[loops](View<const Real> x, View<Real> y, int repeats) {
              Kokkos::parallel_for("metrikos::logarithms::apply", RangePolicy(0, ceil_div(size_of(x), span)),
                                   [&](Index part) {
                                     for (int k = 0; k < repeats; ++k)
                                       loops.apply(&x(part * span), &y(part * span),
                                                   lesser(Index{span}, size_of(x) - part * span));
                                   });
            },
            [loops](View<const Real> x) {
              double sum = 0;
              Kokkos::parallel_reduce(
                  "metrikos::logarithms::entropy", RangePolicy(0, ceil_div(size_of(x), span)),
                  [&](Index part, double& own) {
                    own += loops.sum_x_log_x(&x(part * span), lesser(Index{span}, size_of(x) - part * span));
                  },
                  sum);
              return sum;
            }};
  }
#endif
  return {};
}

}  // namespace metrikos::suites
