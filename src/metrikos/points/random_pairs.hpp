// RR, with what it takes to tell whether a later analysis may use it.
#pragma once

#include <cstdint>

#include "metrikos/points/plan.hpp"

namespace metrikos::points {

/// Hashes of all that RR depends on, apart so that a message can say what differs. Those of the randoms are
/// taken as they are counted, after any selection, sample and conversion. None depends on the order of the
/// points, or on how ranks share them. Outputs store these, so the order of the members is fixed.
struct Fingerprint {
  std::uint64_t bins = 0, norm = 0, line_of_sight = 0, box = 0, precision = 0;
  std::uint64_t points = 0, weights = 0, regions = 0;
};

struct RandomPairs {
  Tally tally;  ///< all pairs, and then those that touch each jackknife region
  Fingerprint fingerprint;

  /// The fingerprint and the counts as one list, which is how files and Python keep them.
  Counts packed() const;
  /// Throws InputError, which names `source`, for lists that are too short or do not go together.
  static RandomPairs unpack(const Counts& packed, std::vector<double> weighted, const std::string& source);

  /// The tally that a count with this plan and fingerprint would give. Throws InputError, which names `source`
  /// and what differs, if these are not its pairs.
  Tally tally_for(const Plan& plan, const Fingerprint& wanted, const std::string& source) const;
};

}  // namespace metrikos::points
