// The caller's coordinates, and the rules that the host and the device both apply to them.
#pragma once

#include "metrikos/points/tree.hpp"

namespace metrikos::points {

/// An N x 3 or N x 2 array of any layout, which it does not own. The strides are in elements.
template <class Real>
struct Coordinates {
  const Real* data = nullptr;
  Index size = 0, point_stride = 3, axis_stride = 1;
  int axes = 3;  ///< with 2, z is 0

  METRIKOS_FN Real operator()(Index point, int axis) const {
    return axis < axes ? data[point * point_stride + axis * axis_stride] : 0;
  }
};

/// Small enough that sums of differences are finite.
template <class Real>
constexpr Real largest_coordinate = std::numeric_limits<Real>::max() / 4;

template <class Real>
METRIKOS_FN bool is_valid_coordinate(Real x) {
  return std::fabs(x) < largest_coordinate<Real>;
}

/// Small enough that sums of products are finite.
METRIKOS_FN bool is_valid_weight(double weight) { return std::fabs(weight) < 1e100; }

/// The image of `x` from 0 up to `side`. A side of 0 is open, and leaves `x` as it is.
template <class Real>
METRIKOS_FN Real wrapped(Real x, Real side) {
  if (!(side > 0 && (x < 0 || x >= side))) return x;
  x = std::fmod(x, side);
  return x >= 0 ? x : x + side < side ? x + side : 0;
}

/// An unsigned integer that sorts as `x` does.
template <class Real>
METRIKOS_FN scalar::Bits<Real> ordered_bits(Real x) {
  constexpr auto sign = scalar::Bits<Real>{1} << (8 * sizeof(Real) - 1);
  const auto bits = scalar::to_bits(x);
  return (bits & sign) != 0 ? ~bits : bits | sign;
}

inline double from_ordered_bits(std::uint64_t bits) {
  constexpr auto sign = std::uint64_t{1} << 63;
  return bit_cast<double>((bits & sign) != 0 ? bits ^ sign : ~bits);
}

}  // namespace metrikos::points
