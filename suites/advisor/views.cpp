// Programs on Kokkos.
#include <Kokkos_Core.hpp>

#include "program.hpp"

namespace {

/// A layout that was chosen for a GPU.
PROGRAM(spectra) {
  const Kokkos::ScopeGuard guard;
  using Layout = std::conditional_t<after, Kokkos::LayoutRight, Kokkos::LayoutLeft>;
  const int pixels = given(6000), bands = given(1200);
  const Kokkos::View<float**, Layout> flux("flux", pixels, bands);
  const Kokkos::View<float*> gain("gain", bands);
  Kokkos::deep_copy(flux, 1);
  Kokkos::deep_copy(gain, 0.99F);
  for (int pass = 0; pass < 50; ++pass) {
    Kokkos::parallel_for("calibrate", pixels, [=](int pixel) {
      for (int band = 0; band < bands; ++band)
        flux(pixel, band) = flux(pixel, band) * gain(band) + 0.5F;  // cause: spectra
    });
  }
  return flux(7, 7);
}

}  // namespace
