// Programs with one hot loop.
#include <array>
#include <atomic>
#include <cmath>

#include "program.hpp"

namespace {

/// Newton's steps towards a reciprocal, each of which waits for the last.
[[gnu::always_inline]] inline double refined(double x) {
#pragma GCC unroll 24
  for (int k = 0; k < 24; ++k) x *= 2 - 1.3 * x;
  return x;
}

/// The power is off the chain, so a product in its place gains little.
PROGRAM(moments) {
  const auto speeds = uniform_values<double>(given(8000));
  double state = given(0.5), moment = 0;
  for (int turn = 0; turn < 1200; ++turn) {
    for (const double speed : speeds) {
      state = refined(state);
      moment += after ? (speed * speed) * (speed * speed) : std::pow(speed, 4);  // cause: moments
    }
  }
  return state + moment;
}

/// The same for a count of evaluations that the threads share.
PROGRAM(census) {
  const int steps = given(3'000'000);
  std::atomic<long> calls = 0;
  double total = 0;
#pragma omp parallel reduction(+ : total)
  {
    double state = given(0.5);
    for (int step = 0; step < steps; ++step) {
      state = refined(refined(refined(state)));
      if (!after) ++calls;  // cause: census
    }
    if (after) calls += steps;
    total += state;
  }
  return total + static_cast<double>(calls);
}

/// The cosine transform of a density of points, one wave number at a time.
PROGRAM(spectrum) {
  const int count = given(6000);
  const auto x = uniform_values<double>(count);
  double total = 0;
  for (int wave = 0; wave < 12'000; ++wave) {
    const double number = 2e-4 * wave;
    PRAGMA_AFTER("omp simd reduction(+ : total)")
    for (int k = 0; k < count; ++k) total += std::cos(number * x[k]);  // cause: spectrum
  }
  return total;
}

/// The age of each star, in records of 96 bytes.
PROGRAM(stars) {
  struct Star {
    std::array<double, 11> rest = {};
    double age = 1;
  };
  const int count = given(1'500'000);
  std::vector<Star> all(count);
  std::vector<double> ages(count, 1);
  for (int step = 0; step < 90; ++step) {
    for (int k = 0; k < count; ++k) (after ? ages[k] : all[k].age) += 0.25;  // cause: stars
  }
  return after ? ages[count / 3] : all[count / 3].age;
}

/// The points within a radius of each probe.
PROGRAM(probes) {
  const int count = given(5000);
  const auto x = uniform_values<double>(count, 1), y = uniform_values<double>(count, 2);
  const double radius = given(0.25), limit = after ? radius * radius : radius;
  long inside = 0;
  for (int probe = 0; probe < 50'000; ++probe) {
    const double own_x = uniform(probe), own_y = uniform(probe + 1);
    for (int k = 0; k < count; ++k) {
      const double square = (x[k] - own_x) * (x[k] - own_x) + (y[k] - own_y) * (y[k] - own_y);
      inside += (after ? square : std::sqrt(square)) < limit ? 1 : 0;  // cause: probes
    }
  }
  return static_cast<double>(inside);
}

/// A sum of four long signals, which vectors cannot speed up much.
PROGRAM(mixer) {
  const int count = given(7'000'000);
  const std::vector<double> a(count, 1), b(count, 2), c(count, 3), d(count, 4);
  std::vector<double> mixed(count);
  for (int step = 0; step < 60; ++step) {
    PRAGMA_AFTER("omp simd")
    for (int k = 0; k < count; ++k) mixed[k] += a[k] + b[k] + c[k] + d[k];  // cause: mixer
  }
  return mixed[count / 2];
}

}  // namespace
