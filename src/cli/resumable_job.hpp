// `--checkpoint`: the job's identity, and what happens on a signal.
#pragma once

#include <mutex>

#include "cli/compute_arguments.hpp"
#include "metrikos/checkpoint/checkpoint.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/os/stop_signals.hpp"

namespace metrikos::cli {

/// The exit status of a job that has stopped and can be resumed. It is EX_TEMPFAIL of sysexits.h.
constexpr int stopped_status = 75;

/// On a signal it saves at once, and asks the driver to stop after its step. If that takes too long, as it may
/// while an input is read, it ends the process itself.
class ResumableJob {
 public:
  /// Collective.
  ResumableJob(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs);

  Checkpoint& checkpoint() { return *checkpoint_; }

  /// Collective. Calls `commit`, which makes the output final, and then removes the checkpoint. No signal ends
  /// the process between the two.
  void finish(const std::function<void()>& commit);

 private:
  void on_signal();
  void on_overdue();

  std::string path_, out_;
  Stopwatch running_;
  std::mutex mutex_;  ///< for the next three, which the signals' thread reads
  std::unique_ptr<Checkpoint> checkpoint_;
  bool is_signalled_ = false, is_finishing_ = false;
  os::StopSignals signals_;  ///< last, so that its thread ends first
};

/// Says that the job has stopped, and how to go on.
void note_stop(const std::string& path);

}  // namespace metrikos::cli
