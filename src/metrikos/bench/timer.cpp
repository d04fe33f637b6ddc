#include "metrikos/bench/timer.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <thread>

#include "metrikos/bench/hardware.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/runtime.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::bench {
namespace {

class Capture : public benchmark::BenchmarkReporter {
 public:
  Round round{};
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    const auto calls = static_cast<double>(runs[0].iterations);
    round = {static_cast<Index>(runs[0].iterations), runs[0].real_accumulated_time / calls,
             runs[0].cpu_accumulated_time / calls};
  }
};

}  // namespace

Timer::Timer(const std::string& suite, const Group& group, const Case& source, bool follows_another)
    : group_(&group), name_(case_name(suite, group, source)) {
  result_.source = source;
  if (!source.absent.empty()) return;
  if (!source.poison && follows_another && is_right_already()) {
    throw InputError("the value of " + name_ +
                     " is right before it has run, at least in part, so no call could be verified; give the "
                     "case a `poison`");
  }
  std::string refusal;
  try {
    Phases ignored;
    prepare(true);
    source.run(ignored);
  } catch (const std::runtime_error& failure) {  // as Kokkos throws for a team that is too large
    const bool is_peers_refusal =
        source.role != Role::ours && dynamic_cast<const InputError*>(&failure) != nullptr;
    if (!is_peers_refusal && !source.may_refuse && source.parameters.are_defaults()) throw;
    refusal = failure.what();
    refusal = refusal.empty() ? "it refused" : refusal.substr(0, refusal.find('\n'));
  }
  if (const double rank = world().all_max(refusal.empty() ? -1 : world().rank()); rank >= 0) {
    result_.source.absent = world().broadcast(refusal, static_cast<int>(rank));
  } else {
    verify();
  }
}

double Timer::trial(double seconds) {
  Phases ignored;
  double total = 0, calls = 0;
  for (const Stopwatch watch; calls == 0 || world().all_max(watch.seconds()) < seconds; ++calls) {
    prepare(false);
    world().barrier();
    total += world().all_max(call_on_this_rank(ignored));
  }
  return total / calls;
}

void Timer::time_round(const Schedule& schedule, int turn, const Stopwatch& since_start) {
  const Stopwatch whole;
  // The previous case's idle threads are still spinning, and its data fills the caches.
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (iterations_ == 0) iterations_ = schedule.iterations;
  if (Phases ignored; iterations_ > 1) {
    prepare(false);
    source().run(ignored);
  }
  benchmark::ClearRegisteredBenchmarks();
  // All ranks report the same manual time, so Google Benchmark picks the same iteration count on each.
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  auto* const registered = benchmark::RegisterBenchmark("case", [&](benchmark::State& state) {
    while (state.KeepRunning()) state.SetIterationTime(time_call(schedule.duration > 0));
  });
  registered->UseManualTime()->Repetitions(1);
  iterations_ > 0 ? registered->Iterations(iterations_) : registered->MinTime(schedule.min_time);
  Capture capture;
  const Stopwatch watch;
  benchmark::RunSpecifiedBenchmarks(&capture, ".");
  result_.spans.insert(result_.spans.end(), {watch.start(), watch.start() + watch.seconds()});
  iterations_ = capture.round.iterations;

  const double clock = clock_mhz(distributed::placement().cpus, runtime_info().threads);
  if (clock > 0) clocks_.push_back(clock);
  const double lowest = -world().all_max(clock > 0 ? -clock : -infinity), repeats = group_->repeats;
  result_.rounds.push_back({iterations_ * group_->repeats, capture.round.seconds / repeats,
                            capture.round.cpu_seconds / repeats, turn, since_start.seconds(),
                            lowest < infinity ? lowest : not_a_number});
  spent_ += world().all_max(whole.seconds());
  if (!result_.verified) result_.wrong_after = since_start.seconds();
}

Measurement Timer::result(const Stopwatch& since_start) {
  if (result_.verified && unverified_ > 0) {
    Phases ignored;
    prepare(true);
    source().run(ignored);
    verify();
    if (!result_.verified) result_.wrong_after = since_start.seconds();
  }
  Measurement all = result_;
  if (!all.verified) all.rounds.clear();
  all.elsewhere = phases_.own_clock.has_value();
  all.cores_allowed = phases_.own_cpus;
  if (all.cores_allowed > 0) all.cores_used = phases_.own_cpu_seconds / total_;
  const double calls = greater(calls_, 1.0) * group_->repeats;
  all.rank_seconds = world().all_gather((total_ - phases_.communication) / calls);
  all.rank_clocks = world().all_gather(estimate(clocks_).median);
  // The slowest rank waits for no other, so the smallest time is the cost of communication alone.
  all.communication = world().all_min(phases_.communication / calls);
  all.transfer = world().all_max(phases_.transfer / calls);
  if (all.verified && source().links) all.links = source().links();
  return all;
}

void Timer::prepare(bool poisoned) {
  if (poisoned) {
    const Stopwatch watch;
    if (source().poison) source().poison();
    verifying_cost_ = watch.seconds();
  }
  if (source().reset) source().reset();
  if (group_->before) group_->before();
}

double Timer::call_on_this_rank(Phases& phases) {
  const Stopwatch watch;
  source().run(phases);
  return greater(phases.own_clock.value_or(watch.seconds()), 1e-9);
}

double Timer::time_call(bool soaks) {
  // A soak test spends up to a tenth of its time on verifying. For a scalar result that is every call.
  const bool verifies = soaks && result_.verified && unverified_ + last_call_ >= 10 * verifying_cost_;
  prepare(verifies);
  world().barrier();
  double own = 0;
  {
    const ToolsRegion region(name_);
    own = call_on_this_rank(phases_);
  }
  total_ += own;
  ++calls_;
  last_call_ = world().all_max(own);
  unverified_ += last_call_;
  if (verifies) verify();
  return last_call_;
}

bool Timer::is_right_already() {
  Values got;
  try {
    got = source().value();
  } catch (const std::exception&) {  // it has no value yet
  }
  const Values& wanted = source().reference ? *source().reference : group_->reference;
  bool is_right = largest_error(got, wanted, group_->smallest) <= source().tolerance;
  // A new output is often all zeros.
  for (std::size_t i = 0; i < lesser(got.size(), wanted.size()); ++i)
    is_right |= got[i] != 0 && largest_error({got[i]}, {wanted[i]}, 0) <= source().tolerance;
  return world().all_max(world().is_root() && is_right ? 1 : 0) > 0;
}

void Timer::verify() {
  const Stopwatch watch;
  const Values got = source().value();
  const Values& wanted = source().reference ? *source().reference : group_->reference;
  const double error = world().is_root() ? largest_error(got, wanted, group_->smallest) : 0;
  result_.has_nan = std::any_of(got.begin(), got.end(), [](double value) { return std::isnan(value); });
  result_.error = greater(result_.error, world().all_max(error));
  result_.verified = result_.error <= source().tolerance;
  ++result_.verifications;
  unverified_ = 0;
  verifying_cost_ = world().all_max(verifying_cost_ + watch.seconds());
}

}  // namespace metrikos::bench
