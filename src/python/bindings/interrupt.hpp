// Python handles Ctrl-C only between bytecodes, so the kernels poll a flag of their own.
#pragma once

#include <atomic>

namespace metrikos::python {

/// While one lives on the main thread, SIGINT calls Python's handler and then sets a flag.
class InterruptWatch {
 public:
  explicit InterruptWatch(bool wanted = true);
  ~InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

  /// Null on another thread, or if the signal has no handler.
  const std::atomic<bool>* flag() const;

 private:
  bool watching_ = false;
};

}  // namespace metrikos::python
