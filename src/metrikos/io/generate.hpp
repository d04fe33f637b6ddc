// Seeded inputs in HDF5. All ranks call these together; the contents do not depend on how many there are.
#pragma once

#include <string>

#include "metrikos/core/portable.hpp"
#include "metrikos/core/precision.hpp"

namespace metrikos::io {

struct Recipe {
  Index size = 0;
  std::uint64_t seed = 1;
  Precision precision = Precision::f64;
  double zeros = 0;  ///< the share of a distribution's elements that are zero, at the same places in p and q
  bool normalized = true;  ///< otherwise counts below 1000 in p, and below 3000 in q
  double box = 420;        ///< the side of the cube that holds the points
  double apart = 1;        ///< q is this share of draws of its own, and for the rest p's
  bool q_ends_in_zero = false;
};

/// `kind` is one of:
///   distributions  /p and /q, drawn uniformly
///   strings        /words of 3 to 14 letters, /names of 15 to 30, /addresses of 40 to 100
///   points         /points, N x 3, uniform, with BoxSize in /Header
void generate(const std::string& kind, const Recipe& recipe, const std::string& path, bool replace = true);

}  // namespace metrikos::io
