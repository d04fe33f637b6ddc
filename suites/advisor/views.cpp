// Programs on Kokkos.
#include <Kokkos_Core.hpp>

#include "program.hpp"

namespace {

/// The mass of each element, from its quadrature points, in a layout that was chosen for a GPU.
PROGRAM(quadrature) {
  const Kokkos::ScopeGuard guard;
  using Layout = std::conditional_t<after, Kokkos::LayoutRight, Kokkos::LayoutLeft>;
  const int elements = given(8000), points = given(729);
  const Kokkos::View<double**, Layout> density("density", elements, points), weight("weight", elements, points);
  const Kokkos::View<double*> mass("mass", elements);
  Kokkos::deep_copy(density, 2);
  Kokkos::deep_copy(weight, 0.5);
  for (int step = 0; step < 50; ++step) {
    Kokkos::parallel_for("element mass", elements, [=](int e) {
      double sum = 0;
      for (int q = 0; q < points; ++q) sum += density(e, q) * weight(e, q);  // cause: quadrature
      mass(e) += sum;
    });
  }
  return mass(7);
}

}  // namespace
