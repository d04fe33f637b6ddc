// Mini-applications on Kokkos.
#include <Kokkos_Core.hpp>

#include "program.hpp"

namespace {

using Array = Kokkos::View<double*>;

/// A tracer in an ocean model, with a kernel for each physical process.
PROGRAM(tracer) {
  const Kokkos::ScopeGuard guard;
  const int cells = given(5'000'000);
  const Array amount("amount", cells), source("source", cells), tendency("tendency", cells);
  Kokkos::deep_copy(source, 1);
  const auto force = [=](int k) { tendency(k) = 0.5 * source(k); };      // cause: tracer
  const auto decay = [=](int k) { tendency(k) -= 0.1 * amount(k); };     // cause: tracer
  const auto advance = [=](int k) { amount(k) += 0.01 * tendency(k); };  // cause: tracer
  for (int step = 0; step < 50; ++step) {
    if (after) {
      Kokkos::parallel_for("step", cells, [=](int k) {
        force(k);
        decay(k);
        advance(k);
      });
    } else {
      Kokkos::parallel_for("force", cells, force);      // cause: tracer
      Kokkos::parallel_for("decay", cells, decay);      // cause: tracer
      Kokkos::parallel_for("advance", cells, advance);  // cause: tracer
    }
  }
  return amount(7);
}

/// A small network of springs, with three kernels in each of many steps.
PROGRAM(springs) {
  const Kokkos::ScopeGuard guard;
  const int count = given(400);
  const Array x("x", count), v("v", count), f("f", count);
  Kokkos::deep_copy(x, 1);
  const auto pull = [=](int k) { f(k) = -x(k); };         // cause: springs
  const auto kick = [=](int k) { v(k) += 1e-5 * f(k); };  // cause: springs
  const auto move = [=](int k) { x(k) += 1e-5 * v(k); };  // cause: springs
  for (int step = 0; step < 100'000; ++step) {
    if (after) {
      Kokkos::parallel_for("step", count, [=](int k) {
        pull(k);
        kick(k);
        move(k);
      });
    } else {
      Kokkos::parallel_for("pull", count, pull);  // cause: springs
      Kokkos::parallel_for("kick", count, kick);  // cause: springs
      Kokkos::parallel_for("move", count, move);  // cause: springs
    }
  }
  return x(7);
}

}  // namespace
