// Mini-applications on grids and meshes. In each, several loops share the time.
#include <algorithm>
#include <array>
#include <cmath>

#include "program.hpp"

namespace {

using Field = std::vector<double>;

/// Conjugate gradients for a screened Poisson equation, with a loop for each operation.
PROGRAM(gradients) {
  const int side = given(1500), first = side, last = side * (side - 1);
  Field x(last + side), r = uniform_values<double>(x.size()), q(x.size());
  std::fill(r.begin(), r.begin() + first, 0);
  std::fill(r.begin() + last, r.end(), 0);
  Field p = r;
  double norm = std::inner_product(r.begin(), r.end(), r.begin(), 0.0);
  for (int step = 0; step < 40; ++step) {
    double curvature = 0, next = 0;
    for (int k = first; k < last; ++k) {                                     // cause: gradients
      q[k] = 4.01 * p[k] - p[k - 1] - p[k + 1] - p[k - side] - p[k + side];  // cause: gradients
      if (after) curvature += p[k] * q[k];
    }
    for (int k = first; !after && k < last; ++k) curvature += p[k] * q[k];  // cause: gradients
    const double alpha = norm / curvature;
    for (int k = first; k < last; ++k) {  // cause: gradients
      r[k] -= alpha * q[k];               // cause: gradients
      if (after) next += r[k] * r[k];
    }
    for (int k = first; !after && k < last; ++k) next += r[k] * r[k];  // cause: gradients
    const double beta = next / norm;
    for (int k = first; k < last; ++k) {  // cause: gradients
      x[k] += alpha * p[k];               // cause: gradients
      if (after) p[k] = r[k] + beta * p[k];
    }
    for (int k = first; !after && k < last; ++k) p[k] = r[k] + beta * p[k];  // cause: gradients
    norm = next;
  }
  return sum_of(x);
}

/// Heat in a periodic cube: halos, a stencil that was ported from Fortran, and a norm.
PROGRAM(heat) {
  const int n = given(170), row = n + 2, plane = row * row;
  Field u = uniform_values<double>(static_cast<std::size_t>(plane) * row), v(u.size());
  double change = 0;
  for (int step = 0; step < 10; ++step) {
    for (int a = 0; a < row; ++a) {
      for (int b = 0; b < row; ++b) {
        for (const auto& [start, stride] :
             {std::pair(a * row + b, plane), {a * plane + b, row}, {a * plane + b * row, 1}}) {
          u[start] = u[start + n * stride];
          u[start + (n + 1) * stride] = u[start + stride];
        }
      }
    }
    for (int outer = 1; outer <= n; ++outer) {
      for (int y = 1; y <= n; ++y) {
        for (int inner = 1; inner <= n; ++inner) {  // cause: heat
          const int k = y * row + (after ? outer * plane + inner : inner * plane + outer);
          const double near = u[k - 1] + u[k + 1] + u[k - row] + u[k + row];  // cause: heat
          v[k] = 0.4 * u[k] + 0.1 * (near + u[k - plane] + u[k + plane]);     // cause: heat
        }
      }
    }
    for (std::size_t k = 0; k < u.size(); ++k) change += (v[k] - u[k]) * (v[k] - u[k]);
    u.swap(v);
  }
  return change;
}

/// Alternating directions: a recurrence along each row, and then one down each column.
PROGRAM(sweeps) {
  const int n = given(3000);
  Field u = uniform_values<double>(static_cast<std::size_t>(n) * n);
  for (int step = 0; step < 6; ++step) {
    for (int y = 0; y < n; ++y) {
      for (int x = 1; x < n; ++x) u[y * n + x] = 0.7 * u[y * n + x] + 0.3 * u[y * n + x - 1];
    }
    for (int outer = 1; outer < n; ++outer) {
      for (int inner = 1; inner < n; ++inner) {  // cause: sweeps
        const int k = after ? outer * n + inner : inner * n + outer;
        u[k] = 0.7 * u[k] + 0.3 * u[k - n];  // cause: sweeps
      }
    }
  }
  return sum_of(u);
}

/// Lagrangian gas dynamics, whose equation of state has a whole exponent.
PROGRAM(shock) {
  const int zones = given(20'000);
  Field x(zones + 1), velocity(zones + 1), density(zones), pressure(zones);
  for (int k = 0; k <= zones; ++k) x[k] = k + 0.2 * uniform(k);
  for (int step = 0; step < 1400; ++step) {
    for (int k = 0; k < zones; ++k) density[k] = 1 / (x[k + 1] - x[k]);
    for (int k = 0; k < zones; ++k) {
      const double own = density[k];
      pressure[k] = after ? own * own * own : std::pow(own, 3);  // cause: shock
    }
    for (int k = 1; k < zones; ++k) velocity[k] = 0.99 * velocity[k] + 0.01 * (pressure[k - 1] - pressure[k]);
    for (int k = 1; k < zones; ++k) x[k] += 0.01 * velocity[k];
  }
  return sum_of(pressure);
}

/// Finite elements without a matrix: each element gathers its nodes into scratch, and then all nodes relax.
PROGRAM(elements) {
  const int side = given(200), corners = given(4);
  Field u = uniform_values<double>(static_cast<std::size_t>(side) * side), residual(u.size());
  Field kept_values(corners), kept_forces(corners);
  for (int step = 0; step < 300; ++step) {
    for (int e = 0; e < side * (side - 1) - 1; ++e) {
      const std::array<int, 4> nodes = {e, e + 1, e + side + 1, e + side};
      Field own_values(after ? 0 : corners), own_forces(after ? 0 : corners);  // cause: elements
      Field &values = after ? kept_values : own_values, &forces = after ? kept_forces : own_forces;
      for (int c = 0; c < corners; ++c) values[c] = u[nodes[c]];
      for (int c = 0; c < corners; ++c) forces[c] = values[(c + 1) & 3] + values[(c + 3) & 3] - 2 * values[c];
      for (int c = 0; c < corners; ++c) residual[nodes[c]] += forces[c];
    }  // cause: elements
    for (std::size_t k = 0; k < u.size(); ++k) {
      u[k] += 0.05 * residual[k];
      residual[k] = 0;
    }
  }
  return u[side + 7];
}

/// Chemistry on a grid. The cells of a flame, which lie in one half, take many more substeps.
PROGRAM(flame) {
  const int cells = given(60'000);
  Field fuel = uniform_values<double>(cells), mixed(cells);
  for (int step = 0; step < 50; ++step) {
#if AFTER
#pragma omp parallel for schedule(dynamic, 256)
#else
#pragma omp parallel for schedule(static)
#endif
    for (int k = 0; k < cells; ++k) {
      double own = fuel[k];
      for (int sub = k < cells / 3 ? 120 : 6; sub > 0; --sub) own -= 1e-4 * own * own;  // cause: flame
      mixed[k] = own;
    }
#pragma omp parallel for
    for (int k = 1; k < cells - 1; ++k) fuel[k] = 0.5 * mixed[k] + 0.25 * (mixed[k - 1] + mixed[k + 1]);
  }
  return sum_of(fuel);
}

}  // namespace
