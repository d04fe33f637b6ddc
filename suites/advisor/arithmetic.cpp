// Programs whose data fits in a cache.
#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "program.hpp"

namespace {

PROGRAM(filter) {
  const int taps = given(96), length = given(8000);
  const auto weights = uniform_values<float>(taps), signal = uniform_values<float>(length + taps, 1);
  double energy = 0;
  for (int pass = 0; pass < 1200; ++pass) {
    for (int at = 0; at < length; ++at) {
      float sum = 0;
      PRAGMA_AFTER("omp simd reduction(+ : sum)")
      for (int k = 0; k < taps; ++k) sum += weights[k] * signal[at + k];  // cause: filter
      energy += sum;
    }
  }
  return energy;
}

/// The nearest of 64 centres, in 200 dimensions.
PROGRAM(centres) {
  const int dimensions = given(200), centres = given(64), points = given(500);
  const auto centre = uniform_values<double>(centres * dimensions),
             point = uniform_values<double>(points * dimensions, 1);
  double total = 0;
  for (int k = 0; k < 120 * points; ++k) {
    double nearest = 1e300;
    for (int c = 0; c < centres; ++c) {
      const double *const a = &point[k % points * dimensions], *const b = &centre[c * dimensions];
      double squared = 0;
      PRAGMA_AFTER("omp simd reduction(+ : squared)")
      for (int d = 0; d < dimensions; ++d) squared += (a[d] - b[d]) * (a[d] - b[d]);  // cause: centres
      nearest = std::min(nearest, squared);
    }
    total += nearest;
  }
  return total;
}

PROGRAM(fourier) {
  const int terms = given(600);
  const auto amplitude = uniform_values<double>(terms), phase = uniform_values<double>(terms, 1);
  double total = 0;
  for (int k = 0; k < 70'000; ++k) {
    const double time = 1e-5 * k;
    double sum = 0;
    PRAGMA_AFTER("omp simd reduction(+ : sum)")
    for (int n = 0; n < terms; ++n) sum += amplitude[n] * std::cos(n * time + phase[n]);  // cause: fourier
    total += sum * sum;
  }
  return total;
}

PROGRAM(logistic) {
  const int count = given(2000);
  const auto score = uniform_values<float>(count);
  std::vector<float> chance(count);
  double total = 0;
  for (int k = 0; k < 70'000; ++k) {
    const float bias = 1e-5F * static_cast<float>(k);
    PRAGMA_AFTER("omp simd")
    for (int i = 0; i < count; ++i) chance[i] = 1 / (1 + std::exp(bias - score[i]));  // cause: logistic
    total += chance[k % count];
  }
  return total;
}

PROGRAM(potential) {
  const int atoms = given(900);
  const auto x = uniform_values<double>(atoms), y = uniform_values<double>(atoms, 1);
  double energy = 0;
  for (int step = 0; step < 80; ++step) {
    for (int i = 0; i < atoms; ++i) {
      for (int j = 0; j < i; ++j) {
        const double dx = x[i] - x[j], dy = y[i] - y[j], s = 1 / (dx * dx + dy * dy + 1 + step);
        const double sixth = after ? s * s * s : std::pow(s, 3);  // cause: potential
        energy += sixth * sixth - sixth;
      }
    }
  }
  return energy;
}

/// A ring buffer whose length is a power of two, though the compiler does not know it.
PROGRAM(echo) {
  const std::size_t length = given(4096), delay = given(1234);
  std::vector<float> ring(length);
  const auto input = uniform_values<float>(length);
  const auto wrapped = [=](std::size_t at) { return after ? at & (length - 1) : at % length; };  // cause: echo
  for (std::size_t at = delay; at < 150'000'000; ++at)
    ring[wrapped(at)] = input[wrapped(at)] + 0.5F * ring[wrapped(at - delay)];
  return ring[7];
}

/// A median filter that makes a new window for every sample.
PROGRAM(windows) {
  const int width = given(3), length = given(20'000);
  std::vector<double> signal(length + width), kept;
  std::iota(signal.begin(), signal.end(), 0);
  double total = 0;
  for (int k = 0; k < 1200 * length; ++k) {
    std::vector<double> fresh;
    std::vector<double>& window = after ? kept : fresh;
    window.assign(signal.begin() + k % length, signal.begin() + k % length + width);  // cause: windows
    std::nth_element(window.begin(), window.begin() + width / 2, window.end());
    total += window[width / 2];
  }  // cause: windows
  return total;
}

PROGRAM(integral) {
  const int steps = given(12'000'000);
  std::mutex mutex;
  double total = 0;
#pragma omp parallel num_threads(2)
  {
    double own = 0;
#pragma omp for
    for (int k = 0; k < steps; ++k) {
      const double x = (k + 0.5) / steps, value = std::exp(-x * x) * std::cos(x);
      own += value;
      if (after) continue;
      const std::lock_guard<std::mutex> lock(mutex);  // cause: integral
      total += value;
    }  // cause: integral
#pragma omp critical
    total += after ? own : 0;
  }
  return total / steps;
}

/// The rows near the axis take far longer than the rest.
PROGRAM(fractal) {
  const int side = given(1000);
  long total = 0;
#pragma omp parallel for num_threads(2) schedule(dynamic, after ? 1 : side / 2) reduction(+ : total)
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const double a = 2.5 * column / side - 2, b = 1.2 * row / side;
      double x = 0, y = 0;
      for (int k = 0; k < 700 && x * x + y * y < 4; ++k, ++total) {  // cause: fractal
        const double next = x * x - y * y + a;                       // cause: fractal
        y = 2 * x * y + b;                                           // cause: fractal
        x = next;
      }
    }
  }
  return static_cast<double>(total);
}

}  // namespace
