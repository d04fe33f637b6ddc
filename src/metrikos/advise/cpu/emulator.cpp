#include "metrikos/advise/cpu/emulator.hpp"

#include <algorithm>

namespace metrikos::advise {
namespace {

std::uint64_t scrambled(std::uint64_t a, std::uint64_t b) {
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

/// Nothing where the operation is not followed exactly.
std::optional<std::uint64_t> computed(const Decoded& own, const std::vector<TracedValue>& inputs) {
  using Operation = Decoded::Operation;
  if (inputs.empty()) return {};
  const std::uint64_t a = inputs.front().bits, b = inputs.back().bits;
  switch (own.operation) {
    case Operation::move:
    case Operation::address: return a;
    case Operation::extend: return sign_extended(a, own.bytes);
    case Operation::add: return b + a;
    case Operation::subtract: return b - a;
    case Operation::multiply: return b * a;
    case Operation::shift_left: return b << a % 64;
    case Operation::shift_right: return b >> a % 64;
    case Operation::shift_signed: return static_cast<std::int64_t>(sign_extended(b, own.bytes)) >> a % 64;
    case Operation::bit_and: return b & a;
    case Operation::bit_or: return b | a;
    case Operation::bit_xor: return b ^ a;
    case Operation::negate: return -a;
    default: return {};
  }
}

class Emulator {
 public:
  Emulator(const Snapshot& snapshot, std::uint64_t seed) : seed_(seed) {
    for (int k = 0; k < register_count; ++k)
      registers_[k] = k < first_vector ? TracedValue{snapshot.registers[k], true} : TracedValue{made_up(k, 8)};
  }

  Step run(const PathEntry& entry, int number) {
    const Decoded& own = entry.decoded;
    Step step;
    if (own.memory) {
      step.address = address_of(*own.memory);
      step.address_sources = {in_register(own.memory->base).source, in_register(own.memory->index).source};
    }
    std::uint64_t origin = own.sources.empty() ? number : entry.instruction;
    bool known = !entry.nested;
    for (const Operand& source : own.sources) {
      const bool is_address = own.operation == Decoded::Operation::address;
      const TracedValue input = is_address ? address_of(source) : read(source, step.address, own.bytes);
      if (is_address)
        step.address_sources = {in_register(source.base).source, in_register(source.index).source};
      origin = scrambled(origin, input.bits);
      known = known && input.known;
      step.inputs.push_back(input);
    }
    const std::optional<std::uint64_t> exact = entry.nested ? std::nullopt : computed(own, step.inputs);
    step.result = {exact.value_or(made_up(origin, 8)), known && exact, number};
    for (const Operand& result : own.results) {
      const bool is_clobbered = own.operation == Decoded::Operation::call && &result != own.results.data();
      if (result.kind == Operand::Kind::in_memory) memory_[step.address.bits] = step.result;
      if (result.number >= 0)
        registers_[result.number] = {low_part(step.result.bits, result.bytes), step.result.known,
                                     is_clobbered ? -1 : number};
    }
    if (!own.results.empty() && own.results[0].bytes == 4)
      step.result.bits = sign_extended(step.result.bits, 4);
    return step;
  }

 private:
  /// Small enough that index arithmetic on it seldom overflows.
  std::uint64_t made_up(std::uint64_t origin, int bytes) const {
    return scrambled(seed_, origin) >> (bytes < 8 ? 48 : 44);
  }

  TracedValue in_register(int number) const { return number < 0 ? TracedValue{0, true} : registers_[number]; }

  TracedValue address_of(const Operand& own) const {
    const TracedValue base = in_register(own.base), index = in_register(own.index);
    return {base.bits + index.bits * own.scale + own.value, base.known && index.known};
  }

  TracedValue read(const Operand& own, const TracedValue& address, int bytes) const {
    if (own.kind == Operand::Kind::immediate) return {static_cast<std::uint64_t>(own.value), true};
    if (own.kind == Operand::Kind::in_memory) {
      const auto stored = memory_.find(address.bits);
      return stored == memory_.end() ? TracedValue{made_up(address.bits, bytes)} : stored->second;
    }
    TracedValue value = own.number < 0 ? TracedValue() : registers_[own.number];
    value.bits = low_part(value.bits, own.bytes);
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
