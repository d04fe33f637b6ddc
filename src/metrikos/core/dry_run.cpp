#include "metrikos/core/dry_run.hpp"

#include <sys/resource.h>

#include <array>
#include <cmath>
#include <fstream>
#include <numeric>
#include <string>
#include <utility>

namespace metrikos {
namespace {

thread_local DryRun* current_dry_run = nullptr;

/// The fractional parts of its multiples fill the unit interval evenly, however many are taken.
constexpr double golden_ratio = 0.6180339887498949;

/// A dry run aims to end after this time, or after this share of the job's if that is longer.
constexpr double aimed_seconds = 1.3, aimed_share = 0.03;

}  // namespace

/// Makes passes of ever longer runs, until a run's fixed cost no longer shows. The first pass that is long
/// enough may hold work that is done once, such as building an index, so the rate is that of the later ones.
class DryRun::Sampler {
 public:
  Sampler(DryRun& job, const Ranks& ranks, const Loop& loop, const std::function<void(Range)>& work)
      : job_(job),
        ranks_(ranks),
        loop_(loop),
        work_(work),
        effort_(effort_of(loop.sampling)),
        items_(static_cast<double>(loop.items)),
        start_(ranks.all_max(job.real_seconds())),
        size_(loop.granule) {
    set_budget(0);
  }

  void sample() {
    Spent kept;
    for (bool is_warm = false;;) {
      if (size_ >= loop_.items) return extrapolate(run({0, loop_.items}));
      const Spent last = pass();
      set_budget(ranks_.all_max(job_.seconds() + last.seconds / last.items * items_));
      if (last.real_seconds / last.items * items_ < budget_ / 2) {
        size_ = loop_.items;
      } else if (kept.items == 0 && last.real_seconds < budget_ / 6) {
        size_ *= last.real_seconds < budget_ / 16 ? 4 : 2;
        is_warm = false;
      } else if (std::exchange(is_warm, true)) {
        kept += last;
        if (loop_.sampling == Sampling::middle || all_.real_seconds + last.real_seconds > budget_)
          return extrapolate(kept);
      }
    }
  }

 private:
  struct Effort {
    Index runs;                          ///< in a pass
    double share;                        ///< of the time that is left, since other loops may follow
    double least_seconds, most_seconds;  ///< for the loop
  };

  static Effort effort_of(Sampling sampling) {
    constexpr std::array<Effort, 3> efforts = {{{64, 0.3, 0.05, 10}, {8, 0.5, 0.2, 10}, {1, 1, 0.8, 3}}};
    return efforts.at(static_cast<std::size_t>(sampling));
  }

  /// What some runs took. `seconds` and `output` include what their own loops skipped.
  struct Spent {
    double items = 0, real_seconds = 0, seconds = 0, output = 0;

    void operator+=(const Spent& other) {
      items += other.items;
      real_seconds += other.real_seconds;
      seconds += other.seconds;
      output += other.output;
    }
  };

  void set_budget(double job_seconds) {
    const double left = greater(aimed_seconds, aimed_share * job_seconds) - start_;
    budget_ = std::clamp(effort_.share * left, effort_.least_seconds, effort_.most_seconds);
  }

  Spent pass() {
    const Index middle = (loop_.items - size_) / 2, places = ceil_div(loop_.items, size_);
    if (loop_.sampling == Sampling::middle) return run({middle, middle + size_});
    Spent spent;
    for (Index k = 0; k < lesser(effort_.runs, places) && spent.real_seconds < budget_ / 3; ++k) {
      place_ = std::fmod(place_ + golden_ratio, 1);
      const Index first = static_cast<Index>(place_ * static_cast<double>(places)) * size_;
      spent += run({first, lesser(first + size_, loop_.items)});
    }
    return spent;
  }

  /// All ranks get the same `real_seconds`, so that they decide alike.
  Spent run(Range range) {
    const Pause pause(has_quick_items_);
    const double seconds_before = job_.seconds(), output_before = job_.output_bytes + job_.skipped_output;
    const Stopwatch watch;
    work_(range);
    const Spent spent{static_cast<double>(range.size()), ranks_.all_max(watch.seconds()),
                      job_.seconds() - seconds_before, job_.output_bytes + job_.skipped_output - output_before};
    all_ += spent;
    has_quick_items_ = ranks_.all_max(spent.seconds) / spent.items < budget_ / 8;
    return spent;
  }

  void extrapolate(const Spent& typical) {
    constexpr double copies_of_text = 3;  // as it is formatted, gathered and buffered
    const double skipped = items_ - all_.items, output_each = typical.output / typical.items;
    job_.skipped_seconds += skipped * typical.seconds / typical.items;
    job_.skipped_output += skipped * output_each;
    const auto not_held = static_cast<double>(lesser(loop_.round, loop_.items) - size_);
    job_.skipped_memory = greater(job_.skipped_memory,
                                  not_held * (loop_.bytes_each + copies_of_text * output_each / ranks_.size()));
  }

  DryRun& job_;
  const Ranks& ranks_;
  const Loop& loop_;
  const std::function<void(Range)>& work_;
  Effort effort_;
  double items_, start_, budget_ = 0, place_ = 0;
  Index size_;  ///< of a run
  Spent all_;
  bool has_quick_items_ = false;  ///< so that sampling their own loops would cost more than it saves
};

DryRun::DryRun(double seconds) : seconds_before_(seconds) { current_dry_run = this; }

DryRun::~DryRun() { current_dry_run = nullptr; }

DryRun* DryRun::current() { return current_dry_run; }

void DryRun::run(const Ranks& ranks, const Loop& loop, const std::function<void(Range)>& work) {
  if (!is_sampling() || loop.items <= loop.granule) return work({0, loop.items});
  Sampler(*current(), ranks, loop, work).sample();
}

void DryRun::for_each(const Ranks& ranks, Index items, const std::function<void(Index)>& work) {
  run(ranks, {items, Sampling::long_runs}, [&](Range range) {
    for (Index k = range.begin; k < range.end; ++k) work(k);
  });
}

void DryRun::count_input(Index size) {
  if (current() != nullptr) current()->input_size = greater(current()->input_size, size);
}

void DryRun::count_output(double bytes) {
  if (current() != nullptr) current()->output_bytes += bytes;
}

double DryRun::peak_bytes() const {
  // getrusage() would count for this process the memory of the one that forked it.
  std::ifstream status("/proc/self/status");
  double own_kilobytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> own_kilobytes;
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  return greater(1024 * own_kilobytes + skipped_memory, 1024 * static_cast<double>(children.ru_maxrss));
}

DryRun::Pause::Pause(bool pauses) : was_paused_(!is_sampling()) {
  if (pauses && current() != nullptr) current()->is_paused_ = true;
}

DryRun::Pause::~Pause() {
  if (current() != nullptr) current()->is_paused_ = was_paused_;
}

std::vector<Index> scattered_order(Index count) {
  std::vector<Index> order(count);
  auto step = static_cast<Index>(golden_ratio * static_cast<double>(count));
  while (count > 0 && std::gcd(step, count) != 1) ++step;
  for (Index k = 1; k < count; ++k) order[k] = (order[k - 1] + step) % count;
  return order;
}

}  // namespace metrikos
