// Mini-applications on particles and records. In each, several loops share the time.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "program.hpp"

namespace {

/// Molecular dynamics of a polymer melt whose beads are in no order: bonds, bends, and a step.
PROGRAM(melt) {
  struct Bead {
    float x, y, z, charge;
  };
  const int count = given(1 << 21);
  std::vector<Bead> at(count), speed(count);
  std::vector<std::array<unsigned, 4>> bonded(count);
  for (int place = 0; place < count; ++place) {
    const unsigned bead = badly_numbered(place, count);
    at[bead] = {static_cast<float>(uniform(place)), static_cast<float>(uniform(place + 1)), 0, 1};
    int k = 0;
    for (const int offset : {-2, -1, 1, 2})
      bonded[bead][k++] = badly_numbered((place + offset) & (count - 1), count);
  }
  double energy = 0;
  for (int step = 0; step < 16; ++step) {
    for (int i = 0; i < count; ++i) {
      Bead own = speed[i];
      for (const unsigned j : bonded[i]) {                         // cause: melt
        const float x = at[j].x - at[i].x, y = at[j].y - at[i].y;  // cause: melt
        const float pull = 0.01F / (1 + x * x + y * y);
        own.x += pull * x;
        own.y += pull * y;
      }
      speed[i] = own;
    }
    for (int i = 0; i < count; ++i) {
      at[i].x += speed[i].x;
      at[i].y += speed[i].y;
      energy += speed[i].x * speed[i].x + speed[i].y * speed[i].y;
    }
  }
  return energy;
}

/// A bucket sort: count the keys of each bucket, move them there, and check their order.
PROGRAM(buckets) {
  const std::uint64_t count = given(200'000), width = given(std::uint64_t{1} << 40);
  std::vector<std::uint64_t> keys(count), sorted(count);
  std::vector<std::uint16_t> homes(count);
  for (std::uint64_t k = 0; k < count; ++k) keys[k] = static_cast<std::uint64_t>(0x1p50 * uniform(k));
  const int shift = __builtin_ctzll(width);
  double rises = 0;
  for (int batch = 0; batch < 900; ++batch) {
    std::array<int, 1024> place = {};
    for (std::uint64_t k = 0; k < count; ++k)
      homes[k] = after ? keys[k] >> shift : keys[k] / width;  // cause: buckets
    for (const std::uint16_t home : homes) ++place[home];
    std::exclusive_scan(place.begin(), place.end(), place.begin(), 0);
    for (std::uint64_t k = 0; k < count; ++k) sorted[place[homes[k]]++] = keys[k];
    rises += sorted[batch] < sorted[batch + 1] ? 1 : 0;
  }
  return rises;
}

/// Neutrons that each keep a list of their collisions, and then a smoothing of the dose.
PROGRAM(neutrons) {
  constexpr int zones = 256;
  const int histories = given(40'000), collisions = given(6);
  std::vector<double> dose(zones), kept;
  for (int batch = 0; batch < 300; ++batch) {
    for (int k = 0; k < histories; ++k) {
      std::vector<double> own;
      std::vector<double>& track = after ? kept : own;
      track.clear();
      for (int c = 0; c < collisions; ++c) track.push_back(uniform(8 * k + c));  // cause: neutrons
      for (const double depth : track) dose[static_cast<int>(depth * zones)] += depth;
    }  // cause: neutrons
    for (int k = 1; k < zones; ++k) dose[k] = 0.5 * (dose[k] + dose[k - 1]);
  }
  return sum_of(dose);
}

/// A gas whose threads fill one histogram of speeds after each step.
PROGRAM(thermostat) {
  constexpr int bins = 2048;
  const int count = given(200'000);
  std::vector<double> x = uniform_values<double>(count, 1), v = uniform_values<double>(count, 2);
  std::vector<long> histogram(bins);
  long* const seen = histogram.data();
  for (int step = 0; step < 300; ++step) {
#pragma omp parallel for
    for (int k = 0; k < count; ++k) {
      v[k] -= 0.01 * x[k];
      x[k] += 0.01 * v[k];
    }
#if AFTER
#pragma omp parallel for reduction(+ : seen[:bins])
#else
#pragma omp parallel for
#endif
    for (int k = 0; k < count; ++k) {
      const int bin = static_cast<int>(500 * (v[k] + 2));
#if !AFTER
#pragma omp atomic  // cause: thermostat
#endif
      ++seen[bin];  // cause: thermostat
    }
  }
  const auto at_rest = seen[bins / 2];
  return static_cast<double>(at_rest);
}

/// Smoothed particles on a line: a density from all pairs, a pressure, and a step.
PROGRAM(droplets) {
  const int count = given(1500);
  std::vector<double> x = uniform_values<double>(count), density(count);
  for (int step = 0; step < 260; ++step) {
    for (int i = 0; i < count; ++i) {
      const double own = x[i];
      double sum = 0;
      PRAGMA_AFTER("omp simd reduction(+ : sum)")
      for (int j = 0; j < count; ++j) {                       // cause: droplets
        const double d = own - x[j], near = 1 - 0.5 * d * d;  // cause: droplets
        sum += near * near * near * (1 + 1.5 * d * d);        // cause: droplets
      }
      density[i] = sum;
    }
    for (int i = 1; i < count; ++i) x[i] += 1e-9 * (density[i] - density[i - 1]);
  }
  return sum_of(density);
}

/// Photons that fly, and are then tallied. The threads' tallies lie side by side.
PROGRAM(photons) {
  struct alignas(after ? 128 : 16) Tally {
    double absorbed = 0, escaped = 0;
  };
  const int count = given(100'000);
  std::vector<double> depth = uniform_values<double>(count, 1), weight = uniform_values<double>(count, 2);
  std::vector<Tally> tallies(omp_get_max_threads());
  for (int step = 0; step < 2500; ++step) {
#pragma omp parallel
    {
      Tally& own = tallies[omp_get_thread_num()];
#pragma omp for
      for (int k = 0; k < count; ++k) depth[k] = 3.7 * depth[k] * (1 - depth[k]);
#pragma omp for
      for (int k = 0; k < count; ++k) {
        own.absorbed += weight[k] * depth[k];  // cause: photons
        weight[k] = 0.5 + 0.4 * weight[k] * depth[k];
        own.escaped += weight[k];  // cause: photons
      }
    }
  }
  double total = 0;
  for (const Tally& own : tallies) total += own.absorbed + own.escaped;
  return total;
}

}  // namespace
