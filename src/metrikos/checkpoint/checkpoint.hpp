// The progress of a long job, kept in a file from which any number of ranks can resume.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "metrikos/core/ranks.hpp"

namespace metrikos {

/// Every rank throws this after Checkpoint::request_stop(), once the progress has been saved.
class Stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "stopped, with the progress saved"; }
};

/// A driver works in short steps, whose meaning does not depend on the ranks. After each it gives rank 0 its
/// state, and a thread there saves the latest one. So a save never waits for a step, nor a step for the disk.
class Checkpoint {
 public:
  /// What the result depends on: the value of each option and of each input, by name.
  using Identity = std::map<std::string, std::string>;

  /// Collective. Resumes from the file, or makes it. Throws InputError if it is damaged, in use, or has another
  /// identity than rank 0's. `ranks` must outlive it.
  Checkpoint(const Ranks& ranks, const std::string& path, const Identity& identity, double every_seconds = 60);
  /// Saves what was kept, if it can. If that is nothing, it removes the file, which would only refuse a command
  /// that has been corrected.
  ~Checkpoint();

  /// Whether the file held any progress.
  bool is_resumed() const { return is_resumed_; }

  /// Makes every rank throw Stopped after its present step. One rank may call it, and so may a signal handler.
  void request_stop() { stop_requested_ = true; }
  /// Saves the steps that have ended. Any thread may call it. Returns false if a save has failed.
  bool save();
  /// Collective. For when the result is safe.
  void remove();

  // The rest is for the drivers.

  /// Throws InputError if a call has had it already, or if it is of another number of ranks.
  void require_unused(const Ranks& ranks) const;

  /// A loop's place in the state. The loops inside it and after it have the later places.
  struct Slot {
    std::size_t number;
    std::string saved;  ///< what an earlier run kept there, given out once; otherwise empty
  };

  /// Every rank takes the same slots, in the same order.
  Slot next_slot();
  /// Replaces the slot's state by rank 0's, and adds its `results`, if any. The later slots are emptied, and
  /// are given out again. It does not communicate, and a failure surfaces in end_step().
  void keep(const Slot& slot, std::string state, std::string_view results = {});

  struct Step {
    double seconds;  ///< of the slowest rank
    bool must_stop;  ///< then the driver keeps what it has, and calls stop()
  };

  /// Collective.
  Step end_step(double seconds);
  /// Collective. Throws Stopped, or InputError if the progress could not be saved.
  [[noreturn]] void stop();
  /// Collective. For a driver that has kept its step already.
  void stop_if_requested();

  /// How long a step should take.
  double step_seconds() const;
  double every_seconds() const { return every_seconds_; }
  /// The sum of what end_step() has returned.
  double stepped_seconds() const { return stepped_seconds_; }

  /// Collective. Calls `take` for each record of results, in order. It is empty except on rank 0.
  void replay(const std::function<void(const std::string&)>& take);

 private:
  class Saver;

  const Ranks& ranks_;
  double every_seconds_, stepped_seconds_ = 0;
  std::unique_ptr<Saver> saver_;  ///< on rank 0
  std::vector<std::string> saved_;
  std::size_t next_slot_ = 0;
  bool is_resumed_ = false;
  std::atomic<bool> stop_requested_{false};
};

}  // namespace metrikos
