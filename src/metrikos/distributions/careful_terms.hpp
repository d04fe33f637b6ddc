// The careful passes, one element at a time. Weights are taken apart into mantissa and exponent, so nothing
// overflows, and each term is written so that it is never negative and never a difference of near-equal
// numbers.
#pragma once

#include <cmath>

#include "metrikos/distributions/pass.hpp"

namespace metrikos::distributions::careful {

METRIKOS_FN Total split(DoubleDouble x, int exponent = 0) {
  int own = 0;
  const double high = std::frexp(x.high, &own);
  return {{high, std::ldexp(x.low, -own)}, own + exponent};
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

/// (p log(p/m) + q log(q/m))/2 with m = (p + q)/2 and y = log(q/p).
METRIKOS_FN double js_term(double p, double q, double y) {
  if (std::fabs(y) < 1) {
    const double z = std::tanh(y / 2);
    return (p + q) / 4 * (std::log1p(-z * z) + z * y);
  }
  return ((p + q) * (ln2 - std::log1p(std::exp(-std::fabs(y)))) - lesser(p, q) * std::fabs(y)) / 2;
}

enum class Flaw { nan, infinite, negative, all_zero, none };

/// Sums: p, q, and both again at 2^-64 in case those overflow. low[0]: 8 index + 4 input + flaw.
METRIKOS_FN void survey(Tally& tally, double x, int input, Index index) {
  if (x >= 0 && x < infinity) {
    tally.sum[input] += x;
    tally.sum[input + 2] += x * 0x1p-64;
  } else {
    const Flaw flaw = x != x ? Flaw::nan : x < 0 ? Flaw::negative : Flaw::infinite;
    tally.low[0] =
        lesser(tally.low[0], static_cast<double>(8 * index + Index{4} * input + static_cast<int>(flaw)));
  }
}

/// sum[0]: the terms. sum[1]: the share of p where q is zero; low[1] is 0 when there is such a p.
/// low[0]: minus the logarithm of the largest term of the power sum.
METRIKOS_FN void add_term(Tally& tally, const Pass& pass, double weight_p, double weight_q) {
  const Total p = split({weight_p, 0}), q = split({weight_q, 0});
  const double share_p = share(p, pass.p), share_q = share(q, pass.q), t = pass.parameter;
  const bool is_entropy = pass.formula == Formula::entropy || pass.formula == Formula::cross_entropy;
  if (weight_p == 0 || weight_q == 0) {
    if (is_entropy || pass.stage == Stage::log_sum_exp) {
      if (weight_p > 0) tally.low[1] = 0;
    } else if (pass.formula == Formula::js) {
      tally.sum[0] += (share_p + share_q) * (ln2 / 2);
    } else if (weight_p == 0) {
      tally.sum[0] += share_q / (1 - t);
    } else {
      tally.sum[1] += share_p;
      tally.low[1] = 0;
    }
  } else if (is_entropy) {
    tally.sum[0] += -share_p * log_share(q, pass.q);
  } else if (const double y = log_cross_ratio(q, pass.q, p, pass.p); pass.formula == Formula::js) {
    tally.sum[0] += js_term(share_p, share_q, y);
  } else {
    const double log_p = pass.formula == Formula::kl ? 0 : log_share(p, pass.p);
    tally.low[0] = lesser(tally.low[0], -(log_p + t * y));
    tally.sum[0] += pass.stage == Stage::log_sum_exp ? std::exp(log_p + t * y - pass.shift)
                                                     : power_gap(share_p, share_q, log_p, y, t);
  }
}

/// A careful pass over `count` elements, `stride` apart, of which the first has the index `first`.
/// For entropy, q is p.
template <class Real>
METRIKOS_HOST_DEVICE Tally tally_of(const Pass& pass, const Real* p, const Real* q, Index count, Index stride,
                                    Index first) {
  Tally tally;
  for (Index i = 0; i < count; ++i) {
    if (pass.stage == Stage::survey) {
      survey(tally, p[i * stride], 0, first + i);
      survey(tally, q[i * stride], 1, first + i);
    } else {
      add_term(tally, pass, p[i * stride], q[i * stride]);
    }
  }
  return tally;
}

}  // namespace metrikos::distributions::careful
