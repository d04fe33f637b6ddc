// This file is compiled with -ffast-math, under which glibc offers the compiler its vector logarithm.
#include "distributions/libmvec.hpp"

#include <cmath>

namespace metrikos::suites::divergences {

// The compiler finds the vector forms under these names only, and not under std::log(float).
METRIKOS_FN float vector_log(float x) { return logf(x); }
METRIKOS_FN double vector_log(double x) { return log(x); }

template <class Real>
METRIKOS_FN Sums sum_run(const Real* p, const Real* q, Index first, Index end) {
  constexpr Real tiny = Format<Real>::smallest;
  Real sum_p = 0, sum_q = 0, terms = 0;
  if (q == nullptr) {
    for (Index i = first; i < end; ++i) sum_p += p[i], terms += p[i] * vector_log(p[i] + tiny);
  } else {
    for (Index i = first; i < end; ++i) {
      const Real ratio = p[i] / q[i];
      sum_p += p[i], sum_q += q[i], terms += p[i] * vector_log((p[i] > 0 ? ratio : 0) + tiny);
    }
  }
  return {sum_p, sum_q, terms};
}

template <class Real>
Sums libmvec_sums(const Real* p, const Real* q, Index size, const Tuning& tuning) {
  constexpr Index run = 4096;  // short enough for sums in f32
  double sum_p = 0, sum_q = 0, terms = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum_p, sum_q, terms) num_threads(tuning.threads)
  for (Index first = 0; first < size; first += run) {
    Sums own;
    run_as(tuning.isa, [&] { own = sum_run(p, q, first, lesser(first + run, size)); });
    sum_p += own.p, sum_q += own.q, terms += own.term;
  }
  return {sum_p, sum_q, terms};
}

template Sums libmvec_sums(const float*, const float*, Index, const Tuning&);
template Sums libmvec_sums(const double*, const double*, Index, const Tuning&);

}  // namespace metrikos::suites::divergences
