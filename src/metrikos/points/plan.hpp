// What to count: the bins, the box and the kind of points.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "metrikos/core/error.hpp"
#include "metrikos/core/portable.hpp"

namespace metrikos::points {

constexpr Index most_bins = 1'000'000, most_patches = 2'000;

/// The table of norms. Each row has a file of its name in binnings/. New rows go last.
#define METRIKOS_BINNINGS(ROW) ROW(l2) ROW(l1) ROW(max)

#define METRIKOS_ROW(name) name,
enum class Norm { METRIKOS_BINNINGS(METRIKOS_ROW) };
#undef METRIKOS_ROW

/// The table of 2-D binnings. A row has the name of the second axis; the option that asks for it, in C++,
/// Python and on the command line; that option's type, which is a number of equal bins from 0 to 1 or a list of
/// edges; the struct in binnings/; and the option's help.
#define METRIKOS_SECOND_AXES(ROW)                                                        \
  ROW(mu, mu_bins, Index, MuAxis, "Divide each bin of s by mu, and give the multipoles") \
  ROW(pi, pi_edges, std::vector<double>, PiAxis,                                         \
      "E0,E1,... or lin:MIN:MAX:COUNT along the line of sight. The other edges are then of rp; gives wp")

#define METRIKOS_ROW(name, ...) name,
enum class SecondAxis { none, METRIKOS_SECOND_AXES(METRIKOS_ROW) };
#undef METRIKOS_ROW

#define METRIKOS_SECOND_AXIS_OPTION(name, option, Type, ...) Type option = {};

struct SecondAxisInfo {
  SecondAxis id;
  const char *name, *option, *help;
};

/// Calls `body(info, member)` for each of those options of a Plan.
template <class Options, class Body>
void for_each_second_axis(Options& options, const Body& body) {
#define METRIKOS_ROW(name, option, Type, Struct, help) \
  body(SecondAxisInfo{SecondAxis::name, #name, #option, help}, options.option);
  METRIKOS_SECOND_AXES(METRIKOS_ROW)
#undef METRIKOS_ROW
}

enum class Kernel { automatic, cells, all_pairs };

/// What mu and pi are measured along: the z axis, or the direction from the origin to a pair's midpoint.
enum class LineOfSight { z, midpoint };

/// An infinite side is open.
using Sides = std::array<double, 3>;
using Counts = std::vector<Index>;

/// A histogram of pairs, row by row.
struct Tally {
  Counts counts;
  std::vector<double> weighted = {};  ///< the sums of the pairs' weights; empty if the points have none
};

struct Plan {
  std::vector<double> edges;
  std::optional<Sides> box = {};
  Norm norm = Norm::l2;
  Kernel kernel = Kernel::automatic;  ///< the counts do not depend on it

  // mu_bins, pi_edges and so on. With one of them, `edges` make the rows of a table: bins of s, or of rp.
  METRIKOS_SECOND_AXES(METRIKOS_SECOND_AXIS_OPTION)
  std::optional<LineOfSight> los = {};  ///< by default z, and the midpoint on the sky
  bool sky = false;                     ///< points are RA, Dec and distance, or only RA and Dec
  std::optional<double> omega_m = {};   ///< with it, a redshift stands in place of the distance

  // These follow from the inputs.
  int axes = 3;  ///< 2 in a plane, and for angles on the sky
  bool weighted = false;
  Index patches = 0;  ///< the number of jackknife regions (unrelated to the ranks' subdomains)

  Index rows() const { return static_cast<Index>(edges.size()) - 1; }
  /// The second axis that the options select. Its id is `none` if there is none.
  SecondAxisInfo second_axis() const;
  bool has_columns() const { return second_axis().id != SecondAxis::none; }
  Index columns() const;
  /// Empty without columns.
  std::vector<double> column_edges() const;
  Index bins() const { return rows() * columns(); }

  /// Only counts by distance, which have the fastest kernel.
  bool is_plain() const { return !weighted && !has_columns(); }
  /// Whether f32 points may be counted in f32.
  bool allows_f32() const { return is_plain() && !sky; }
  bool is_angular() const { return sky && axes == 2; }
  bool about_midpoint() const { return has_columns() && (los ? *los == LineOfSight::midpoint : sky); }

  /// The side of the box along an axis, or 0 where space is open.
  double period(int axis) const { return box && axis < axes && box->at(axis) < infinity ? box->at(axis) : 0; }
  /// The box's volume or area, or 0 if a side is open.
  double volume() const { return period(0) * period(1) * (axes == 3 ? period(2) : 1); }
  /// The distance at an edge: for an angle in degrees, its chord on the unit sphere.
  double distance_at(double edge) const;
  /// The distance from which no pair is counted.
  double reach() const;

  /// Throws InputError for edges that do not increase or pass half the box, a bad box, and options that clash.
  void check() const;
};

Norm parse_norm(const std::string& name);

LineOfSight parse_line_of_sight(const std::string& name);

/// `bins` + 1 edges, of which the first and the last are exact.
std::vector<double> spaced_edges(bool logarithmic, double first, double last, double bins);

/// The pairs among `size` points.
inline double pairs_among(Index size) { return static_cast<double>(size) * static_cast<double>(size - 1) / 2; }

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
