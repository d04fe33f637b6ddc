// Mini-applications on particles and records. In each, several loops share the time.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "program.hpp"

namespace {

/// Molecular dynamics of a Lennard-Jones crystal, with a neighbour list, whose atoms are in no order.
PROGRAM(argon) {
  struct Vector {
    double x, y, z;
  };
  constexpr int side = 64, neighbours = 10;
  const int atoms = given(side * side * 128);
  std::vector<Vector> position(atoms), velocity(atoms), force(atoms);
  std::vector<unsigned> list(static_cast<std::size_t>(atoms) * neighbours);
  for (int site = 0; site < atoms; ++site) {
    const unsigned atom = badly_numbered(site, atoms);
    const int x = site % side, y = site / side % side, z = site / (side * side);
    position[atom] = {1.1 * x + 0.02 * uniform(site), 1.1 * y, 1.1 * z};
    int k = 0;
    for (const int offset : {1, side, side + 1, side * side, side * side + 1}) {
      for (const int sign : {-1, 1})
        list[atom * neighbours + k++] = badly_numbered((site + sign * offset) & (atoms - 1), atoms);
    }
  }
  double energy = 0;
  for (int step = 0; step < 12; ++step) {
    for (int i = 0; i < atoms; ++i) {
      const Vector a = position[i];
      Vector sum = {};
      for (int k = 0; k < neighbours; ++k) {                       // cause: argon
        const Vector& b = position[list[i * neighbours + k]];      // cause: argon
        const double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;  // cause: argon
        const double inverse = 1 / (x * x + y * y + z * z), sixth = inverse * inverse * inverse;
        const double push = 48 * sixth * (sixth - 0.5) * inverse;
        sum = {sum.x + push * x, sum.y + push * y, sum.z + push * z};
      }
      force[i] = sum;
    }
    for (int i = 0; i < atoms; ++i) {
      Vector &v = velocity[i], &r = position[i];
      v = {v.x + 0.002 * force[i].x, v.y + 0.002 * force[i].y, v.z + 0.002 * force[i].z};
      r = {r.x + 0.002 * v.x, r.y + 0.002 * v.y, r.z + 0.002 * v.z};
      energy += v.x * v.x + v.y * v.y + v.z * v.z;
    }
  }
  return energy;
}

/// Particles in cells: deposit the charge, integrate the field, and push.
PROGRAM(plasma) {
  constexpr int cells = 512;
  const int count = given(300'000);
  std::vector<double> x = uniform_values<double>(count), v(count), field(cells);
  for (int step = 0; step < 90; ++step) {
    std::array<int, cells> charges = {};
    int* const charge = charges.data();
#if AFTER
#pragma omp parallel for reduction(+ : charge[:cells])
#else
#pragma omp parallel for
#endif
    for (int k = 0; k < count; ++k) {
      const int cell = static_cast<int>(x[k] * cells) & (cells - 1);
#if !AFTER
#pragma omp atomic  // cause: plasma
#endif
      ++charge[cell];  // cause: plasma
    }
    for (int c = 1; c < cells; ++c) field[c] = field[c - 1] + 1.0 * charge[c] / count - 1.0 / cells;
#pragma omp parallel for
    for (int k = 0; k < count; ++k) {
      v[k] += 0.1 * field[static_cast<int>(x[k] * cells) & (cells - 1)];
      x[k] += 0.1 * v[k];
    }
  }
  return sum_of(x);
}

/// A radix sort. Threads count each digit together, and then one moves the keys.
PROGRAM(radix) {
  constexpr int digits = 256;
  const int count = given(1'000'000);
  std::vector<unsigned> keys(count), moved(count);
  double medians = 0;
  for (int batch = 0; batch < 8; ++batch) {
    for (int k = 0; k < count; ++k) keys[k] = static_cast<unsigned>(0x1p32 * uniform(batch * count + k));
    for (int shift = 0; shift < 32; shift += 8) {
      std::array<int, digits> counts = {};
      int* const place = counts.data();
#if AFTER
#pragma omp parallel for reduction(+ : place[:digits])
#else
#pragma omp parallel for
#endif
      for (int k = 0; k < count; ++k) {
#if !AFTER
#pragma omp atomic  // cause: radix
#endif
        ++place[keys[k] >> shift & (digits - 1)];  // cause: radix
      }
      std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0);
      for (const unsigned key : keys) moved[place[key >> shift & (digits - 1)]++] = key;
      keys.swap(moved);
    }
    medians += keys[count / 2];
  }
  return medians;
}

/// Point vortices in a plane: all pairs, and then a step.
PROGRAM(vortices) {
  const int count = given(2000);
  auto x = uniform_values<float>(count, 1), y = uniform_values<float>(count, 2);
  std::vector<float> u(count), v(count);
  for (int step = 0; step < 90; ++step) {
    for (int i = 0; i < count; ++i) {
      const float own_x = x[i], own_y = y[i];
      float along = 0, across = 0;
      PRAGMA_AFTER("omp simd reduction(+ : along, across)")
      for (int j = 0; j < count; ++j) {                       // cause: vortices
        const float dx = own_x - x[j], dy = own_y - y[j];     // cause: vortices
        const float swirl = 1 / (dx * dx + dy * dy + 0.01F);  // cause: vortices
        along -= swirl * dy;                                  // cause: vortices
        across += swirl * dx;                                 // cause: vortices
      }
      u[i] = along;
      v[i] = across;
    }
    for (int i = 0; i < count; ++i) {
      x[i] += 1e-7F * u[i];
      y[i] += 1e-7F * v[i];
    }
  }
  return sum_of(x) + sum_of(y);
}

/// PageRank on a graph whose links are mostly local, but whose pages are in no order.
PROGRAM(pages) {
  constexpr int links = 4;
  const int count = given(1 << 21);
  std::vector<unsigned> from(static_cast<std::size_t>(count) * links);
  for (int page = 0; page < count; ++page) {
    const unsigned own = badly_numbered(page, count);
    for (int k = 0; k < links; ++k)
      from[own * links + k] = badly_numbered((page + 7 * k + 1) & (count - 1), count);
  }
  std::vector<double> rank(count, 1), share(count);
  for (int step = 0; step < 14; ++step) {
    for (int page = 0; page < count; ++page) share[page] = 0.8 * rank[page] / links;
    for (int page = 0; page < count; ++page) {
      double sum = 0.1;
      for (int k = 0; k < links; ++k) sum += share[from[page * links + k]];  // cause: pages
      rank[page] = sum;
    }
  }
  return sum_of(rank);
}

/// k-means on a line. The threads' sums for a centre lie side by side.
PROGRAM(means) {
  constexpr int centres = 4, most_threads = 64, apart = after ? 16 : 1;
  const int count = given(500'000);
  const auto x = uniform_values<double>(count);
  std::vector<int> nearest(count);
  std::array<double, centres> centre = {0.1, 0.2, 0.3, 0.4};
  for (int step = 0; step < 130; ++step) {
    const double low = (centre[0] + centre[1]) / 2, middle = (centre[1] + centre[2]) / 2,
                 high = (centre[2] + centre[3]) / 2;
    std::vector<double> sums(std::size_t{centres} * most_threads * apart), sizes(sums.size());
#pragma omp parallel num_threads(std::min(omp_get_max_threads(), most_threads))
    {
#pragma omp for
      for (int k = 0; k < count; ++k) nearest[k] = int{x[k] > low} + int{x[k] > middle} + int{x[k] > high};
      const int thread = omp_get_thread_num();
#pragma omp for
      for (int k = 0; k < count; ++k) {
        const int slot = (nearest[k] * most_threads + thread) * apart;
        sums[slot] += x[k];  // cause: means
        sizes[slot] += 1;    // cause: means
      }
    }
    for (int c = 0; c < centres; ++c) {
      const int first = c * most_threads * apart, last = first + most_threads * apart;
      centre[c] = std::accumulate(sums.begin() + first, sums.begin() + last, 0.0) /
                  std::accumulate(sizes.begin() + first, sizes.begin() + last, 0.0);
    }
  }
  return centre[1];
}

}  // namespace
