#include "cli/resumable_job.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "metrikos/checkpoint/journal.hpp"
#include "metrikos/core/log.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/digests.hpp"
#include "metrikos/os/cleanup.hpp"

namespace metrikos::cli {
namespace {

Checkpoint::Identity identity_of(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs) {
  Checkpoint::Identity identity = arguments.given;
  for (const char* free : {"--checkpoint", "--checkpoint-every", "--force", "--json", "--out", "--plot"})
    identity.erase(free);
  for (const auto& [file, digest] : io::digests_of(inputs, world(), inputs[0].text.for_each))
    identity["the checksum of " + file] = fmt::format("{:016x}", digest);
  return identity;
}

bool is_same_path(const std::string& a, const std::string& b) {
  const auto resolved = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  return !b.empty() && !resolved(a).empty() && resolved(a) == resolved(b);
}

/// A launcher kills all ranks when one ends, so the others leave rank 0 time to save.
double grace_seconds() { return world().is_root() ? 3 : 3.5; }

}  // namespace

ResumableJob::ResumableJob(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs)
    : path_(arguments.checkpoint),
      out_(arguments.out),
      signals_([this] { on_signal(); }, grace_seconds(), [this] { on_overdue(); }, world().size() > 1) {
  world().on_root([&] {
    if (is_same_path(path_, out_) || is_same_path(path_, arguments.points.plot))
      throw InputError(path_ + " cannot be both the checkpoint and an output");
  });
  auto opened =
      std::make_unique<Checkpoint>(world(), path_, identity_of(arguments, inputs), arguments.checkpoint_every);
  if (opened->is_resumed()) distributed::note("resuming from " + path_);
  const std::lock_guard lock(mutex_);
  checkpoint_ = std::move(opened);
  if (is_signalled_ || os::has_stop_signal()) checkpoint_->request_stop();
}

void ResumableJob::on_signal() {
  const std::lock_guard lock(mutex_);
  is_signalled_ = true;
  if (!checkpoint_) return;
  checkpoint_->request_stop();
  checkpoint_->save();
}

void ResumableJob::on_overdue() {
  const std::lock_guard lock(mutex_);
  if (is_finishing_) return;
  const bool is_saved = !checkpoint_ || checkpoint_->save();
  is_saved ? note_stop(path_) : log_line("error: cannot write the checkpoint " + path_);
  os::RemovedOnSignal::remove_all();
  _exit(is_saved ? stopped_status : 2);
}

void ResumableJob::finish(const std::function<void()>& commit) {
  {
    const std::lock_guard lock(mutex_);
    is_finishing_ = true;
  }
  commit();
  // A crash must not take both the output and the checkpoint. But a short job is redone sooner than synced.
  constexpr double short_seconds = 60;
  world().on_root([&] {
    const bool is_short = !checkpoint_->is_resumed() && running_.seconds() < short_seconds;
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw InputError("cannot write to standard output");
    if (!out_.empty() && !is_short && !checkpoint::sync_path(out_))
      throw InputError(fmt::format("cannot write {}: {}", out_, std::strerror(errno)));
  });
  checkpoint_->remove();
}

void note_stop(const std::string& path) {
  distributed::note(
      fmt::format("stopped by a signal; the progress is saved in {}, and the same command resumes", path));
}

}  // namespace metrikos::cli
