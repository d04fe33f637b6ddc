// Programs whose data fits in a cache.
#include <algorithm>
#include <cmath>

#include "program.hpp"

namespace {

/// The sums for the correlation of two series, at each lag.
PROGRAM(correlation) {
  const int length = given(3000), lags = given(500);
  const auto x = uniform_values<double>(length), y = uniform_values<double>(length + lags, 1);
  double total = 0;
  for (int k = 0; k < 300 * lags; ++k) {
    const double* const later = &y[k % lags];
    double cross = 0, squares = 0;
    PRAGMA_AFTER("omp simd reduction(+ : cross, squares)")
    for (int i = 0; i < length; ++i) {
      cross += x[i] * later[i];        // cause: correlation
      squares += later[i] * later[i];  // cause: correlation
    }
    total += cross / std::sqrt(squares);
  }
  return total;
}

/// An explicit step of a reaction with diffusion.
PROGRAM(reaction) {
  const int n = given(2000);
  std::vector<float> u = uniform_values<float>(n), next = u;
  for (int step = 0; step < 200'000; ++step) {
    PRAGMA_AFTER("omp simd")
    for (int i = 1; i < n - 1; ++i)
      next[i] = u[i] + 0.2F * (u[i - 1] - 2 * u[i] + u[i + 1]) + 0.01F * u[i] * (1 - u[i]);  // cause: reaction
    u.swap(next);
  }
  return u[n / 2];
}

PROGRAM(likelihood) {
  const int bins = given(1500);
  const auto observed = uniform_values<double>(bins), signal = uniform_values<double>(bins, 1);
  double total = 0;
  for (int k = 0; k < 70'000; ++k) {
    const double strength = 1e-4 * k;
    double sum = 0;
    PRAGMA_AFTER("omp simd reduction(+ : sum)")
    for (int i = 0; i < bins; ++i) {
      const double expected = 1 + strength * signal[i];
      sum += expected - observed[i] * std::log(expected);  // cause: likelihood
    }
    total += sum;
  }
  return total;
}

/// A kernel estimate of a density, with a smoothing of the result that no change touches.
PROGRAM(density) {
  const int samples = given(700), places = given(400);
  const auto x = uniform_values<double>(samples);
  double smoothed = 0;
  for (int k = 0; k < 250 * places; ++k) {
    const double at = static_cast<double>(k % places) / places;
    double sum = 0;
    PRAGMA_AFTER("omp simd reduction(+ : sum)")
    for (int i = 0; i < samples; ++i) sum += std::exp(-20 * (x[i] - at) * (x[i] - at));  // cause: density
    for (int pass = 0; pass < 400; ++pass) smoothed = 0.999 * smoothed + 0.001 * sum;
  }
  return smoothed;
}

/// The power that a row of turbines gives, from the cube of the wind's speed.
PROGRAM(turbines) {
  const auto wind = uniform_values<double>(given(5000));
  double energy = 0;
  for (int hour = 0; hour < 7000; ++hour) {
    double wake = 1;
    for (const double free : wind) {
      const double speed = 3 + 9 * free * wake + 1e-3 * hour;
      energy += std::min(900.0, after ? speed * speed * speed : std::pow(speed, 3));  // cause: turbines
      wake = 0.5 * wake + 0.4;
    }
  }
  return energy;
}

/// Linear interpolation in a table with even steps.
PROGRAM(table) {
  const auto table = uniform_values<double>(1026), x = uniform_values<double>(given(3000), 1);
  const double step = given(1.0 / 1024), inverse = 1 / step;
  std::vector<double> y(x.size());
  double total = 0;
  for (std::size_t pass = 0; pass < 100'000; ++pass) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double place = after ? x[i] * inverse : x[i] / step;  // cause: table
      const int cell = static_cast<int>(place);
      y[i] = table[cell] + (place - cell) * (table[cell + 1] - table[cell]);
    }
    total += y[pass % y.size()];
  }
  return total;
}

/// The distance from each place to the nearest of some wells.
PROGRAM(wells) {
  const int wells = given(800);
  const auto x = uniform_values<double>(wells), y = uniform_values<double>(wells, 1);
  double total = 0;
  for (int k = 0; k < 400'000; ++k) {
    const double a = uniform(k), b = uniform(k + 1);
    double least = 9;
    int nearest = 0;
    for (int i = 0; i < wells; ++i) {
      const double squared = (x[i] - a) * (x[i] - a) + (y[i] - b) * (y[i] - b);
      const double distance = after ? squared : std::sqrt(squared);  // cause: wells
      if (distance >= least) continue;
      least = distance;
      nearest = i;
    }
    total += nearest + (after ? std::sqrt(least) : least);
  }
  return total;
}

/// A step of the midpoint rule for a small system, with new vectors for its stages.
PROGRAM(midpoint) {
  const std::size_t size = given(6);
  std::vector<double> state = uniform_values<double>(size), kept_slope(size), kept_middle(size);
  for (int step = 0; step < 15'000'000; ++step) {
    std::vector<double> new_slope(after ? 0 : size), new_middle(after ? 0 : size);  // cause: midpoint
    std::vector<double>&slope = after ? kept_slope : new_slope, &middle = after ? kept_middle : new_middle;
    for (std::size_t k = 0; k < size; ++k) slope[k] = state[size - 1 - k] - state[k];
    for (std::size_t k = 0; k < size; ++k) middle[k] = state[k] + 5e-8 * slope[k];
    for (std::size_t k = 0; k < size; ++k) state[k] += 1e-7 * (middle[size - 1 - k] - middle[k]);
  }  // cause: midpoint
  return state[0];
}

/// Random walks, each of which adds where it ends to one shared histogram.
PROGRAM(walks) {
  const int walks = given(30'000'000);
  std::vector<long> ends(17);
#pragma omp parallel num_threads(2)
  {
    std::vector<long> own(256);
#pragma omp for
    for (int k = 0; k < walks; ++k) {
      int end = 0;
      for (int step = 0; step < 4; ++step) end += static_cast<int>(5 * uniform(4UL * k + step));
      if (after) {
        ++own[end];
        continue;
      }
#pragma omp atomic  // cause: walks
      ++ends[end];  // cause: walks
    }
#pragma omp critical
    for (int end = 0; end < 17; ++end) ends[end] += own[end];
  }
  return static_cast<double>(ends[8]);
}

/// Pairs that are close, counted over a triangle that is split into two halves by rows.
PROGRAM(triangle) {
  const int n = given(45'000);
  std::vector<std::uint64_t> codes(n);
  for (int k = 0; k < n; ++k) codes[k] = static_cast<std::uint64_t>(0x1p40 * uniform(k));
  long close = 0;
#pragma omp parallel for num_threads(2) schedule(dynamic, after ? 50 : n / 2) reduction(+ : close)
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) close += (codes[i] ^ codes[j]) < 1UL << 34 ? 1 : 0;  // cause: triangle
  }
  return static_cast<double>(close);
}

}  // namespace
