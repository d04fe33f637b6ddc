#include "metrikos/core/isa.hpp"

#include <hwy/targets.h>

#include <atomic>

#include "metrikos/core/error.hpp"

namespace metrikos {
namespace {

std::vector<Isa> detect() {
  std::vector<Isa> found;
#ifndef METRIKOS_GPU
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  if ((targets & HWY_AVX3) != 0) found.push_back(Isa::avx512);
  if ((targets & HWY_AVX2) != 0) found.push_back(Isa::avx2);
#if HWY_ARCH_ARM_A64
  // Every such processor has NEON. Highway would also ask for AES, which no kernel uses and some lack.
  if ((HWY_TARGETS & HWY_NEON) != 0) found.push_back(Isa::neon);
#endif
  found.push_back(Isa::scalar);
#endif
  found.push_back(Isa::simt);
  return found;
}

std::atomic<Isa>& chosen() {
  static std::atomic<Isa> isa{available_isas().front()};
  return isa;
}

}  // namespace

const char* name(Isa isa) {
  constexpr const char* names[] = {"avx512", "avx2", "neon", "scalar", "simt"};
  return names[static_cast<int>(isa)];
}

const std::vector<Isa>& available_isas() {
  static const std::vector<Isa> isas = detect();
  return isas;
}

Isa current_isa() { return chosen(); }

void use_isa(Isa isa) { use_isa(name(isa)); }

void use_isa(const std::string& name) {
  std::string choices;
  for (const Isa isa : available_isas()) {
    if (name == metrikos::name(isa)) {
      chosen() = isa;
      return;
    }
    choices += (choices.empty() ? "" : ", ") + std::string(metrikos::name(isa));
  }
  throw InputError("the instruction set '" + name + "' is not available here; choose from " + choices);
}

}  // namespace metrikos
