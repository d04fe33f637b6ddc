#include "metrikos/os/stop_signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "metrikos/core/stopwatch.hpp"

namespace metrikos::os {
namespace {

constexpr std::array<int, 3> stop_signals = {SIGTERM, SIGUSR1, SIGXCPU};

std::atomic<bool> is_signalled{false};
std::atomic<int> watchers_made{0};

extern "C" void note_stop_signal(int /*signal*/) { is_signalled = true; }

}  // namespace

// Slurm signals every process of a job. Blocked signals stay blocked in a child, such as an importer, whose end
// would otherwise fail the job. The handler is for the threads that exist already.
void catch_stop_signals() {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int signal : stop_signals) {
    struct sigaction action = {};
    action.sa_handler = note_stop_signal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
    sigaddset(&caught, signal);
  }
  pthread_sigmask(SIG_BLOCK, &caught, nullptr);
}

bool has_stop_signal() {
  sigset_t pending;
  sigpending(&pending);
  return is_signalled || std::any_of(stop_signals.begin(), stop_signals.end(),
                                     [&](int signal) { return sigismember(&pending, signal) == 1; });
}

StopSignals::StopSignals(std::function<void()> on_signal, double grace_seconds,
                         std::function<void()> on_overdue, bool watches_parent) {
  thread_ = std::thread([this, grace_seconds, watches_parent, number = ++watchers_made,
                         first = std::move(on_signal), last = std::move(on_overdue)] {
    const pid_t parent = getppid();
    while (!has_stop_signal() && !(watches_parent && getppid() != parent)) {
      if (ends_within(0.02)) return;
    }
    const Stopwatch since;
    first();
    // A later watcher takes over from this one.
    if (!ends_within(grace_seconds - since.seconds()) && number == watchers_made) last();
  });
}

bool StopSignals::ends_within(double seconds) {
  std::unique_lock lock(mutex_);
  return ending_.wait_for(lock, std::chrono::duration<double>(seconds), [this] { return is_ending_; });
}

// The handlers stay, since a second signal must not end a process that is about to give its own status.
StopSignals::~StopSignals() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  ending_.notify_one();
  thread_.join();
}

}  // namespace metrikos::os
