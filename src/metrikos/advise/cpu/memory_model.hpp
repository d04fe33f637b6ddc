// A loop's time, modelled from its cycles with no misses and from this machine's time for each of its walks.
// Where a counter or a moving pointer gives the real time of an iteration, that takes the model's place.
#pragma once

#include "metrikos/advise/cpu/accesses.hpp"
#include "metrikos/advise/cpu/costs.hpp"

namespace metrikos::advise {

class MemoryModel {
 public:
  MemoryModel(const Profile& profile, const HotLoop& loop);

  /// For a loop such as this, streaming through that much data.
  double byte_seconds(double bytes) const { return streaming_seconds(bytes, data_.threads, stores_); }
  /// The share of the loop's time that stays if an iteration comes to take `after` seconds.
  double kept_at(double after) const;

  /// The walks that come in order, those that do not and outgrow a cache, and those with a vector of indices.
  std::vector<const Walk*> streams, strided, scattered, gathers;
  /// Seconds in an iteration: for its ports, with no misses, for each kind of walk, and for all together.
  double issue = 0, core = 0, streaming = 0, striding = 0, scattering = 0, modelled = 0;
  std::optional<double> measured;
  double seconds = 0;  ///< measured or else modelled
  /// The share of the loop's time that the streams whose rate shows would take on their own.
  double bandwidth_share = 0;

 private:
  void add(const Walk& walk);
  std::optional<double> measured_seconds(const Profile& profile) const;

  const HotLoop& loop_;
  const LoopData& data_;
  bool stores_ = false;
};

}  // namespace metrikos::advise
