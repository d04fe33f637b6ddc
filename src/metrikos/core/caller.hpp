// What the calling thread asks of the kernels that it launches: how many threads to use, and when to stop.
#pragma once

#include <atomic>
#include <exception>

namespace metrikos {

/// The outputs of a call that throws this are incomplete.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

struct CallLimits {
  int threads = 0;  ///< on the host; 0 is all of the execution space's
  /// A signal handler or another thread may set this. The call then throws Interrupted.
  const std::atomic<bool>* stop = nullptr;
  int team_size = 0;  ///< on a GPU: a power of two from a warp to 256; 0 means 256

  bool must_stop() const { return stop != nullptr && stop->load(std::memory_order_relaxed); }
  void throw_if_stopped() const {
    if (must_stop()) throw Interrupted();
  }
};

/// This thread's limits.
const CallLimits& call_limits();

inline void throw_if_interrupted() { call_limits().throw_if_stopped(); }

/// Sets this thread's limits for a scope.
class LimitedCalls {
 public:
  explicit LimitedCalls(const CallLimits& limits);
  ~LimitedCalls();
  LimitedCalls(const LimitedCalls&) = delete;
  LimitedCalls& operator=(const LimitedCalls&) = delete;

 private:
  CallLimits before_;
};

/// The present limits, with one thread if the work is small. On a busy machine, waiting for a thread that was
/// woken costs milliseconds.
inline CallLimits alone_if(bool small) {
  CallLimits limits = call_limits();
  if (small) limits.threads = 1;
  return limits;
}

}  // namespace metrikos
