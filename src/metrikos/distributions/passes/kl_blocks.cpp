#include "metrikos/distributions/passes/kl_blocks.hpp"

namespace metrikos::distributions::kl_blocks {
namespace {

long double joined(const DoubleDouble& x) { return static_cast<long double>(x.high) + x.low; }

DoubleDouble split(long double x) {
  const auto high = static_cast<double>(x);
  return {high, static_cast<double>(x - high)};
}

/// The relative error of a logarithm and the few operations around it.
template <class Real>
constexpr auto roundings = static_cast<double>(4 * std::numeric_limits<Real>::epsilon());

/// T/P - log(P/Q), with every digit of the sums.
scalar::Estimate<double> precise_estimate(const PassSums& merged) {
  const DoubleDouble &p = merged.sum[0], &q = merged.sum[1];
  const long double difference = joined({p.high, -q.high}) + joined({p.low, -q.low});
  const long double log_ratio =
      std::fabs(difference) < q.high / 2 ? std::log1p(difference / joined(q)) : std::log(joined(p) / joined(q));
  return {static_cast<double>(joined(merged.sum[2]) / joined(p) - log_ratio), 0,
          2 * roundings<long double> * std::fabs(static_cast<double>(log_ratio))};
}

}  // namespace

void unscale(PassSums& sums, double scale) {
  if (scale == 1) return;
  const long double p = sums.sum[0].high, log_scale = std::log(static_cast<long double>(scale));
  sums.sum[1] = split(joined(sums.sum[1]) / scale);
  sums.sum[2] = split(joined(sums.sum[2]) + p * log_scale);
  sums.sum[3] += static_cast<double>(roundings<long double> * p * (1 + std::fabs(log_scale))) + least_error;
}

double certified(const PassSums& merged, const Plan& plan, const Limits& limits) {
  const scalar::Sums<double> s = rounded_sums(merged);
  if (s.extra == 0 && s.p > 0 && s.p < infinity && s.least >= 0 && s.guard >= 0) return 0;
  constexpr double of_merging = 0x1p-96;  // the totals have about 100 bits
  const double of_blocks = s.extra / s.p + of_merging, log_ratio = std::log(s.p / s.q);
  const auto settle = [&](const scalar::Estimate<double>& own) {
    return scalar::certified<scalar::KlFormula>(
        s, {own.value, units_of_value * std::fabs(own.value), own.bias + of_blocks}, plan, limits);
  };
  const double value = settle({s.term / s.p - log_ratio, 0, roundings<double> * (1 + std::fabs(log_ratio))});
  return std::isnan(value) ? settle(precise_estimate(merged)) : value;
}

}  // namespace metrikos::distributions::kl_blocks
