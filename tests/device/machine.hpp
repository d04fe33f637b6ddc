// A model of a GPU on one host thread. Each device thread is a fiber, which runs until it waits for others.
// The sanitizers see each fiber as a thread, ordered only by barriers and by the ends of launches.
//
//   METRIKOS_TEST_TEAM=64x32   the threads of a team and the lanes of a warp
//   METRIKOS_TEST_FAULT=KIND   breaks the kernels on purpose: barrier, atomic, copy or scratch
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace metrikos::simt::machine {

/// The threads that are alive at once, in two or four teams.
int resident_threads();

int team_threads();
int warp_lanes();

enum class Fault {
  none,
  barrier,  ///< team barriers do nothing
  atomic,   ///< an atomic addition is a plain one
  copy,     ///< every seventh copy to the device is left out
  scratch   ///< each scratch array is one element short
};
Fault fault();

/// Calls `body(team, rank)` on each thread of `teams` teams. It aborts if threads wait for each other for ever.
void launch(std::int64_t teams, std::size_t scratch_bytes, const std::function<void(std::int64_t, int)>& body);

// For the thread that is running.
void team_barrier();
void warp_barrier();
std::uint64_t ballot(bool vote);
void shuffle(void* value, std::size_t bytes, int from);
void* take_scratch(std::size_t count, std::size_t bytes_each);

/// Fills new device memory with NaN. Under AddressSanitizer, the host may then touch it only inside Reachable.
/// `in_use` keeps the memory alive, and says whether anything else does.
void adopt(void* data, std::size_t bytes, std::function<bool()> in_use);
bool is_device_memory(const void* data);
void release_all();

/// The scope of a launch or a copy.
struct Reachable {
  Reachable();
  ~Reachable();
};

}  // namespace metrikos::simt::machine
