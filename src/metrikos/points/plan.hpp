// What to count: the bins, the box and the norm.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "metrikos/core/portable.hpp"

namespace metrikos::points {

constexpr Index most_bins = 1'000'000;

enum class Norm { l2, l1, max };
enum class Kernel { automatic, cells, all_pairs };

using Sides = std::array<double, 3>;
using Counts = std::vector<Index>;

struct Plan {
  std::vector<double> edges;
  std::optional<Sides> box = {};
  Norm norm = Norm::l2;
  Kernel kernel = Kernel::automatic;  ///< the counts do not depend on it

  /// Throws InputError for edges that do not increase or pass half the box, and for a bad box.
  void check() const;

  /// xi against points spread evenly over the box, of which there would be `pairs` pairs in all.
  std::vector<double> correlation(const Counts& counts, double pairs) const;
};

Norm parse_norm(const std::string& name);

/// One side or three.
Sides as_sides(const std::vector<double>& sides);

/// `bins` + 1 edges, of which the first and the last are exact.
std::vector<double> spaced_edges(bool logarithmic, double first, double last, double bins);

/// The pairs among `size` points.
inline double pairs_among(Index size) { return static_cast<double>(size) * static_cast<double>(size - 1) / 2; }

/// (DD - 2 DR + RR)/RR, each over its number of pairs. NaN where RR is empty.
std::vector<double> landy_szalay(const Counts& dd, const Counts& dr, const Counts& rr, Index data,
                                 Index randoms);

/// Calls `body` with the norm as a type.
template <class Body>
auto with_norm(Norm norm, const Body& body) {
  if (norm == Norm::l1) return body(std::integral_constant<Norm, Norm::l1>());
  if (norm == Norm::max) return body(std::integral_constant<Norm, Norm::max>());
  return body(std::integral_constant<Norm, Norm::l2>());
}

}  // namespace metrikos::points
