#include "metrikos/os/stop_signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <utility>

#include "metrikos/core/stopwatch.hpp"

namespace metrikos::os {
namespace {

std::atomic<bool> is_signalled{false};

extern "C" void note_stop_signal(int /*signal*/) { is_signalled = true; }

}  // namespace

void catch_stop_signals() {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int signal : {SIGTERM, SIGUSR1, SIGXCPU}) {
    struct sigaction action = {};
    action.sa_handler = note_stop_signal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
    sigaddset(&caught, signal);
  }
  pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);  // a process inherits its parent's mask
}

bool has_stop_signal() { return is_signalled; }

StopSignals::StopSignals(std::function<void()> on_signal, double grace_seconds,
                         std::function<void()> on_overdue, bool watches_parent) {
  thread_ = std::thread(
      [this, grace_seconds, watches_parent, first = std::move(on_signal), last = std::move(on_overdue)] {
        const pid_t parent = getppid();
        while (!is_signalled && !(watches_parent && getppid() != parent)) {
          if (ends_within(0.02)) return;
        }
        const Stopwatch since;
        first();
        if (!ends_within(grace_seconds - since.seconds())) last();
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
