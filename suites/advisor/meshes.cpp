// Mini-applications on grids and meshes. In each, several loops share the time.
#include <algorithm>
#include <cmath>

#include "program.hpp"

namespace {

using Field = std::vector<double>;

/// Steepest descent with Jacobi's preconditioner, on a banded matrix, with a loop for each operation.
PROGRAM(descent) {
  const int band = given(1200), first = band, last = 2400 * band;
  Field diagonal = uniform_values<double>(last + band, 1), r = uniform_values<double>(last + band, 2);
  Field x(r.size()), z(r.size()), q(r.size());
  for (double& own : diagonal) own += 2;
  double step = 0;
  for (int turn = 0; turn < 40; ++turn) {
    double fit = 0, curvature = 0;
    for (int k = first; k < last; ++k) {  // cause: descent
      x[k] += step * z[k];                // cause: descent
      if (after) {
        r[k] -= step * q[k];
        z[k] = r[k] / diagonal[k];
        fit += r[k] * z[k];
      }
    }
    for (int k = first; !after && k < last; ++k) r[k] -= step * q[k];        // cause: descent
    for (int k = first; !after && k < last; ++k) z[k] = r[k] / diagonal[k];  // cause: descent
    for (int k = first; !after && k < last; ++k) fit += r[k] * z[k];         // cause: descent
    for (int k = first; k < last; ++k) {                                     // cause: descent
      q[k] = diagonal[k] * z[k] - z[k - band] - z[k + band];                 // cause: descent
      if (after) curvature += z[k] * q[k];
    }
    for (int k = first; !after && k < last; ++k) curvature += z[k] * q[k];  // cause: descent
    step = fit / curvature;
  }
  return sum_of(x);
}

/// Sound in a periodic sheet: halos, a stencil that runs down the columns, and an energy.
PROGRAM(sound) {
  const int n = given(2600), row = n + 2;
  Field now = uniform_values<double>(static_cast<std::size_t>(row) * row), then = now;
  double energy = 0;
  for (int step = 0; step < 14; ++step) {
    for (int k = 1; k <= n; ++k) {
      now[k] = now[n * row + k];
      now[(n + 1) * row + k] = now[row + k];
      now[k * row] = now[k * row + n];
      now[k * row + n + 1] = now[k * row + 1];
    }
    for (int outer = 1; outer <= n; ++outer) {
      for (int inner = 1; inner <= n; ++inner) {  // cause: sound
        const int k = after ? outer * row + inner : inner * row + outer;
        const double near = now[k - 1] + now[k + 1] + now[k - row] + now[k + row];  // cause: sound
        then[k] = 1.2 * now[k] + 0.2 * near - then[k];                              // cause: sound
      }
    }
    now.swap(then);
    for (const double own : now) energy += own * own;
  }
  return energy;
}

/// Gaussian elimination in the loop order of a Fortran code, and then back substitution.
PROGRAM(eliminate) {
  const int n = given(1150);
  Field a = uniform_values<double>(static_cast<std::size_t>(n) * n), x(n, 1), factor(n);
  for (int k = 0; k < n; ++k) a[k * n + k] += n;
  for (int k = 0; k < n; ++k) {
    for (int i = k + 1; i < n; ++i) {
      factor[i] = a[i * n + k] / a[k * n + k];
      x[i] -= factor[i] * x[k];
    }
    for (int outer = k + 1; outer < n; ++outer) {
      for (int inner = k + 1; inner < n; ++inner) {  // cause: eliminate
        const int i = after ? outer : inner, j = after ? inner : outer;
        a[i * n + j] -= factor[i] * a[k * n + j];  // cause: eliminate
      }
    }
  }
  for (int i = n - 1; i >= 0; --i) {
    for (int j = i + 1; j < n; ++j) x[i] -= a[i * n + j] * x[j];
    x[i] /= a[i * n + i];
  }
  return sum_of(x);
}

/// Radiation in a slab: emission by Stefan's law, its diffusion, and the matter's response.
PROGRAM(glow) {
  const int zones = given(30'000);
  Field heat = uniform_values<double>(zones), emitted(zones), light(zones), spread(zones);
  for (int step = 0; step < 1800; ++step) {
    for (int k = 0; k < zones; ++k) {
      const double own = heat[k];
      emitted[k] = after ? (own * own) * (own * own) : std::pow(own, 4);  // cause: glow
    }
    for (int k = 1; k < zones - 1; ++k) spread[k] = 0.6 * light[k] + 0.2 * (light[k - 1] + light[k + 1]);
    for (int k = 0; k < zones; ++k) light[k] = spread[k] + 0.01 * (emitted[k] - spread[k]);
    for (int k = 0; k < zones; ++k) heat[k] -= 0.01 * (emitted[k] - spread[k]);
  }
  return sum_of(heat);
}

/// Finite volumes on a badly numbered mesh: a flux through each face, and then an update of each cell.
PROGRAM(volumes) {
  struct Face {
    unsigned left, right;
  };
  const int cells = given(1 << 22);
  std::vector<Face> faces;
  Field mass(cells), change(cells);
  for (int cell = 0; cell < cells; ++cell) {
    mass[badly_numbered(cell, cells)] = uniform(cell);
    for (const int offset : {1, 2048})
      faces.push_back({badly_numbered(cell, cells), badly_numbered((cell + offset) & (cells - 1), cells)});
  }
  for (int step = 0; step < 12; ++step) {
    for (const Face face : faces) {                                    // cause: volumes
      const double flux = 0.1 * (mass[face.left] - mass[face.right]);  // cause: volumes
      change[face.left] -= flux;                                       // cause: volumes
      change[face.right] += flux;                                      // cause: volumes
    }
    for (int cell = 0; cell < cells; ++cell) {
      mass[cell] += change[cell];
      change[cell] = 0;
    }
  }
  return std::inner_product(mass.begin(), mass.end(), mass.begin(), 0.0);
}

/// Water columns over a sloping sea floor, so the deep ones all fall to the last thread.
PROGRAM(shelf) {
  const int columns = given(40'000);
  Field surface = uniform_values<double>(columns), bottom(columns);
  for (int step = 0; step < 200; ++step) {
#if AFTER
#pragma omp parallel for schedule(dynamic, 128)
#else
#pragma omp parallel for schedule(static)
#endif
    for (int k = 0; k < columns; ++k) {
      double salt = surface[k];
      for (int level = 4 + 160 * k / columns; level > 0; --level) salt = 0.99 * salt + 0.004;  // cause: shelf
      bottom[k] = salt;
    }
    for (int k = 1; k < columns; ++k) surface[k] = 0.5 * (bottom[k] + bottom[k - 1]);
  }
  return sum_of(surface);
}

}  // namespace
