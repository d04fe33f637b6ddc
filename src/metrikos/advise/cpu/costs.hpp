// The speed of this processor and its memory, measured when it is first asked for.
#pragma once

#include <cmath>

namespace metrikos::advise {

constexpr double lock_cycles = 20;  ///< of an atomic update that no other thread contends for

/// The size of a core's L2, taken as at least 256 KiB.
double private_cache_bytes();

/// A thread's time for each byte, while this many threads stream through that much data between them.
double streaming_seconds(double bytes, int threads, bool stores);

struct CoreSpeed {
  double cycle, width;  ///< in seconds, and the simple instructions that it takes
  double sum, product;  ///< floating-point latencies, in cycles
};
const CoreSpeed& core_speed();
inline double cycle_seconds() { return core_speed().cycle; }

/// The time of two overlapping kinds of work, as a smooth maximum: 1.26 times either when they are equal.
inline double overlapped(double a, double b) { return std::cbrt(a * a * a + b * b * b); }

}  // namespace metrikos::advise
