// The kernel that most people would write: the standard library's functions in one reduction.
#pragma once

#include "distributions/reference.hpp"
#include "distributions/terms.hpp"
#include "grid_sum.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::suites {

enum class NaiveTerm { none, p_log_q, p_log_ratio, js, root, power };

template <class Real>
struct NaiveTerms {
  View<const Real> p, q;
  NaiveTerm term;
  Real parameter;  ///< the exponent of q, or for JS its scale

  KOKKOS_INLINE_FUNCTION static Real relative(Real x, Real y) { return x > 0 ? x * std::log(x / y) : 0; }

  KOKKOS_INLINE_FUNCTION void operator()(Index i, divergences::Sums& sums) const {
    const Real x = p(i), y = q(i), middle = (x + y * parameter) / 2;
    sums.p += x;
    sums.q += y;
    switch (term) {
      case NaiveTerm::none: break;
      case NaiveTerm::p_log_q: sums.term += x > 0 ? x * std::log(y) : 0; break;
      case NaiveTerm::p_log_ratio: sums.term += relative(x, y); break;
      case NaiveTerm::js: sums.term += relative(x, middle) + relative(y * parameter, middle); break;
      case NaiveTerm::root: sums.term += std::sqrt(x * y); break;
      case NaiveTerm::power: sums.term += x > 0 ? x * std::pow(y / x, parameter) : 0; break;
    }
  }
};

/// Empty for a metric that has no naive kernel. The function adds its waiting for other ranks to its argument.
template <class Real>
std::function<double(double&)> naive(const Reference& definition, const View<const Real>& p,
                                     const View<const Real>& q) {
  using distributions::Metric;
  using divergences::Sums;
  const auto sum = [p, q, grid = GridSum<Sums>()](NaiveTerm term, double parameter, double& communication) {
    const Sums own = grid("metrikos::naive::distributions", size_of(p),
                          NaiveTerms<Real>{p, q, term, static_cast<Real>(parameter)});
    const Timed timed(communication);
    return world().all_merge(own);
  };
  const auto from = [sum](NaiveTerm term, double parameter, auto value) {
    return [=](double& communication) { return value(sum(term, parameter, communication)); };
  };
  const Metric metric = definition.metric;
  if (metric == Metric::entropy || metric == Metric::cross_entropy)
    return from(NaiveTerm::p_log_q, 0, [](Sums s) { return std::log(s.q) - s.term / s.p; });
  if (metric == Metric::kl)
    return from(NaiveTerm::p_log_ratio, 0, [](Sums s) { return s.term / s.p - std::log(s.p / s.q); });
  if (metric == Metric::js) {
    return [sum](double& communication) {
      const Sums s = sum(NaiveTerm::none, 0, communication);
      return sum(NaiveTerm::js, s.p / s.q, communication).term / (2 * s.p);
    };
  }
  if (metric == Metric::hellinger)
    return from(NaiveTerm::root, 0, [](Sums s) { return std::sqrt(1 - s.term / std::sqrt(s.p * s.q)); });
  if (metric != Metric::alpha && metric != Metric::renyi) return {};
  const auto t = static_cast<double>(metric == Metric::alpha ? (1 + definition.a) / 2 : 1 - definition.a);
  return from(NaiveTerm::power, t,
              [=](Sums s) { return definition.value(s.term / s.p * std::pow(s.p / s.q, t)); });
}

}  // namespace metrikos::suites
