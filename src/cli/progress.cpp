#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "metrikos/core/dry_run.hpp"
#include "metrikos/core/log.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::cli {

Progress::Progress(std::string what)
    : what_(std::move(what)), terminal_(isatty(STDERR_FILENO) != 0), next_(terminal_ ? 1 : 5) {}

Progress::~Progress() {
  if (shown_ && terminal_) write_log("\r\033[K");
}

void Progress::update(double fraction) {
  const double seconds = watch_.seconds();
  if (first_fraction_ < 0) {
    first_seconds_ = seconds;
    first_fraction_ = fraction;
  }
  if (!world().is_root() || seconds < next_ || fraction <= first_fraction_ || fraction >= 1 ||
      DryRun::current() != nullptr)
    return;
  next_ = seconds + (terminal_ ? 0.25 : lesser(seconds, 300.0));
  shown_ = true;
  const double whole = (seconds - first_seconds_) / (fraction - first_fraction_);
  const auto left = static_cast<Index>(lesser(whole * (1 - fraction), 1e9)) + 1;
  write_log(fmt::format("{}metrikos: {} {}%, about {}:{:02}:{:02} left{}", terminal_ ? "\r" : "", what_,
                        static_cast<int>(100 * fraction), left / 3600, left / 60 % 60, left % 60,
                        terminal_ ? "\033[K" : "\n"));
}

}  // namespace metrikos::cli
