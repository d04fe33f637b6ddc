// Mini-applications on Kokkos.
#include <Kokkos_Core.hpp>

#include "program.hpp"

namespace {

using Array = Kokkos::View<double*>;

/// Predators and prey on a large grid, with a kernel for each term.
PROGRAM(plankton) {
  const Kokkos::ScopeGuard guard;
  const int cells = given(6'000'000);
  const Array prey("prey", cells), hunters("hunters", cells), eaten("eaten", cells);
  Kokkos::deep_copy(prey, 1);
  Kokkos::deep_copy(hunters, 0.5);
  const auto meet = [=](int k) { eaten(k) = 0.01 * prey(k) * hunters(k); };      // cause: plankton
  const auto graze = [=](int k) { prey(k) = 1.004 * prey(k) - eaten(k); };       // cause: plankton
  const auto breed = [=](int k) { hunters(k) = 0.99 * hunters(k) + eaten(k); };  // cause: plankton
  for (int step = 0; step < 60; ++step) {
    if (after) {
      Kokkos::parallel_for("step", cells, [=](int k) {
        meet(k);
        graze(k);
        breed(k);
      });
    } else {
      Kokkos::parallel_for("meet", cells, meet);    // cause: plankton
      Kokkos::parallel_for("graze", cells, graze);  // cause: plankton
      Kokkos::parallel_for("breed", cells, breed);  // cause: plankton
    }
  }
  return prey(3) + hunters(5);
}

/// A few hundred neurons, with four kernels and a fence in each of many steps.
PROGRAM(neurons) {
  const Kokkos::ScopeGuard guard;
  const int count = given(700);
  const Array volts("volts", count), gate("gate", count), current("current", count);
  const auto open = [=](int k) { gate(k) += 0.001 * (volts(k) - gate(k)); };  // cause: neurons
  const auto flow = [=](int k) { current(k) = 0.5 - gate(k); };               // cause: neurons
  const auto leak = [=](int k) { current(k) -= 0.2 * volts(k); };             // cause: neurons
  const auto charge = [=](int k) { volts(k) += 0.001 * current(k); };         // cause: neurons
  for (int step = 0; step < 150'000; ++step) {
    if (after) {
      Kokkos::parallel_for("step", count, [=](int k) {
        open(k);
        flow(k);
        leak(k);
        charge(k);
      });
    } else {
      Kokkos::parallel_for("open", count, open);      // cause: neurons
      Kokkos::parallel_for("flow", count, flow);      // cause: neurons
      Kokkos::parallel_for("leak", count, leak);      // cause: neurons
      Kokkos::parallel_for("charge", count, charge);  // cause: neurons
    }
    Kokkos::fence();
  }
  return volts(9);
}

}  // namespace
