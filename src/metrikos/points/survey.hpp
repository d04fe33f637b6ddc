// Counts of data against randoms. The randoms are sorted, and RR is counted, once for any number of catalogues.
#pragma once

#include "metrikos/points/patches.hpp"
#include "metrikos/points/request.hpp"
#include "metrikos/points/sets.hpp"

namespace metrikos::points {

/// Every member is collective.
template <class Real>
class Survey {
 public:
  /// One set of randoms, or one for each of two tracers. The context must outlive this. Throws InputError if
  /// the request has an RR that is not theirs.
  Survey(const Context& context, const Request& request, Plan plan, const TiltedBox* tilted, bool labelled,
         std::vector<PointSet<Real>> randoms);

  /// Whether a catalogue with this plan is in the same box as the randoms.
  bool has_box_of(const Plan& plan, const TiltedBox* tilted) const;

  /// Of one set of data, or between two.
  Correlation correlate(std::vector<PointSet<Real>> data, const ProgressOf& progress_of);

  /// The first call counts them, unless the request had them.
  std::shared_ptr<const RandomPairs> random_pairs(const ProgressOf& progress_of);

 private:
  Tally count(const char* step, const Trees<Real>& a, const Trees<Real>& b,
              const ProgressOf& progress_of) const;

  const Context& context_;
  Plan plan_;
  std::unique_ptr<const TiltedBox> tilted_;
  Patches patches_;
  std::vector<PatchSums> sums_;
  Fingerprint fingerprint_;
  std::vector<Trees<Real>> randoms_;
  std::shared_ptr<const RandomPairs> pairs_;
};

}  // namespace metrikos::points
