#pragma once

#include <string>

#include "metrikos/core/error.hpp"

namespace metrikos {

enum class Precision { f32, f64 };

template <class Real>
constexpr Precision precision_of = sizeof(Real) == 4 ? Precision::f32 : Precision::f64;

inline const char* name(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

inline Precision parse_precision(const std::string& text) {
  if (text == "f32") return Precision::f32;
  if (text == "f64") return Precision::f64;
  throw InputError("the precision must be f32 or f64, not '" + text + "'");
}

/// Calls `body` with a float or a double, whose type it is to use.
template <class Body>
auto with_real(Precision precision, Body&& body) {
  return precision == Precision::f32 ? body(float{}) : body(double{});
}

}  // namespace metrikos
