// What this machine's memory takes for each pattern of access. Each function runs that pattern, on as many
// threads at once as the program had, and returns the seconds that one of them takes.
#pragma once

#include <cstdint>

namespace metrikos::advise {

/// The cache that a core has to itself.
double private_cache_bytes();

struct Workload {
  double bytes = 0;  ///< of all threads together
  int threads = 1;
};

/// For a byte, when `arrays` of them are passed through in order, side by side, and `written` of those are
/// written.
double streaming_seconds(Workload workload, int arrays, int written);

/// For an access, in passes of `rows` strides. Each pass is `sideways` bytes further on than the last.
double striding_seconds(Workload workload, std::int64_t stride, double rows, std::int64_t sideways,
                        bool stores);

/// For an access at random. If `chased`, each has to wait for the one before it.
double scattering_seconds(Workload workload, bool chased, bool stores);

/// How each thread updates a counter of its own.
struct Updates {
  int threads = 2;
  bool locked = false;
  bool reads_beside = false;  ///< it also loads from that line what it has not just stored
  double cycles = 0;          ///< of other work after each
};

double updating_seconds(const Updates& updates, bool in_one_line);

double cycle_seconds();

}  // namespace metrikos::advise
