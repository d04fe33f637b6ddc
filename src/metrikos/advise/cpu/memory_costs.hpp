// What this machine's memory takes for each pattern of access. Each function runs that pattern, on as many
// threads at once as the program had, and returns the seconds that one of them takes.
#pragma once

#include <cstdint>

namespace metrikos::advise {

/// The size of a core's L2, taken as at least 256 KiB.
double private_cache_bytes();

struct Workload {
  double bytes = 0;  ///< of all threads together
  int threads = 1;
};

/// Per byte, when `arrays` arrays are streamed together and `written` of them are written.
double streaming_seconds(Workload workload, int arrays, int written);

/// For an access, in passes of `rows` strides. Each pass is `sideways` bytes further on than the last.
double striding_seconds(Workload workload, std::int64_t stride, double rows, std::int64_t sideways,
                        bool stores);

/// Per random access. If `chased`, each address depends on the load before it.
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
