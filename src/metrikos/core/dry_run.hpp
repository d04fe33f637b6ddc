// A dry run is the real job, except that each long loop runs only a sample of its items. What the other items
// would have taken is added up here.
#pragma once

#include "metrikos/core/ranks.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos {

/// How a loop is sampled. A run is a range of consecutive items.
enum class Sampling {
  short_runs,  ///< hundreds, all over the loop, for items whose costs may differ by orders of magnitude
  long_runs,   ///< a few, all over the loop, for items that are efficient only in large batches
  middle       ///< one as long as time allows, for items that are in a scattered order already
};

struct Loop {
  Index items;
  Sampling sampling;
  Index granule = 1;      ///< a run has a multiple of this many items
  Index round = 0;        ///< how many items the real job holds at a time, if its memory follows them
  double bytes_each = 0;  ///< that a rank holds for each of those, apart from their text
};

/// While one exists, the loops of the thread that made it are sampled, and no result is valid.
class DryRun {
 public:
  /// The job had run for `seconds` already.
  explicit DryRun(double seconds);
  ~DryRun();
  DryRun(const DryRun&) = delete;
  DryRun& operator=(const DryRun&) = delete;

  /// Null in a real job.
  static DryRun* current();
  /// Whether a loop that starts now is sampled.
  static bool is_sampling() { return current() != nullptr && !current()->is_paused_; }

  /// Collective over `ranks`. Calls `work` for all of the loop at once or, in a dry run, for some ranges of it,
  /// which may overlap. `work` may have sampled loops of its own.
  static void run(const Ranks& ranks, const Loop& loop, const std::function<void(Range)>& work);
  /// The same for a few large items, such as frames or files, which `work` takes one at a time.
  static void for_each(const Ranks& ranks, Index items, const std::function<void(Index)>& work);

  // These tell a dry run, if there is one, of an input's elements, strings or points, and of more output.
  static void count_input(Index size);
  static void count_output(double bytes);

  /// How long the real job would have taken to get here, on this rank.
  double seconds() const { return real_seconds() + skipped_seconds; }
  /// The same for its peak resident memory.
  double peak_bytes() const;

  double output_bytes = 0;  ///< that count_output() was told of
  Index input_size = 0;     ///< the most that count_input() was told of
  // What the real job has more than this one. Items that ran twice can make the first two negative.
  double skipped_seconds = 0, skipped_output = 0, skipped_memory = 0;

  /// Loops run whole within its scope, if `pauses`.
  class Pause {
   public:
    explicit Pause(bool pauses = true);
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    bool was_paused_;
  };

 private:
  class Sampler;

  double real_seconds() const { return seconds_before_ + watch_.seconds(); }

  Stopwatch watch_;
  double seconds_before_;
  bool is_paused_ = false;
};

/// An order of `count` items in which any stretch is spread evenly over them all.
std::vector<Index> scattered_order(Index count);

}  // namespace metrikos
