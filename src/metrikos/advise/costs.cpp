#include "metrikos/advise/costs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "metrikos/math/isa.hpp"
#include "metrikos/math/stopwatch.hpp"

namespace metrikos::advise {
namespace {

/// The loads and stores are volatile, which keeps the loop scalar and whole.
template <class T, class Operation>
double least_time(const Operation& operation) {
  std::array<volatile T, 1024> in{}, out{};
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<T>(1000003 + 7919 * i);
  const T other = in[1] / 1000;
  double least = 1e9;
  for (int round = 0; round < 400; ++round) {
    const Stopwatch watch;
    for (int repeat = 0; repeat < 16; ++repeat) {
      for (std::size_t i = 0; i < in.size(); ++i) out[i] = operation(static_cast<T>(in[i]), other);
    }
    least = std::min(least, watch.seconds());
  }
  return least;
}

template <class T, class Operation>
double against_multiplying(const Operation& operation) {
  static const double ratio = std::min(1.0, least_time<T>(std::multiplies<T>()) / least_time<T>(operation));
  return ratio;
}

}  // namespace

double multiplication_over(SlowOperation operation) {
  const auto root = [](auto x, auto /*other*/) { return std::sqrt(x); };
  switch (operation) {
    case SlowOperation::divide_f32: return against_multiplying<float>(std::divides<>());
    case SlowOperation::divide_f64: return against_multiplying<double>(std::divides<>());
    case SlowOperation::divide_integer: return against_multiplying<unsigned>(std::divides<>());
    case SlowOperation::root_f32: return against_multiplying<float>(root);
    default: return against_multiplying<double>(root);
  }
}

int vector_bytes() { return available_isas().front() <= Isa::avx2 ? 32 : 16; }

}  // namespace metrikos::advise
