// The kernel that most people would write: the standard library's functions in one parallel_reduce.
#pragma once

#include "distributions/reference.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/distributions/kernels.hpp"

namespace metrikos::suites {

struct NaiveSums {
  double p = 0, q = 0, term = 0;

  template <class A, class B>
  KOKKOS_INLINE_FUNCTION static void merge(A& into, const B& from) {
    into.p = into.p + from.p;
    into.q = into.q + from.q;
    into.term = into.term + from.term;
  }
  void operator+=(const NaiveSums& other) { merge(*this, other); }
};

template <class Real>
struct NaiveTerms {
  using Metric = distributions::Metric;
  distributions::Weights<Real> p, q;
  Metric metric;
  Real t = 0, scale = 0;  ///< the exponent of q; for JS its scale, with 0 for only the sums

  KOKKOS_INLINE_FUNCTION static Real relative(Real x, Real y) { return x > 0 ? x * std::log(x / y) : 0; }

  KOKKOS_INLINE_FUNCTION void operator()(Index i, NaiveSums& sums) const {
    const Real x = p(i), y = q(i), middle = (x + y * scale) / 2;
    sums.p += x;
    sums.q += y;
    switch (metric) {
      case Metric::entropy:
      case Metric::cross_entropy: sums.term += x > 0 ? x * std::log(y) : 0; break;
      case Metric::kl: sums.term += relative(x, y); break;
      case Metric::js: sums.term += scale > 0 ? relative(x, middle) + relative(y * scale, middle) : 0; break;
      case Metric::hellinger: sums.term += std::sqrt(x * y); break;
      default: sums.term += x > 0 ? x * std::pow(y / x, t) : 0;
    }
  }

  NaiveSums sum() const {
    NaiveSums sums;
    Kokkos::parallel_reduce("metrikos::naive::distributions", RangePolicy(0, size_of(p)), *this,
                            Merge<NaiveSums, Kokkos::HostSpace>(sums));
    return world().all_merge(sums);
  }
};

template <class Real>
double naive(const Reference& definition, const distributions::Weights<Real>& p,
             const distributions::Weights<Real>& q) {
  using distributions::Metric;
  const auto t =
      static_cast<double>(definition.metric == Metric::alpha ? (1 + definition.a) / 2 : 1 - definition.a);
  NaiveTerms<Real> terms{p, q, definition.metric, static_cast<Real>(t)};
  const NaiveSums s = terms.sum();
  terms.scale = static_cast<Real>(s.p / s.q);
  switch (definition.metric) {
    case Metric::entropy:
    case Metric::cross_entropy: return std::log(s.q) - s.term / s.p;
    case Metric::kl: return s.term / s.p - std::log(s.p / s.q);
    case Metric::js: return terms.sum().term / (2 * s.p);
    case Metric::hellinger: return std::sqrt(1 - s.term / std::sqrt(s.p * s.q));
    default: return definition.value(s.term / s.p * std::pow(s.p / s.q, t));
  }
}

}  // namespace metrikos::suites
