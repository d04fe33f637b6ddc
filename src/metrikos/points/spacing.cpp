#include "metrikos/points/spacing.hpp"

#include <algorithm>
#include <cmath>

namespace metrikos::points {
namespace {

using Kind = Spacing::Kind;

double forward(Kind kind, double x) {
  return kind == Kind::linear ? x : kind == Kind::root ? std::sqrt(x) : std::log2(x);
}

double backward(Kind kind, double y) {
  return kind == Kind::logarithm ? std::exp2(y) : y < 0 ? 0 : kind == Kind::root ? y * y : y;
}

}  // namespace

Spacing::Spacing(std::vector<double> limits, double rounding, double most_doubt, bool closed) {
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
    return;
  }
  const auto overlap = [](double a, double b) { return b < a * (1 + 4 * ramp); };
  if (limits.size() > 32 || std::adjacent_find(limits.begin(), limits.end(), overlap) != limits.end()) return;
  kind = Kind::steps;
  high = 2 * limits.back();
  offset = static_cast<double>(zeros);
  sure = 0.45;
  for (std::size_t k = zeros; k < limits.size() - (closed ? 1 : 0); ++k)
    slopes.push_back(static_cast<float>(0.5 / ramp / limits[k]));
}

}  // namespace metrikos::points
