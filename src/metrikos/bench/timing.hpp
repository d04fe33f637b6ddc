// Verifying and timing a group with Google Benchmark, on all ranks together.
#pragma once

#include "metrikos/bench/case.hpp"

namespace metrikos::bench {

/// A series of calls that are timed together. The seconds are the mean of one call.
struct Round {
  Index iterations;
  double seconds, cpu_seconds;
};

struct Measurement {
  Case source;
  bool verified = false;
  bool elsewhere = false;     ///< it ran in another process
  double error = 0;           ///< the largest, relative
  std::vector<Round> rounds;  ///< of the slowest rank; none unless verified
  Values spans;               ///< the start and the end of each round
  double communication = 0, transfer = 0;
  std::vector<double> rank_seconds;  ///< each rank's own work, without waiting for the others

  double median() const;
};

/// Each case's value is checked before the first round and after the last. Each timed call is a Kokkos
/// Tools region with the case's name.
std::vector<Measurement> time_group(const std::string& suite, const Group& group, int repetitions,
                                    double min_time);

}  // namespace metrikos::bench
