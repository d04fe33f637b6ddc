#include "metrikos/points/bins.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/precision.hpp"

namespace metrikos::points {

template <class Real>
BinTable<Real>::BinTable(const Plan& plan) {
  using Range = std::numeric_limits<Real>;
  plan.check();
  for (const double edge : plan.edges) {
    const double wanted = with_norm(
        plan.norm, [&](auto norm) { return scalar::Binning<norm()>::separation_at(plan.distance_at(edge)); });
    if (edge > 0 && !(wanted >= Range::min() && wanted < Range::max())) {
      throw InputError(
          fmt::format("the edge {} is out of range for {}; use other units", edge, name(precision_of<Real>)));
    }
    // Rounded up, so that comparing with it in f32 is comparing with the edge itself.
    const auto limit = static_cast<Real>(wanted);
    limits.push_back(limit < wanted ? std::nextafter(limit, Range::infinity()) : limit);
  }
  const auto key = [&](Real limit) { return static_cast<Index>(scalar::to_bits(limit) >> shift); };
  const Real lowest = limits[limits[0] > 0 ? 0 : 1];
  const Index most_keys = std::clamp<Index>(32 * static_cast<Index>(limits.size()), 1024, 1 << 21);
  while (key(limits.back()) - key(lowest) > most_keys) ++shift;
  first_key = key(lowest);
  guesses = {0};
  std::size_t slot = 0;
  for (Index k = first_key + 1; k <= key(limits.back()); ++k) {
    const Real start = scalar::from_bits<Real>(static_cast<scalar::Bits<Real>>(k) << shift);
    while (slot < limits.size() && limits[slot] <= start) ++slot;
    guesses.push_back(static_cast<int>(slot));
  }
  guesses.push_back(static_cast<int>(limits.size()));
  if (limits.size() > 8192) {
    spacing = Spacing({limits.begin(), limits.end()}, 1e-13, 0.2);
  } else {
    rough_spacing = Spacing({limits.begin(), limits.end()}, 0x1p-24, 0.01);
  }
  limits.push_back(Range::quiet_NaN());
}

template struct BinTable<float>;
template struct BinTable<double>;

}  // namespace metrikos::points
