// Views as an application would make them, with no help from the library.
#pragma once

#include <gtest/gtest.h>

#include "metrikos/core/error.hpp"
#include "metrikos/core/kokkos.hpp"

namespace metrikos {

/// Gives the View the values `element(i, j)`, with j = 0 at rank 1.
template <class V, class Element>
V filled(const V& view, const Element& element) {
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < view.extent(0); ++i) {
    for (std::size_t j = 0; j < view.extent(1); ++j) host.access(i, j) = element(i, j);
  }
  Kokkos::deep_copy(view, host);
  return view;
}

template <class V>
auto on_host(const V& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// The message of the InputError that `call` throws.
template <class Call>
std::string refusal(const Call& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace metrikos
