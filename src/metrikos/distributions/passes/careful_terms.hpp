// The careful passes, one element at a time. Weights are taken apart into mantissa and exponent, so nothing
// overflows, and each term is written so that it is never negative and never a difference of near-equal
// numbers.
#pragma once

#include <cmath>

#include "metrikos/distributions/passes/pass.hpp"

namespace metrikos::distributions::careful {

/// x 2^exponent, with its mantissa from 1/2 to 1.
METRIKOS_FN Total split(DoubleDouble x, int exponent = 0) {
  int shift = 0;
  const double high = std::frexp(x.high, &shift);
  return {{high, std::ldexp(x.low, -shift)}, shift + exponent};
}

/// log(a d / (b c)), to full relative accuracy even when a/b nearly equals c/d.
METRIKOS_FN double log_cross_ratio(const Total& a, const Total& b, const Total& c, const Total& d) {
  const int exponent = a.exponent - b.exponent - c.exponent + d.exponent;
  const DoubleDouble &y = b.mantissa, &z = c.mantissa, &w = d.mantissa;
  const double below = y.high * z.high;
  if (exponent < -2 || exponent > 2) return std::log(a.mantissa.high * w.high / below) + exponent * ln2;
  const double high = std::ldexp(a.mantissa.high, exponent), low = std::ldexp(a.mantissa.low, exponent);
  const double difference = std::fma(high, w.high, -below) - std::fma(y.high, z.high, -below);
  return std::log1p((difference + ((high * w.low + low * w.high) - (y.high * z.low + y.low * z.high))) / below);
}

METRIKOS_FN double log_share(const Total& x, const Total& total) {
  const Total one = {{0.5, 0}, 1};
  return log_cross_ratio(x, total, one, one);
}

METRIKOS_FN double share(const Total& x, const Total& total) {
  return std::ldexp(x.mantissa.high / total.mantissa.high, x.exponent - total.exponent);
}

/// (e^y - 1 - y)/y^2 for |y| <= 1/2.
METRIKOS_FN double exp_remainder(double y) {
  double sum = 1;
  METRIKOS_UNROLL
  for (int k = 15; k >= 3; --k) sum = 1 + sum * y * (1.0 / k);
  return sum / 2;
}

/// ((1-t) p + t q - p^(1-t) q^t)/(t (1-t)) with y = log(q/p), for t <= 1/2. At t = 0 it is p log(p/q) - p + q.
METRIKOS_FN double power_gap(double p, double q, double log_p, double y, double t) {
  const double ty = t * y;
  if (std::fabs(y) <= 0.5 && std::fabs(ty) <= 0.5) {
    return p * y * y * (exp_remainder(y) - (t == 0 ? 0 : t * exp_remainder(ty))) / (1 - t);
  }
  const double difference = std::fabs(y) < 1 ? p * std::expm1(y) : q - p;
  const double growth = ty == 0 ? p * y : ty > 1 ? (std::exp(log_p + ty) - p) / t : p * (std::expm1(ty) / t);
  return (difference - growth) / (1 - t);
}

/// The weight of a valid stored value.
METRIKOS_FN double weight_of(const Pass& pass, double x, double peak) {
  return !pass.logs ? x : x == -infinity ? 0 : std::exp(x - peak);
}

/// One element's valid weights. A share is a weight over its total, and may underflow where the weight did not.
struct Element {
  double x, y;  ///< as stored
  Total p, q;
  double share_p, share_q;
  bool has_p, has_q;  ///< whether the weight is above zero

  METRIKOS_FN Element(const Pass& pass, double x, double y)
      : x(x),
        y(y),
        p(split({weight_of(pass, x, pass.peak_p), 0})),
        q(split({weight_of(pass, y, pass.peak_q), 0})),
        share_p(share(p, pass.p)),
        share_q(share(q, pass.q)),
        has_p(x > pass.zero_weight()),
        has_q(y > pass.zero_weight()) {}

  /// x - peak, which stays finite.
  METRIKOS_FN static double below(double x, double peak) { return greater(x - peak, -0x1.fffffffffffffp1023); }

  // The logarithms of the shares, and of share_q/share_p. The weights must be above zero.
  METRIKOS_FN double log_p(const Pass& pass) const {
    return pass.logs ? below(x, pass.peak_p) + log_share(split({1, 0}), pass.p) : log_share(p, pass.p);
  }
  METRIKOS_FN double log_q(const Pass& pass) const {
    return pass.logs ? below(y, pass.peak_q) + log_share(split({1, 0}), pass.q) : log_share(q, pass.q);
  }
  METRIKOS_FN double log_ratio(const Pass& pass) const {
    return pass.logs ? (below(y, pass.peak_q) - below(x, pass.peak_p)) + log_share(pass.p, pass.q)
                     : log_cross_ratio(q, pass.q, p, pass.p);
  }

  /// share_p times `log`. For logarithms, that may count even where the share underflows.
  METRIKOS_FN double times_p(const Pass& pass, double log) const {
    return pass.logs && share_p < 0x1p-1000 && log > 1 ? std::exp(log_p(pass) + std::log(log)) : share_p * log;
  }
};

/// Names the PassSums of a careful pass over the terms.
struct Terms {
  DoubleDouble &sum, &unsupported;  ///< the second is the share of p where q is zero
  double& minus_largest_log;        ///< of the terms of the power sum
  double& support;                  ///< 0 once some p has a q of zero, even if its share underflows

  METRIKOS_FN explicit Terms(PassSums& result)
      : sum(result.sum[0]),
        unsupported(result.sum[1]),
        minus_largest_log(result.low[0]),
        support(result.low[1]) {}

  METRIKOS_FN void add_unsupported(double share_p) const {
    unsupported += share_p;
    support = 0;
  }
  METRIKOS_FN bool has_unsupported() const { return support == 0; }
};

/// Adds an element's power_gap().
METRIKOS_FN void add_power_gap(Terms terms, const Pass& pass, const Element& e, double t) {
  if (!e.has_p) {
    terms.sum += e.share_q / (1 - t);
  } else if (!e.has_q) {
    terms.add_unsupported(e.share_p);
  } else {
    const double y = e.log_ratio(pass), log_p = pass.formula == Formula::kl ? 0 : e.log_p(pass);
    terms.minus_largest_log = lesser(terms.minus_largest_log, -(log_p + t * y));
    terms.sum += power_gap(e.share_p, e.share_q, log_p, y, t);
  }
}

}  // namespace metrikos::distributions::careful
