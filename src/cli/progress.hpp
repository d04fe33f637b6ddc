#pragma once

#include <string>

#include "metrikos/core/stopwatch.hpp"

namespace metrikos::cli {

/// How far a long job is, on rank 0's standard error: one changing line on a terminal, plain lines in a log.
/// A short job shows nothing.
class Progress {
 public:
  explicit Progress(std::string what);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(double fraction);

 private:
  std::string what_;
  bool terminal_, shown_ = false;
  double next_;  ///< the time of the next update, in seconds
  /// Of the first update, from which the rate is measured, since a resumed job does not start at 0.
  double first_seconds_ = 0, first_fraction_ = -1;
  Stopwatch watch_;
};

}  // namespace metrikos::cli
