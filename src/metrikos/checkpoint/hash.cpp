#include "metrikos/checkpoint/hash.hpp"

#include <array>
#include <cstring>

#include "metrikos/numerics/random.hpp"

namespace metrikos::checkpoint {

// Each step is a bijection of its lane and of its word, so a change within one word always shows. The rotation
// brings the high bits down, or two changes of sign would cancel.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed) {
  using Block = std::array<std::uint64_t, 4>;
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  Block lanes = {1, 2, 3, 4}, words = {};
  const auto mix = [&](std::size_t k) {
    const std::uint64_t product = (lanes[k] + words[k]) * odd;
    lanes[k] = (product << 31 | product >> 33) ^ odd;
  };
  const auto absorb = [&] { mix(0), mix(1), mix(2), mix(3); };
  std::uint64_t hash = Random(seed, bytes.size()).bits(0);
  for (; bytes.size() >= sizeof words; bytes.remove_prefix(sizeof words)) {
    std::memcpy(words.data(), bytes.data(), sizeof words);
    absorb();
  }
  words = {};
  if (!bytes.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
  absorb();
  for (const std::uint64_t lane : lanes) hash = Random(hash, lane).bits(0);
  return hash;
}

}  // namespace metrikos::checkpoint
