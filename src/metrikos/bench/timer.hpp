// The rounds of one case.
#pragma once

#include "metrikos/bench/timing.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::bench {

/// Members that run the case are collective. All ranks get the same times, so they make the same decisions.
class Timer {
 public:
  /// Warms up and verifies. `follows_another` says that an earlier case of the group may have written its
  /// output.
  Timer(const std::string& suite, const Group& group, const Case& source, bool follows_another);

  /// Whether the case can run here and has passed every verification so far.
  bool is_running() const { return result_.verified; }
  const Case& source() const { return result_.source; }
  const std::vector<Round>& rounds() const { return result_.rounds; }
  Values seconds() const { return result_.seconds(); }
  /// The seconds that its rounds have taken.
  double spent() const { return spent_; }

  /// The mean time of calls that last `seconds` in all. Nothing is recorded.
  double trial(double seconds);

  void time_round(const Schedule& schedule, int turn, const Stopwatch& since_start);

  /// Verifies one more call, and gathers what the ranks measured. More rounds may follow.
  Measurement result(const Stopwatch& since_start);

 private:
  /// What is done before a call, untimed.
  void prepare(bool poisoned);
  double call_on_this_rank(Phases& phases);
  double time_call(bool soaks);
  bool is_right_already();
  void verify();

  const Group* group_;
  std::string name_;
  Measurement result_;
  Phases phases_;
  Values clocks_;
  Index iterations_ = 0;
  double total_ = 0, calls_ = 0, spent_ = 0;
  double unverified_ = 0;      ///< seconds of calls since the last verification
  double verifying_cost_ = 0;  ///< seconds of the last one, with its poisoning
  double last_call_ = 0;       ///< its seconds
};

}  // namespace metrikos::bench
