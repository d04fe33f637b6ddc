// What to count: the bins, the box and the norm.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "metrikos/core/error.hpp"
#include "metrikos/core/portable.hpp"

namespace metrikos::points {

constexpr Index most_bins = 1'000'000;

/// The table of binnings. Each row has a file of its name in binnings/. New rows go last.
#define METRIKOS_BINNINGS(ROW) ROW(l2) ROW(l1) ROW(max)

#define METRIKOS_ROW(name) name,
enum class Norm { METRIKOS_BINNINGS(METRIKOS_ROW) };
#undef METRIKOS_ROW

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

  /// xi = counts / expected - 1, where `pairs` pairs of uniform points in the box give the expected counts.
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
#define METRIKOS_ROW(name) \
  case Norm::name: return body(std::integral_constant<Norm, Norm::name>());
  switch (norm) { METRIKOS_BINNINGS(METRIKOS_ROW) }
#undef METRIKOS_ROW
  throw InputError("the norm is not one of the values of Norm");
}

}  // namespace metrikos::points
