// The geometry of periodic boxes with any angles.
#pragma once

#include <cmath>

#include "metrikos/points/plan.hpp"

namespace metrikos::points {

using Vector = std::array<double, 3>;

/// A box's edge vectors. One of zeros is an open side.
using Lattice = std::array<Vector, 3>;

/// A box as the user gives it: one side, or one for each axis, with infinity for an open one; three lengths and
/// the angles alpha, beta and gamma in degrees; or the edge vectors, row by row.
using BoxNumbers = std::vector<double>;

/// What a file says about the box of its points.
struct StatedBox {
  std::optional<Lattice> edges = {};
  bool is_periodic = false;   ///< the file says so, where others give only a size
  std::string why_none = {};  ///< why there are no edges
};

/// Throws InputError for numbers of none of those forms.
Lattice as_lattice(const BoxNumbers& numbers, int axes);

/// The first two edges, without their z.
Lattice in_plane(Lattice edges);

inline bool is_open(const Vector& edge) { return edge == Vector{}; }

/// Whether two edges differ by at most this part of their length.
bool are_alike(const Vector& a, const Vector& b, double tolerance);

/// As --box would give it.
std::string describe_box(const Lattice& edges, int axes);

/// Gives the plan this box and returns true, if each edge lies along its axis to within rounding. Otherwise the
/// plan gets an open space. Throws InputError for bins that pass half of a side. The time is constant.
bool set_upright_box(Plan& plan, const Lattice& edges);

/// A triclinic box. Its pairs are counted in open space, between the points in one cell and their periodic
/// images around it.
class TiltedBox {
 public:
  /// A translation of the lattice.
  struct Shift {
    Vector cells, by;
  };

  /// Throws InputError if the edges lie in one plane, or if the plan's bins could hold two images of a point.
  TiltedBox(const Lattice& edges, const Plan& plan);

  /// The area in a plane, and 0 if a side is open.
  double volume() const { return volume_; }

  /// A point's coordinates along the edges, which are from 0 to 1 inside the cell.
  Vector fractions_of(const double (&x)[3]) const;

  /// Moves a point into the cell.
  void wrap(double (&x)[3]) const;

  /// Those that can bring a point within reach of the cell. Of a shift and its opposite only one is listed: a
  /// pair that the other would join is found from its other end.
  const std::vector<Shift>& shifts() const { return shifts_; }

  /// Whether a point's image may be within reach of the cell.
  bool reaches(const Vector& fractions, const Shift& shift) const {
    bool near = true;
    for (int k = 0; k < 3; ++k) near &= std::fabs(fractions[k] + shift.cells[k] - 0.5) <= 0.5 + margins_[k];
    return near;
  }

 private:
  Lattice edges_, duals_;
  Vector margins_ = {};  ///< how far the bins reach past each pair of faces, in cells
  std::vector<Shift> shifts_;
  double volume_;
};

}  // namespace metrikos::points
