#include "metrikos/advise/cpu/costs.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "metrikos/core/isa.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::advise {
namespace {

constexpr std::size_t length = 1024;

/// The median ratio of alternating rounds, so that both loops meet the same load, as the profiled program did.
template <class Cheap, class Costly>
double time_ratio(const Cheap& cheap, const Costly& costly) {
  const auto seconds = [](const auto& loop) {
    const Stopwatch watch;
    for (int repeat = 0; repeat < 16; ++repeat) loop();
    return watch.seconds();
  };
  std::array<double, 401> ratios{};
  for (double& ratio : ratios) ratio = seconds(cheap) / seconds(costly);
  std::sort(ratios.begin(), ratios.end());
  return std::min(1.0, ratios[ratios.size() / 2]);
}

/// The loads and stores are volatile, which keeps the loop scalar and whole.
template <class T, class Operation>
double against_multiplying(const Operation& operation) {
  std::array<volatile T, length> in{}, out{};
  for (std::size_t i = 0; i < length; ++i) in[i] = static_cast<T>(1000003 + 7919 * i);
  const auto loop_of = [&, other = static_cast<T>(in[1] / 1000)](auto own) {
    return [&, other, own] {
      for (std::size_t i = 0; i < length; ++i) out[i] = own(static_cast<T>(in[i]), other);
    };
  };
  static const double ratio = time_ratio(loop_of(std::multiplies<T>()), loop_of(operation));
  return ratio;
}

#ifdef __x86_64__
template <class T>
__attribute__((target("avx2"))) void call_on_vectors(void* function, const T* in, T* out) {
  using Vector __attribute__((vector_size(32))) = T;
  for (std::size_t i = 0; i < length; i += sizeof(Vector) / sizeof(T)) {
    *reinterpret_cast<Vector*>(out + i) =
        reinterpret_cast<Vector (*)(Vector)>(function)(*reinterpret_cast<const Vector*>(in + i));
  }
}

template <class T>
std::optional<double> against_libmvec(const std::string& function) {
  static void* const library = dlopen("libmvec.so.1", RTLD_LAZY);  // which depends on libm
  if (library == nullptr || vector_bytes() < 32) return {};
  void* const vector = dlsym(library, fmt::format("_ZGVdN{}v_{}", 32 / sizeof(T), function).c_str());
  const auto scalar = reinterpret_cast<T (*)(T)>(dlsym(library, function.c_str()));
  if (vector == nullptr || scalar == nullptr) return {};
  alignas(32) std::array<T, length> in{}, out{};
  for (std::size_t i = 0; i < length; ++i) in[i] = 2 + static_cast<T>(i) / length;  // ordinary for them all
  return time_ratio([&] { call_on_vectors(vector, in.data(), out.data()); },
                    [&] { std::transform(in.begin(), in.end(), out.begin(), scalar); });
}
#else
template <class T>
std::optional<double> against_libmvec(const std::string& /*function*/) {
  return {};
}
#endif

}  // namespace

double multiplication_over(SlowOperation operation) {
  const auto root = [](auto x, auto /*other*/) { return std::sqrt(x); };
  switch (operation) {
    case SlowOperation::divide_f32: return against_multiplying<float>(std::divides<>());
    case SlowOperation::divide_f64: return against_multiplying<double>(std::divides<>());
    case SlowOperation::divide_u32: return against_multiplying<std::uint32_t>(std::divides<>());
    case SlowOperation::divide_u64: return against_multiplying<std::uint64_t>(std::divides<>());
    case SlowOperation::root_f32: return against_multiplying<float>(root);
    case SlowOperation::root_f64: break;
  }
  return against_multiplying<double>(root);
}

bool takes_f32(const std::string& function) { return function.back() == 'f' && function != "erf"; }

std::optional<double> vector_over_scalar(const std::string& function) {
  static std::map<std::string, std::optional<double>> ratios;
  const auto [entry, is_new] = ratios.try_emplace(function);
  if (is_new)
    entry->second = takes_f32(function) ? against_libmvec<float>(function) : against_libmvec<double>(function);
  return entry->second;
}

int vector_bytes() { return best_isa() <= Isa::avx2 ? 32 : 16; }

}  // namespace metrikos::advise
