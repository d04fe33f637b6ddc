#include "metrikos/points/random_pairs.hpp"

#include <fmt/format.h>

#include <cstring>

namespace metrikos::points {
namespace {

constexpr std::size_t fingerprint_words = sizeof(Fingerprint) / sizeof(Index);

/// Null if RR of the first serves the second. The box comes before the points, which are wrapped into it.
const char* difference_between(const Fingerprint& stored, const Fingerprint& wanted, bool has_regions) {
  if (stored.bins != wanted.bins) return "in other bins";
  if (stored.norm != wanted.norm) return "with another norm";
  if (stored.line_of_sight != wanted.line_of_sight) return "along another line of sight";
  if (stored.box != wanted.box) return "in another box";
  if (stored.precision != wanted.precision) return "in another precision";
  if (stored.points != wanted.points) return "for other randoms, or another selection, sample or cosmology";
  if (stored.weights != wanted.weights) return "with other weights of the randoms";
  if (has_regions && stored.regions != wanted.regions) return "without these jackknife regions";
  return nullptr;
}

}  // namespace

Counts RandomPairs::packed() const {
  Counts all(fingerprint_words);
  std::memcpy(all.data(), &fingerprint, sizeof fingerprint);
  all.insert(all.end(), tally.counts.begin(), tally.counts.end());
  return all;
}

RandomPairs RandomPairs::unpack(const Counts& packed, std::vector<double> weighted, const std::string& source) {
  if (packed.size() <= fingerprint_words ||
      (!weighted.empty() && weighted.size() != packed.size() - fingerprint_words))
    throw InputError(fmt::format("the RR of {} is damaged", source));
  RandomPairs pairs{{{packed.begin() + fingerprint_words, packed.end()}, std::move(weighted)}, {}};
  std::memcpy(static_cast<void*>(&pairs.fingerprint), packed.data(), sizeof(Fingerprint));
  return pairs;
}

Tally RandomPairs::tally_for(const Plan& plan, const Fingerprint& wanted, const std::string& source) const {
  if (const char* const difference = difference_between(fingerprint, wanted, plan.patches > 0))
    throw InputError(fmt::format("the RR of {} was counted {}", source, difference));
  const Index size = plan.bins() * (plan.patches + 1);
  if (static_cast<Index>(tally.counts.size()) < size)
    throw InputError(fmt::format("the RR of {} is damaged", source));
  Tally own{{tally.counts.begin(), tally.counts.begin() + size}};
  // Randoms with no weights weigh 1 beside data that have some.
  if (plan.weighted && tally.weighted.empty()) own.weighted.assign(own.counts.begin(), own.counts.end());
  if (plan.weighted && !tally.weighted.empty())
    own.weighted.assign(tally.weighted.begin(), tally.weighted.begin() + size);
  return own;
}

}  // namespace metrikos::points
