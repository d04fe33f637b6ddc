// Python sees Ctrl-C only between its own instructions, so the kernels are told of it too.
#pragma once

#include <atomic>

namespace metrikos::python {

/// While one lives on the main thread, SIGINT sets a flag and then goes on to Python's handler.
class InterruptWatch {
 public:
  InterruptWatch();
  ~InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

  /// Null on another thread, or if the signal has no handler.
  const std::atomic<bool>* flag() const;

 private:
  bool watching_ = false;
};

}  // namespace metrikos::python
