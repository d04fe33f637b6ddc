// A loop's time, modelled from its cycles with no misses and from this machine's time for each of its walks.
// Where a counter or a moving pointer gives the real time of an iteration, that takes the model's place.
#pragma once

#include "metrikos/advise/cpu/accesses.hpp"
#include "metrikos/advise/cpu/memory_costs.hpp"

namespace metrikos::advise {

class MemoryModel {
 public:
  MemoryModel(const Profile& profile, const HotLoop& loop);

  /// The share of the loop's time that its streams would take on their own: all of them, or only those whose
  /// rate shows in the snapshots.
  double bandwidth_share(bool only_measured) const;
  /// For streams as many as this loop's, over that much data.
  double byte_seconds(const Workload& workload) const;

  /// The walks that come in order, and those that do not and outgrow a cache.
  std::vector<const Walk*> streams, strided, scattered;
  double own_share = 1;  ///< of the loop's time, outside the libraries that it calls
  double presence = 1;   ///< as in LoopData, but with those libraries
  /// Seconds in an iteration: with no misses, and for each kind of walk.
  double core = 0, streaming = 0, striding = 0, scattering = 0;
  std::optional<double> measured;
  double seconds = 0;  ///< in an iteration, measured or else modelled

 private:
  Workload workload_of(const Walk& walk) const;
  double stride_seconds(const Walk& walk) const;
  double scatter_seconds(const Walk& walk) const;
  std::optional<double> measured_seconds(double modelled) const;
  bool has_gathers() const;

  const Profile& profile_;
  const HotLoop& loop_;
  const LoopData& data_;
};

}  // namespace metrikos::advise
