#include "metrikos/points/lattice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "metrikos/points/geometry.hpp"

namespace metrikos::points {
namespace vectors {

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
double length(const Vector& a) { return std::sqrt(dot(a, a)); }

Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// a + times * b.
Vector plus(const Vector& a, double times, const Vector& b) {
  return {a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]};
}

Vector combination(const Vector& times, const Lattice& rows) {
  return plus(plus(plus({}, times[0], rows[0]), times[1], rows[1]), times[2], rows[2]);
}

/// The edges' dot products. An open side counts as a unit vector at right angles to the others.
Lattice gram_matrix(const Lattice& edges) {
  Lattice gram;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) gram[i][j] = i == j && is_open(edges[i]) ? 1 : dot(edges[i], edges[j]);
  }
  return gram;
}

double determinant(const Lattice& rows) { return dot(rows[0], cross(rows[1], rows[2])); }

/// The vectors whose dot products with a point are its fractions of the edges. That of an open side is 0.
Lattice duals_of(const Lattice& edges) {
  const Lattice gram = gram_matrix(edges);
  Lattice duals;
  for (int k = 0; k < 3; ++k) {
    const Vector cofactors = cross(gram[(k + 1) % 3], gram[(k + 2) % 3]);
    duals[k] = combination(plus({}, 1 / determinant(gram), cofactors), edges);
  }
  return duals;
}

/// Minkowski's reduction: the same lattice with the shortest edges, so that a sheared cell needs few images.
Lattice reduced(Lattice edges) {
  for (bool changed = true; changed;) {
    changed = false;
    for (int k = 0; k < 3; ++k) {
      Vector& edge = edges[k];
      const auto consider = [&](const Vector& other) {
        if (!(dot(other, other) < dot(edge, edge) * (1 - 1e-9))) return;
        edge = other;
        changed = true;
      };
      const Vector &a = edges[(k + 1) % 3], &b = edges[(k + 2) % 3];
      for (const Vector& other : {a, b}) {
        if (!is_open(other)) consider(plus(edge, -std::round(dot(edge, other) / dot(other, other)), other));
      }
      for (const double i : {-1, 1}) {
        for (const double j : {-1, 1}) consider(plus(plus(edge, i, a), j, b));
      }
    }
  }
  return edges;
}

}  // namespace vectors

namespace {

/// The region around a point that the bins cover: a ball in the plan's norm, or a cylinder along z.
class BinRegion {
 public:
  explicit BinRegion(const Plan& plan) : norm_(plan.norm), radius_(plan.edges.back()), height_(radius_) {
    if (!plan.has_columns()) return;
    const std::vector<double>* const along_z =
        scalar::with_second_axis(plan.second_axis().id, [&](auto axis) { return &axis.edges_along_z(plan); });
    is_cylinder_ = along_z != &plan.edges;
    height_ = along_z->back();
  }

  double reach_along(int axis) const { return axis == 2 ? height_ : radius_; }

  /// A bound on the dot product of its points with `direction`.
  double support(const Vector& direction) const {
    const auto [x, y, z] = direction;
    if (is_cylinder_) return radius_ * std::hypot(x, y) + height_ * std::fabs(z);
    return radius_ * (norm_ == Norm::l2 ? std::hypot(x, y, z) : std::fabs(x) + std::fabs(y) + std::fabs(z));
  }

  bool contains(const Vector& point) const {
    const double x = std::fabs(point[0]), y = std::fabs(point[1]), z = std::fabs(point[2]);
    if (is_cylinder_) return std::hypot(x, y) < radius_ && z < height_;
    return with_norm(norm_, [&](auto norm) {
      using Distance = scalar::Binning<decltype(norm)::value>;
      return Distance::combine(x, y, z) < Distance::separation_at(radius_);
    });
  }

 private:
  Norm norm_;
  double radius_, height_;
  bool is_cylinder_ = false;
};

/// In the crystallographers' setting: the first edge is along x, and the second is in the plane of x and y.
Lattice from_lengths_and_angles(const BoxNumbers& numbers) {
  constexpr double least_angle = 15;  // below it, the numbers are more likely tilts or radians
  Vector cosines;
  bool valid = true;
  for (int k = 0; k < 3; ++k) {
    valid &= numbers[k] > 0 && numbers[3 + k] >= least_angle && numbers[3 + k] < 180;
    cosines[k] = std::sin((90 - numbers[3 + k]) * (M_PI / 180));  // exactly 0 for a right angle
  }
  const auto [alpha, beta, gamma] = cosines;
  const double sine = std::sqrt(1 - gamma * gamma), y = (alpha - beta * gamma) / sine;
  const double z = std::sqrt(1 - beta * beta - y * y);
  if (!valid || !(z > 0)) {
    throw InputError(
        fmt::format("the six numbers of a triclinic box are three lengths and three angles in degrees, which "
                    "{} are not; for tilts, give the nine numbers of the edge vectors",
                    fmt::join(numbers, ",")));
  }
  return {vectors::plus({}, numbers[0], {1, 0, 0}), vectors::plus({}, numbers[1], {gamma, sine, 0}),
          vectors::plus({}, numbers[2], {beta, y, z})};
}

std::optional<Sides> sides_if_upright(const Lattice& edges) {
  constexpr double rounding = 0x1p-22;  // the cosine of 90 degrees, when that is off by a few ulp of f32
  Sides sides;
  for (int axis = 0; axis < 3; ++axis) {
    const Vector& edge = edges[axis];
    sides[axis] = is_open(edge) ? infinity : std::fabs(edge[axis]);
    for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
      if (!(std::fabs(edge[other]) <= rounding * sides[axis] && sides[axis] > 0)) return std::nullopt;
    }
  }
  return sides;
}

}  // namespace

Lattice as_lattice(const BoxNumbers& numbers, int axes) {
  const auto count = static_cast<int>(numbers.size());
  Lattice edges = {};
  if (count == 1 || count == 3 || count == axes) {
    for (int axis = 0; axis < axes; ++axis) {
      const double side = numbers[count == 1 ? 0 : axis];
      if (!(side > 0))
        throw InputError(fmt::format("a side of the box must be positive, or inf if it is open, not {}", side));
      edges[axis][axis] = side;
    }
  } else if (count == 6) {
    edges = from_lengths_and_angles(numbers);
  } else if (count == 9 || count == axes * axes) {
    const int width = count == 9 ? 3 : axes;
    for (int k = 0; k < count; ++k) edges[k / width][k % width] = numbers[k];
  } else {
    throw InputError(fmt::format(
        "a box has one side or three, three lengths and three angles, or the nine numbers of its edge vectors; "
        "not {} numbers",
        count));
  }
  for (Vector& edge : edges) {
    if (std::any_of(edge.begin(), edge.end(), [](double x) { return std::isinf(x); })) edge = {};
  }
  return axes == 2 ? in_plane(edges) : edges;
}

Lattice in_plane(Lattice edges) {
  edges[0][2] = edges[1][2] = 0;
  edges[2] = {};
  return edges;
}

bool are_alike(const Vector& a, const Vector& b, double tolerance) {
  return vectors::length(vectors::plus(a, -1, b)) <= tolerance * vectors::length(a);
}

std::string describe_box(const Lattice& edges, int axes) {
  const std::optional<Sides> sides = sides_if_upright(edges);
  BoxNumbers numbers;
  for (int k = 0; k < axes; ++k)
    sides ? numbers.push_back((*sides)[k])
          : void(numbers.insert(numbers.end(), &edges[k][0], &edges[k][0] + axes));
  return fmt::format("{:.7g}", fmt::join(numbers, ","));
}

bool set_upright_box(Plan& plan, const Lattice& edges) {
  plan.box = sides_if_upright(edges);
  if (!plan.box) return false;
  const BinRegion region(plan);
  for (int axis = 0; axis < plan.axes; ++axis) {
    if (!(2 * region.reach_along(axis) <= plan.box->at(axis))) plan.check();  // which finds the edge to blame
  }
  return true;
}

TiltedBox::TiltedBox(const Lattice& edges, const Plan& plan) {
  using namespace vectors;
  constexpr double slack = 1e-6;      // for the rounding of fractions, and of the edges as files print them
  constexpr double most_margin = 8;   // a ball that fits the lattice has a margin below 1
  constexpr double flattest = 1e-12;  // the square of the volume, over that of an upright box
  const Lattice gram = gram_matrix(edges);
  if (!(determinant(gram) > flattest * gram[0][0] * gram[1][1] * gram[2][2])) {
    throw InputError(fmt::format("the box {} has no volume: its edge vectors must be finite and independent",
                                 describe_box(edges, plan.axes)));
  }
  volume_ = std::fabs(plan.axes == 2 ? cross(edges[0], edges[1])[2] : determinant(edges));
  edges_ = reduced(edges);
  duals_ = duals_of(edges_);
  const auto refuse = [&](double distance) {
    throw InputError(
        fmt::format("the bins reach past half the box {}, in which a point is {:.7g} from its image",
                    describe_box(edges, plan.axes), distance));
  };
  const BinRegion region(plan);
  std::array<int, 3> most;  // the cells that a shift within twice the bins' reach can cross
  for (int k = 0; k < 3; ++k) {
    margins_[k] = region.support(duals_[k]) + slack;
    if (!(margins_[k] < most_margin)) refuse(length(edges_[k]));
    most[k] = is_open(edges_[k]) ? 0 : static_cast<int>(greater(2 * margins_[k], margins_[k] + 1));
  }
  for (int a = 0; a <= most[0]; ++a) {
    for (int b = a > 0 ? -most[1] : 0; b <= most[1]; ++b) {
      for (int c = a > 0 || b > 0 ? -most[2] : 1; c <= most[2]; ++c) {
        const Vector cells = {static_cast<double>(a), static_cast<double>(b), static_cast<double>(c)};
        const Vector by = combination(cells, edges_);
        if (region.contains(plus({}, 0.5 + slack, by))) refuse(length(by));
        shifts_.push_back({cells, by});
      }
    }
  }
}

Vector TiltedBox::fractions_of(const double (&x)[3]) const {
  const Vector point = {x[0], x[1], x[2]};
  return {vectors::dot(point, duals_[0]), vectors::dot(point, duals_[1]), vectors::dot(point, duals_[2])};
}

void TiltedBox::wrap(double (&x)[3]) const {
  Vector cells = fractions_of(x);
  for (double& fraction : cells) fraction = std::floor(fraction);
  const Vector by = vectors::combination(cells, edges_);
  for (int axis = 0; axis < 3; ++axis) x[axis] -= by[axis];
}

}  // namespace metrikos::points
