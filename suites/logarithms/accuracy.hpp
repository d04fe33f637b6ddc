// How far a logarithm is from the truth, and what it does outside the normal numbers.
#pragma once

#include <fmt/format.h>

#include "logarithms/launch.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::suites {

template <class Wider>
Wider true_log(Wider x, int base) {
  return base == 2 ? std::log2(x) : base == 10 ? std::log10(x) : std::log(x);
}

template <class Real>
class Accuracy {
 public:
  Accuracy(const LogKernels<Real>& kernels, int base) : kernels_(kernels), base_(base) {}

  /// Half the arguments are spread over all normal numbers, half between 1/2 and 2.
  void sample(std::uint64_t seed) {
    const Random random(seed);
    const Bits least = to_bits(Limits::min()), half = to_bits(0.5);
    std::vector<Real> x(1 << 19);
    for (Index i = 0; i < static_cast<Index>(x.size()); ++i) {
      x[i] = bit_cast<Real>(static_cast<Bits>(i % 2 == 0
                                                  ? least + random.bits(i) % (to_bits(Limits::max()) - least)
                                                  : half + random.bits(i) % (2 * least)));
    }
    add(x);
  }

  /// Every positive normal number.
  void sweep() {
    std::vector<Real> x(1 << 20);
    for (Bits next = to_bits(Limits::min()); next < to_bits(Limits::infinity());) {
      for (Real& argument : x) argument = bit_cast<Real>(next++);
      add(x);
    }
  }

  std::vector<std::pair<std::string, std::string>> details() const {
    std::vector<Real> x = {0, Limits::denorm_min() * 1000, Limits::infinity(), Limits::quiet_NaN()};
    x.resize(log_granule, 1);
    const std::vector<Real> y = apply(x);
    const bool subnormal_right = std::fabs(y[1] / true_log<Wider>(x[1], base_) - 1) < 4 * Limits::epsilon();
    const auto shown = [](Real value) { return std::isnan(value) ? "nan" : fmt::format("{:.4g}", value); };
    return {{"Max ULP", fmt::format("{:.3g}", most_)},
            {"Mean ULP", fmt::format("{:.3g}", sum_ / count_)},
            {"Near 1", fmt::format("{:.1e}", near_one_)},
            {"Of 0", shown(y[0])},
            {"Of subnormal", subnormal_right ? "right" : "wrong"},
            {"Of inf", shown(y[2])},
            {"Of NaN", shown(y[3])}};
  }

 private:
  using Limits = std::numeric_limits<Real>;
  using Bits = scalar::Bits<Real>;
  using Wider = std::conditional_t<sizeof(Real) == 4, double, long double>;
  static Bits to_bits(Real x) { return bit_cast<Bits>(x); }

  std::vector<Real> apply(const std::vector<Real>& x) const {
    const ExecutionSpace space;
    const View<Real> y = allocate<Real>("logarithms", static_cast<Index>(x.size()));
    kernels_.apply(to_device(space, "arguments", x.data(), size_of(y)), y, 1);
    return download(space, y);
  }

  void add(const std::vector<Real>& x) {
    const std::vector<Real> y = apply(x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Wider truth = true_log<Wider>(x[i], base_),
                  error = std::isnan(y[i]) ? infinity : std::fabs(y[i] - truth);
      const Real size = std::fabs(static_cast<Real>(truth)), unit = bit_cast<Real>(to_bits(size) + 1) - size;
      const auto ulps = static_cast<double>(error / unit);
      most_ = greater(most_, ulps);
      sum_ += ulps;
      if (std::fabs(x[i] - 1) <= Real{0.0625}) near_one_ = greater(near_one_, static_cast<double>(error));
    }
    count_ += static_cast<double>(x.size());
  }

  LogKernels<Real> kernels_;
  int base_;
  double most_ = 0, sum_ = 0, count_ = 0, near_one_ = 0;
};

}  // namespace metrikos::suites
