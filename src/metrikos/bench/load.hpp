// The CPU time that others took while cases were timed.
#pragma once

#include <string>
#include <vector>

#include "metrikos/core/stopwatch.hpp"

namespace metrikos::bench {

/// Seconds since the system started, summed over some CPUs.
struct CpuTimes {
  double working = 0;  ///< for any process, or for the kernel
  double stolen = 0;   ///< by a hypervisor, for other virtual machines
};

/// From the /proc/stat under `root`.
CpuTimes cpu_times(const std::vector<int>& cpus, const std::string& root = "");

/// What a host lost over a period, as a mean number of CPUs.
struct Load {
  double foreign = 0;    ///< to other processes
  double stolen = 0;     ///< to a hypervisor
  bool is_busy = false;  ///< the two are enough to spoil a time
};

/// The Load of a host whose ranks may use `cpus` CPUs, from the seconds that it lost in `seconds`.
Load load_of(double foreign_seconds, double stolen_seconds, double seconds, double cpus);

/// Watches the CPUs that the ranks may use, from its construction on.
class LoadMeter {
 public:
  /// Collective. That of the busiest host.
  Load read() const;

 private:
  /// This rank's part of the seconds that its host has lost.
  struct Lost {
    double foreign, stolen;
  };
  static Lost lost();

  Lost start_ = lost();
  Stopwatch watch_;
};

}  // namespace metrikos::bench
