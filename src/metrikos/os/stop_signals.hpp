// The signals with which a batch system says that a job's time is up.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace metrikos::os {

/// From now on SIGTERM, SIGUSR1 and SIGXCPU no longer end the process, but wait for a StopSignals.
void catch_stop_signals();

/// Whether one has come.
bool has_stop_signal();

/// Acts on those signals, also on one that came before it was made.
class StopSignals {
 public:
  /// A thread of its own calls `on_signal` after the first one, and `on_overdue` if this object still exists
  /// `grace_seconds` after it. So neither is limited to what a signal handler may do.
  /// With `watches_parent`, the end of the parent process counts as a signal, since a launcher that is killed
  /// passes nothing on.
  StopSignals(std::function<void()> on_signal, double grace_seconds, std::function<void()> on_overdue,
              bool watches_parent);
  ~StopSignals();

 private:
  bool ends_within(double seconds);

  std::mutex mutex_;
  std::condition_variable ending_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace metrikos::os
