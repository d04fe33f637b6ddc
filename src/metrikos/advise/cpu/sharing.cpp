// False sharing: a thread writes to a cache line in which another thread is using other bytes.
#include <fmt/format.h>

#include "metrikos/advise/cpu/costs.hpp"
#include "metrikos/advise/cpu/rules.hpp"

namespace metrikos::advise {
namespace {

struct Touch : SampledAddress {
  bool stores = false;
};
/// The sampled addresses of every hot loop, by cache line and then by time.
using LineUse = std::map<std::uint64_t, std::multimap<double, Touch>>;

/// Whether another thread used the line at about that time, one of them writing, and never the same bytes.
bool is_falsely_shared(const LineUse& use, const Touch& touch) {
  const std::multimap<double, Touch>& line = use.at(touch.address / line_bytes);
  const Snapshot& when = *touch.snapshot;
  bool found = false;
  for (auto at = line.lower_bound(when.time - 0.005); at != line.end() && at->first < when.time + 0.005; ++at) {
    const Touch& other = at->second;
    if (other.snapshot->thread == when.thread || !(touch.stores || other.stores)) continue;
    if (other.address == touch.address) return false;
    found = true;
  }
  return found;
}

/// Whether one thread alone uses the address for the whole run, but for threads that come after it.
bool has_one_user(const LineUse& use, const Touch& touch) {
  const std::multimap<double, Touch>& line = use.at(touch.address / line_bytes);
  const auto is_own = [&](const auto& at) { return at.second.snapshot->thread == touch.snapshot->thread; };
  return std::none_of(line.lower_bound(std::find_if(line.begin(), line.end(), is_own)->first),
                      line.upper_bound(std::find_if(line.rbegin(), line.rend(), is_own)->first),
                      [&](const auto& at) { return at.second.address == touch.address && !is_own(at); });
}

/// Threads that take turns along an array, as under schedule(static, 1), each have their own place in a step.
bool interleaves(const HotLoop& loop, const Walk& walk) {
  if (walk.pattern != Walk::Pattern::strided || !walk.stores || loop.data.threads < 2) return false;
  if (walk.used >= line_bytes || static_cast<double>(walk.step()) > 1.5 * walk.used * loop.data.threads)
    return false;
  std::map<int, std::set<std::uint64_t>> by_thread;
  std::set<std::uint64_t> all;
  for (const SampledAddress& own : walk.accesses[0].seen) {
    by_thread[own.snapshot->thread].insert(own.address % walk.step());
    all.insert(own.address % walk.step());
  }
  return all.size() > 1 && std::all_of(by_thread.begin(), by_thread.end(),
                                       [&](const auto& own) { return own.second.size() < all.size(); });
}

/// The share of an access's sampled addresses that are in a falsely shared line, from at most 100 of them.
double shared_share(const LineUse& use, const Access& access) {
  if (access.seen.size() < 12) return 0;
  double tried = 0, shared = 0;
  for (std::size_t k = 0; k < access.seen.size(); k += 1 + access.seen.size() / 100, ++tried) {
    const Touch touch = {access.seen[k], access.stores};
    shared += is_falsely_shared(use, touch) && has_one_user(use, touch) ? 1 : 0;
  }
  return shared / tried;
}

}  // namespace

std::map<const HotLoop*, Suggestion> find_false_sharing(const Profile& profile,
                                                        const std::deque<HotLoop>& loops) {
  std::map<const HotLoop*, Suggestion> found;
  if (profile.figures("threads") < 2) return found;
  LineUse use;
  for (const HotLoop& loop : loops) {
    for (const Walk& walk : loop.data.walks) {
      for (const Access& access : walk.accesses) {
        for (const SampledAddress& own : access.seen)
          use[own.address / line_bytes].emplace(own.snapshot->time, Touch{own, access.stores});
      }
    }
  }
  for (const HotLoop& loop : loops) {
    Finding finding;
    double stalls = 0;
    bool locked = false, in_turns = false, stores = false;
    for (const Walk& walk : loop.data.walks) {
      const bool turns = interleaves(loop, walk);
      for (const Access& access : walk.accesses) {
        if (!turns && shared_share(use, access) < 0.25) continue;
        finding.add(*access.instruction, finding.samples() > 0 ? 0 : loop.samples, 0.1 + access.stalls);
        stalls += access.stalls;
        locked = locked || decode(*access.instruction).is_atomic;
        in_turns = in_turns || turns;
        stores = stores || access.stores;
      }
    }
    if (!loop.is_hot || stalls < 0.15 * loop.samples) continue;
    // On a line of its own, an update still passes through the store buffer, or takes a lock's time.
    const HotLoop& timed = loop.around_retries();
    const double apart = (overlapped(timed.iteration.cycles(), 2) + (locked ? lock_cycles : 0)) *
                         cycle_seconds() / timed.own_share();
    const double kept =
        std::min(1.0, timed.seconds > 0 ? std::max(apart / timed.seconds, 0.3 - 0.3 * stalls / loop.samples)
                                        : 1 - 0.7 * stalls / loop.samples);
    found[&loop] = finding.suggest(
        profile, "false-sharing", kept,
        fmt::format("{} waits for a cache line in which {} threads use different bytes, and {} writing.",
                    share_of_time(profile, stalls), std::max(2, loop.data.threads),
                    stores ? "this one is" : "another is"),
        in_turns ? "Give each thread a contiguous block of the array: schedule(static) with no chunk size, or "
                   "chunks of many cache lines."
                 : "Keep each thread's value in a local variable and store it once, or give it a cache line of "
                   "its own with alignas(64).");
  }
  return found;
}

}  // namespace metrikos::advise
