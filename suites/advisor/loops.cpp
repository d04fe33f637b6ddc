// Programs with one hot loop.
#include <array>
#include <atomic>
#include <cmath>

#include "program.hpp"

namespace {

/// A damped map, which takes some 200 cycles that each depend on the last.
[[gnu::always_inline]] inline double relaxed(double x) {
#pragma GCC unroll 16
  for (int k = 0; k < 16; ++k) x = 2.8 * x * (1 - x) + 1e-3;
  return x;
}

/// The power is off the chain, so a product in its place gains little.
PROGRAM(orbit) {
  const auto radii = uniform_values<double>(given(10'000));
  double state = given(0.3), volume = 0;
  for (int turn = 0; turn < 1000; ++turn) {
    for (const double radius : radii) {
      state = relaxed(state);
      volume += after ? radius * radius * radius : std::pow(radius, 3);  // cause: orbit
    }
  }
  return state + volume;
}

/// The same for a counter of progress that the threads share.
PROGRAM(progress) {
  const int steps = given(5'000'000);
  std::atomic<long> done = 0;
  double total = 0;
#pragma omp parallel reduction(+ : total)
  {
    double state = given(0.3);
    for (int step = 0; step < steps; ++step) {
      state = relaxed(relaxed(state));
      if (!after) done.fetch_add(1, std::memory_order_relaxed);  // cause: progress
    }
    if (after) done += steps;
    total += state;
  }
  return total + static_cast<double>(done);
}

/// Reaction rates, by Arrhenius's law.
PROGRAM(rates) {
  const int count = given(4000);
  const auto barrier = uniform_values<double>(count, 1), amount = uniform_values<double>(count, 2);
  double total = 0;
  for (int step = 0; step < 22'000; ++step) {
    const double coldness = 1 + 1e-4 * step;
    PRAGMA_AFTER("omp simd reduction(+ : total)")
    for (int k = 0; k < count; ++k) total += amount[k] * std::exp(-coldness * barrier[k]);  // cause: rates
  }
  return total;
}

/// The balance of each account, from records of 160 bytes.
PROGRAM(ledger) {
  struct Account {
    double balance = 2;
    std::array<char, 152> address = {};
  };
  const int count = given(1'000'000);
  const std::vector<Account> accounts(count);
  const std::vector<double> balances(count, 2);
  double total = 0;
  for (int day = 0; day < 70; ++day) {
    for (int k = 0; k < count; ++k)
      total += day * (after ? balances[k] : accounts[k].balance);  // cause: ledger
  }
  return total;
}

/// A ring buffer whose length is a power of two that the compiler does not know.
PROGRAM(ring) {
  const std::size_t length = given(1024), steps = given(150'000'000);
  std::vector<unsigned> echo(length, 1);
  for (std::size_t k = 0; k < steps; ++k)
    echo[after ? k * 5 & (length - 1) : k * 5 % length] += 3;  // cause: ring
  return sum_of(echo);
}

/// A running mean of long signals, which vectors cannot speed up much.
PROGRAM(blend) {
  const int count = given(9'000'000);
  std::vector<double> mean(count, 1), signal(count, 2), gain(count, 3);
  for (int step = 0; step < 30; ++step) {
    PRAGMA_AFTER("omp simd")
    for (int k = 0; k < count; ++k) mean[k] = 0.9 * mean[k] + gain[k] * signal[k];  // cause: blend
  }
  return mean[count / 2];
}

}  // namespace
