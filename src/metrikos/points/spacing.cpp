#include "metrikos/points/spacing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace metrikos::points {
namespace {

using Kind = Spacing::Kind;

double forward(Kind kind, double x) {
  return kind == Kind::linear ? x : kind == Kind::root ? std::sqrt(x) : std::log2(x);
}

double backward(Kind kind, double y) {
  return kind == Kind::logarithm ? std::exp2(y) : y < 0 ? 0 : kind == Kind::root ? y * y : y;
}

double exact_interval(const std::vector<double>& limits) {
  const double interval = (limits.back() - limits[0]) / static_cast<double>(limits.size() - 1);
  for (std::size_t k = 0; k < limits.size(); ++k) {
    if (limits[k] != static_cast<double>(k) * interval + limits[0]) return 0;
  }
  return interval;
}

/// `first` and `last` are the least limit above 0, and the greatest.
Drift drift_of(Kind kind, double scale, double first, double last) {
  if (kind == Kind::linear) return {scale, scale * last};
  const double relative = kind == Kind::root        ? scale * std::sqrt(last) / 2
                          : kind == Kind::logarithm ? scale / M_LN2
                                                    : 0.5 / Spacing::ramp;
  const double at_first = kind == Kind::root ? scale * std::sqrt(first) / 2 : relative;
  return {std::max(at_first, Drift::least) / first, relative};
}

}  // namespace

Spacing::Spacing(std::vector<double> all, double rounding, double most_doubt, bool closed)
    : limits(std::move(all)) {
  const std::size_t zeros = limits[0] > 0 ? 0 : 1;
  if (closed) limits.back() = 1;
  const std::size_t last = limits.size() - 1;
  const auto top_slot = static_cast<double>(closed ? last : last + 1);
  if (limits[zeros] < 1e-30 || limits.back() > 1e30) return;  // f32 must hold them
  for (const Kind tried : {Kind::linear, Kind::root, Kind::logarithm}) {
    const std::size_t first = tried == Kind::logarithm ? zeros : 0;
    if (first == last) continue;
    const double start = forward(tried, limits[first]), end = forward(tried, limits[last]);
    scale = static_cast<double>(last - first) / (end - start);
    offset = static_cast<double>(first) + 0.5 - scale * start;
    const double error =
        4 * rounding * (scale * (std::max(-start, end) + (tried == Kind::logarithm ? 2 : 0)) + top_slot);
    double margin = error;
    for (std::size_t k = first; k <= last && margin < most_doubt; ++k) {
      const double position = scale * forward(tried, limits[k]) + offset;
      margin = std::max(margin, error + std::fabs(position - static_cast<double>(k) - 0.5));
    }
    if (!(margin < most_doubt)) continue;
    kind = tried;
    low = backward(kind, (static_cast<double>(zeros) - offset) / scale);
    high = std::min(backward(kind, (top_slot - offset) / scale), 2 * limits.back());
    sure = 0.5 - margin;
    interval = closed ? 0 : exact_interval(limits);
    drift = drift_of(kind, scale, limits[zeros], limits.back());
    return;
  }
  const auto overlap = [](double a, double b) { return b < a * (1 + 4 * ramp); };
  if (limits.size() > 32 || std::adjacent_find(limits.begin(), limits.end(), overlap) != limits.end()) return;
  kind = Kind::steps;
  high = 2 * limits.back();
  offset = static_cast<double>(zeros);
  sure = 0.45;
  drift = drift_of(kind, scale, limits[zeros], limits.back());
  for (std::size_t k = zeros; k < limits.size() - (closed ? 1 : 0); ++k)
    slopes.push_back(static_cast<float>(0.5 / ramp / limits[k]));
}

double Spacing::nudge(double unit) const {
  if (unit == 0) return 0;
  double room = unit;
  for (const double limit : limits) room = std::min(room, limit - (std::ceil(limit / unit) - 1) * unit);
  return room / 2;
}

}  // namespace metrikos::points
