// Takes the place of the library's loops over tasks, for a simulated rank, which has one thread.
//
// SimGrid runs a rank until its next MPI call. A shared machine is slow for seconds at a time, so the ranks
// that ran then would look slow, and all others would wait for them. Here a rank gives way between tasks. The
// ranks then advance together, as on a cluster, and a slow spell of this machine costs each of them the same.
#include <mpi.h>

#include "metrikos/core/host_tasks.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos {
namespace {

/// A turn should be long enough that refilling the caches is a small part of it.
template <class Body>
void take_turns(double seconds, Index tasks, const Body& body) {
  Stopwatch turn;
  for (Index task = 0; task < tasks; ++task) {
    body(task);
    if (turn.seconds() < seconds) continue;
    MPI_Wtime();  // charges the rank for its computing so far, and runs the rank whose clock is furthest behind
    turn = Stopwatch();
  }
}

}  // namespace

void for_each_on_host(const ExecutionSpace& /*space*/, const char* /*label*/, Index tasks,
                      const std::function<void(Index)>& body) {
  take_turns(1e-3, tasks, body);
}

// These tasks stream through memory, and keep little in the caches.
void for_runs_on_own_threads(const ExecutionSpace& /*space*/, const char* /*label*/, int /*threads*/,
                             Index tasks, const std::function<void(int, Index)>& body) {
  take_turns(1e-4, tasks, [&](Index task) { body(0, task); });
}

}  // namespace metrikos
