// Verifying and timing a group with Google Benchmark, on all ranks together.
#pragma once

#include "metrikos/bench/case.hpp"
#include "metrikos/bench/load.hpp"
#include "metrikos/bench/statistics.hpp"

namespace metrikos::bench {

/// A series of calls that are timed together. The seconds are the mean of one call.
struct Round {
  Index iterations;
  double seconds, cpu_seconds;
  int turn = 0;                     ///< rounds of a group's cases that have the same one are neighbours in time
  double elapsed = 0;               ///< seconds from the start of the group's rounds to the end of this one
  double clock_mhz = not_a_number;  ///< of the rank with the lowest
};

struct Measurement {
  Case source;
  bool verified = false;
  bool elsewhere = false;     ///< it ran in another process
  bool noisy = false;         ///< is_noisy() holds for its times, or for its shares
  bool has_nan = false;       ///< its last value had one, which may be poison
  double error = 0;           ///< the largest, relative
  Index verifications = 0;    ///< of its value
  double wrong_after = 0;     ///< seconds of rounds before a wrong value was seen
  std::vector<Round> rounds;  ///< of the slowest rank; none unless verified
  Values spans;               ///< the start and the end of each round
  Estimate share;             ///< the ceiling's time over this one's, in the same turns
  Estimate overhead;          ///< for `portable`, its time over that of `native` in the same turns
  double communication = 0, transfer = 0;
  double cores_used = not_a_number;  ///< by a case that ran elsewhere: its CPU time over its time
  int cores_allowed = 0;
  std::vector<double> rank_seconds;  ///< each rank's own work, without waiting for the others
  std::vector<double> rank_clocks;   ///< each rank's median, in MHz
  std::vector<Link> links;
  Load load;  ///< during the rounds of its group

  Values seconds() const;
  double median() const { return estimate(seconds()).median; }
};

/// How long a group is timed.
struct Schedule {
  int repetitions;   ///< the fewest rounds
  double min_time;   ///< seconds of a round
  Index iterations;  ///< calls in a round, in place of min_time unless it is 0
  double max_time;   ///< a case that is not steady gets more rounds until it has had this many seconds
  double steady;     ///< the half-interval, over the median, at which a case needs no more rounds
  double duration;   ///< unless it is 0, a soak test: all cases run for this long, and are verified throughout
};

using Measurements = std::vector<Measurement>;

/// Each case makes a verified call before the first round and after the last. Of several ceilings, a trial
/// keeps one. Each timed call is a Kokkos Tools region with the case's name. A soak test calls `so_far` now and
/// then.
Measurements time_group(const std::string& suite, const Group& group, const Schedule& schedule,
                        const std::function<void(const Measurements&)>& so_far);

}  // namespace metrikos::bench
