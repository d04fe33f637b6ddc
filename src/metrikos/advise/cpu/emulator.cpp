#include "metrikos/advise/cpu/emulator.hpp"

namespace metrikos::advise {
namespace {

std::uint64_t hash_of(std::uint64_t a, std::uint64_t b) {
  std::uint64_t x = (a * 0x9E3779B97F4A7C15U + b + 1) * 0xD6E8FEB86659FD93U;
  x = (x ^ x >> 32) * 0xD6E8FEB86659FD93U;
  return x ^ x >> 32;
}

std::uint64_t low_part(std::uint64_t bits, int bytes) {
  return bytes > 0 && bytes < 8 ? bits & ((1ULL << 8 * bytes) - 1) : bits;
}

std::uint64_t sign_extended(std::uint64_t bits, int bytes) {
  const std::uint64_t sign = 1ULL << (8 * std::clamp(bytes, 1, 8) - 1);
  return (low_part(bits, bytes) ^ sign) - sign;
}

/// The result, or nothing for an operation that is not emulated, or for a placeholder's empty upper half.
std::optional<std::uint64_t> computed(const Decoded& decoded, const std::vector<TracedValue>& inputs) {
  if (inputs.empty()) return {};
  const std::uint64_t a = inputs.front().bits, b = inputs.back().bits;
  const auto signed_b = static_cast<std::int64_t>(sign_extended(b, decoded.sources.back().bytes));
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_LEA: return a;
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE: return signed_b;
    case ZYDIS_MNEMONIC_ADD: return b + a;
    case ZYDIS_MNEMONIC_INC: return b + 1;
    case ZYDIS_MNEMONIC_DEC: return b - 1;
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP: return b - a;
    case ZYDIS_MNEMONIC_IMUL: return b * a;
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHLX: return b << a % 64;
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SHRX: return inputs.back().known || a < 32 ? std::optional(b >> a % 64) : std::nullopt;
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_SARX: return signed_b >> a % 64;
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_TEST: return b & a;
    case ZYDIS_MNEMONIC_OR: return b | a;
    case ZYDIS_MNEMONIC_XOR: return b ^ a;
    case ZYDIS_MNEMONIC_NEG: return -a;
    default: return {};
  }
}

class Emulator {
 public:
  Emulator(const Snapshot& snapshot, std::uint64_t seed) : seed_(seed) {
    for (int k = 0; k < register_count; ++k)
      registers_[k] =
          k < first_vector ? TracedValue{snapshot.registers[k], true} : TracedValue{placeholder(k, 8)};
  }

  Step run(const PathEntry& entry, int number) {
    const Decoded& decoded = entry.decoded;
    Step step;
    if (decoded.memory) {
      step.address = address_of(*decoded.memory);
      step.address_sources = {in_register(decoded.memory->base).source,
                              in_register(decoded.memory->index).source};
    }
    std::uint64_t origin = decoded.sources.empty() ? number : entry.instruction;
    bool known = !entry.nested;
    for (const Operand& source : decoded.sources) {
      const bool is_address = decoded.mnemonic == ZYDIS_MNEMONIC_LEA;
      const TracedValue input = is_address ? address_of(source) : read(source, step.address, decoded.bytes);
      if (is_address)
        step.address_sources = {in_register(source.base).source, in_register(source.index).source};
      origin = hash_of(origin, input.bits);
      known = known && input.known;
      step.inputs.push_back(input);
    }
    const std::optional<std::uint64_t> exact = entry.nested ? std::nullopt : computed(decoded, step.inputs);
    step.result = {exact.value_or(placeholder(origin, 8)), known && exact, number};
    for (const Operand& result : decoded.results) {
      const bool is_clobbered = decoded.mnemonic == ZYDIS_MNEMONIC_CALL && &result != decoded.results.data();
      if (result.kind == Operand::Kind::in_memory) memory_[step.address.bits] = step.result;
      if (result.number >= 0)
        registers_[result.number] = {low_part(step.result.bits, result.bytes), step.result.known,
                                     is_clobbered ? -1 : number};
    }
    if (!decoded.results.empty() && decoded.results[0].bytes == 4)
      step.result.bits = sign_extended(step.result.bits, 4);
    return step;
  }

 private:
  /// Small enough that index arithmetic on it seldom overflows.
  std::uint64_t placeholder(std::uint64_t origin, int bytes) const {
    return hash_of(seed_, origin) >> (bytes < 8 ? 48 : 44);
  }

  TracedValue in_register(int number) const { return number < 0 ? TracedValue{0, true} : registers_[number]; }

  TracedValue address_of(const Operand& operand) const {
    const TracedValue base = in_register(operand.base), index = in_register(operand.index);
    return {base.bits + index.bits * operand.scale + operand.value, base.known && index.known};
  }

  TracedValue read(const Operand& operand, const TracedValue& address, int bytes) const {
    if (operand.kind == Operand::Kind::immediate) return {static_cast<std::uint64_t>(operand.value), true};
    if (operand.kind == Operand::Kind::in_memory) {
      const auto stored = memory_.find(address.bits);
      return stored == memory_.end() ? TracedValue{placeholder(address.bits, bytes)} : stored->second;
    }
    TracedValue value = operand.number < 0 ? TracedValue() : registers_[operand.number];
    value.bits = low_part(value.bits, operand.bytes);
    return value;
  }

  std::uint64_t seed_;
  std::array<TracedValue, register_count> registers_;
  std::map<std::uint64_t, TracedValue> memory_;
};

}  // namespace

std::vector<Step> emulate(const std::vector<PathEntry>& path, std::size_t start, const Snapshot& snapshot,
                          int iterations, std::uint64_t seed) {
  Emulator emulator(snapshot, seed);
  std::vector<Step> steps(iterations * path.size());
  for (std::size_t k = start; k < steps.size(); ++k)
    steps[k] = emulator.run(path[k % path.size()], static_cast<int>(k));
  return steps;
}

}  // namespace metrikos::advise
