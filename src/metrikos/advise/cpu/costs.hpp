// What a replacement costs on this processor, measured when it is first asked for.
#pragma once

#include <cmath>
#include <optional>
#include <string>

namespace metrikos::advise {

enum class SlowOperation { divide_f32, divide_f64, divide_u32, divide_u64, root_f32, root_f64 };

/// The time of a short loop with a multiplication, over its time with this operation.
double multiplication_over(SlowOperation operation);

/// Whether a function of libm is one of its single-precision ones.
bool takes_f32(const std::string& function);

/// The time of a loop over glibc's AVX2 version of a function of one argument, over its time with libm's.
/// Nothing where there is no such version.
std::optional<double> vector_over_scalar(const std::string& function);

/// The time of two overlapping kinds of work, as a smooth maximum: 1.26 times either when they are equal.
inline double overlapped(double a, double b) { return std::cbrt(a * a * a + b * b * b); }

/// The widest vector that compilers use here unless they are told otherwise.
int vector_bytes();

}  // namespace metrikos::advise
