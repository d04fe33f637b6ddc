#include "metrikos/core/isa.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <algorithm>
#include <atomic>

#include "metrikos/core/error.hpp"

namespace metrikos {
namespace {

constexpr int device_index = isa_words.size() - 1;

std::vector<std::string> detect() {
  std::vector<std::string> found;
#ifndef METRIKOS_GPU
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  if ((targets & HWY_AVX3) != 0) found.emplace_back("avx512");
  if ((targets & HWY_AVX2) != 0) found.emplace_back("avx2");
#if HWY_ARCH_ARM_A64
  // Every such processor has NEON. Highway would also ask for AES, which no kernel uses and some lack.
  if ((HWY_TARGETS & HWY_NEON) != 0) found.emplace_back("neon");
#endif
  found.emplace_back("scalar");
#endif
  found.emplace_back("simt");
  return found;
}

int index_of(const std::string& word) {
  return static_cast<int>(std::find(isa_words.begin(), isa_words.end(), word) - isa_words.begin());
}

Isa isa_at(int index) { return index == device_index ? Isa::scalar : static_cast<Isa>(index); }

/// An index into isa_words.
std::atomic<int>& chosen() {
  static std::atomic<int> index{index_of(available_isas().front())};
  return index;
}

}  // namespace

const std::vector<std::string>& available_isas() {
  static const std::vector<std::string> words = detect();
  return words;
}

void use_isa(const std::string& word) {
  const std::vector<std::string>& words = available_isas();
  if (std::find(words.begin(), words.end(), word) == words.end()) {
    throw InputError(fmt::format("the instruction set '{}' is not available here; choose from {}", word,
                                 fmt::join(words, ", ")));
  }
  chosen() = index_of(word);
}

std::string chosen_isa() { return isa_words.at(chosen()); }

bool uses_device_kernels() { return chosen() == device_index; }

Isa current_isa() { return isa_at(chosen()); }

Isa best_isa() {
  static const Isa best = isa_at(index_of(available_isas().front()));
  return best;
}

}  // namespace metrikos
