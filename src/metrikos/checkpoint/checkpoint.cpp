#include "metrikos/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <thread>
#include <utility>

#include "metrikos/checkpoint/journal.hpp"
#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos {
namespace {

using checkpoint::Journal;

std::string packed(const Checkpoint::Identity& identity) {
  std::vector<std::string> words;
  for (const auto& [name, value] : identity) words.insert(words.end(), {name, value});
  return checkpoint::pack(words);
}

/// The first thing in which two identities differ, as a clause; empty if they are equal.
std::string difference(const std::string& stored, const Checkpoint::Identity& present) {
  std::vector<std::string> words;
  checkpoint::unpack(stored, words);
  Checkpoint::Identity former;
  for (std::size_t k = 0; k + 1 < words.size(); k += 2) former[words[k]] = words[k + 1];
  for (const auto& [name, value] : present) {
    const auto found = former.find(name);
    if (found == former.end()) return "which did not have " + name;
    if (found->second != value) return fmt::format("in which {} was {}, not {}", name, found->second, value);
    former.erase(found);
  }
  return former.empty() ? "" : "which also had " + former.begin()->first;
}

}  // namespace

/// The journal, and the thread that saves it at intervals.
class Checkpoint::Saver {
 public:
  Saver(const std::string& path, const Identity& identity, double every_seconds)
      : journal(path, packed(identity)) {
    if (const std::string clause = difference(journal.identity(), identity); !clause.empty()) {
      throw InputError(
          fmt::format("the checkpoint {} is of another job, {}; remove it to start again", path, clause));
    }
    thread_ = std::thread([this, every_seconds] { run(every_seconds); });
  }

  ~Saver() {
    {
      const std::lock_guard lock(mutex_);
      is_ending_ = true;
    }
    wake_.notify_one();
    thread_.join();
    attempt([this] { journal.states().empty() ? journal.remove() : journal.save(); });
  }

  /// Does nothing after a failure, so that no save follows a sync that lost data, and no result follows a gap.
  bool attempt(const std::function<void()>& work) {
    try {
      if (!has_failed) work();
    } catch (const std::exception&) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      has_failed = true;
    }
    return !has_failed;
  }

  bool save() {
    return attempt([this] { journal.save(); });
  }

  void rethrow() const {
    if (has_failed) std::rethrow_exception(failure_);
  }

  Journal journal;
  std::atomic<bool> has_failed{false};

 private:
  void run(double every_seconds) {
    constexpr Index most_unsaved_bytes = Index{1} << 28;  // so that the save after a signal is quick
    const std::chrono::duration<double> tick(std::clamp(every_seconds / 4, 0.005, 0.25));
    for (Stopwatch since_saved;;) {
      if (std::unique_lock lock(mutex_); wake_.wait_for(lock, tick, [this] { return is_ending_; })) return;
      if (since_saved.seconds() < every_seconds && journal.unsaved_bytes() < most_unsaved_bytes) continue;
      since_saved = Stopwatch();
      save();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_ending_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

Checkpoint::Checkpoint(const Ranks& ranks, const std::string& path, const Identity& identity,
                       double every_seconds)
    : ranks_(ranks), every_seconds_(ranks.all_max(every_seconds)) {
  std::string states;
  ranks.together([&] {
    if (!(every_seconds >= 0))
      throw InputError(fmt::format("the seconds between saves must be 0 or more, not {}", every_seconds));
    if (!ranks.is_root()) return;
    saver_ = std::make_unique<Saver>(path, identity, every_seconds);
    states = checkpoint::pack(saver_->journal.states());
  });
  const std::vector<char> shared = ranks.all_concatenate(std::vector<char>(states.begin(), states.end()));
  checkpoint::unpack({shared.data(), shared.size()}, saved_);
  is_resumed_ = !saved_.empty();
}

Checkpoint::~Checkpoint() = default;

bool Checkpoint::save() { return !saver_ || saver_->save(); }

void Checkpoint::remove() {
  ranks_.together([&] {
    if (saver_) saver_->journal.remove();
  });
}

void Checkpoint::require_unused(const Ranks& ranks) const {
  if (ranks.size() != ranks_.size()) throw InputError("a Checkpoint must be of the same ranks as its call");
  if (next_slot_ > 0) throw InputError("a Checkpoint serves one call; make another for the next");
}

Checkpoint::Slot Checkpoint::next_slot() {
  const std::size_t number = next_slot_++;
  return {number, number < saved_.size() ? std::exchange(saved_[number], {}) : std::string()};
}

void Checkpoint::keep(const Slot& slot, std::string state, std::string_view results) {
  next_slot_ = slot.number + 1;
  saved_.clear();
  if (saver_) saver_->attempt([&] { saver_->journal.keep(slot.number, std::move(state), results); });
}

Checkpoint::Step Checkpoint::end_step(double seconds) {
  const bool must_stop = stop_requested_ || (saver_ && saver_->has_failed);
  const double slowest = ranks_.all_max(must_stop ? infinity : seconds);
  stepped_seconds_ += slowest;
  return {slowest, slowest == infinity};
}

void Checkpoint::stop() {
  ranks_.together([&] {
    if (!save()) saver_->rethrow();
  });
  throw Stopped();
}

void Checkpoint::stop_if_requested() {
  if (end_step(0).must_stop) stop();
}

// mpirun kills its ranks a second after it passes on SIGTERM.
double Checkpoint::step_seconds() const { return std::clamp(every_seconds_, 0.02, 0.4); }

void Checkpoint::replay(const std::function<void(const std::string&)>& take) {
  std::vector<Index> count = {saver_ ? saver_->journal.results() : 0};
  ranks_.all_sum(count);
  for (Index k = 0; k <= count[0]; ++k) {
    std::string record;
    ranks_.together([&] {
      if (saver_) saver_->rethrow();
      if (saver_ && k < count[0]) record = saver_->journal.result(k);
    });
    if (k < count[0]) take(record);
  }
}

}  // namespace metrikos
