// Recovers the addresses and the stride of each load and store in a loop. walks.cpp classifies the patterns.
#include "metrikos/advise/cpu/accesses.hpp"

#include <numeric>

namespace metrikos::advise {
namespace {

/// Limits on the emulation of one loop.
constexpr double most_steps = 2e6;
constexpr int most_step_votes = 40;

/// A compiler may count with a product that wraps around, such as a hash's. Newton's iteration inverts its
/// step.
double steps_to_close(std::int64_t gap, std::int64_t step) {
  if (-(1 << 26) < step && step < 1 << 26) return -static_cast<double>(gap) / static_cast<double>(step);
  for (; step % 2 == 0; step /= 2) gap /= 2;
  auto inverse = static_cast<std::uint32_t>(step);
  for (int k = 0; k < 4; ++k) inverse *= 2 - static_cast<std::uint32_t>(step) * inverse;
  return static_cast<std::int32_t>(-static_cast<std::uint32_t>(gap) * inverse);
}

using Votes = std::vector<std::optional<std::int64_t>>;  ///< nothing for a steady but unknown step

class Observer {
 public:
  explicit Observer(const Iteration& iteration) : iteration_(iteration), routine_(iteration.routine()) {
    for (int k = 0; k < static_cast<int>(routine_.code.size()); ++k) {
      decoded_.push_back(decode(routine_.code[k]));
      const Decoded& decoded = decoded_.back();
      if (routine_.code[k].loop != iteration.loop() || !decoded.memory) continue;
      const std::optional<std::size_t> position = iteration.position_of(k);
      accesses_[k] = {&routine_.code[k],
                      position,
                      stall_samples(routine_, k),
                      decoded.bytes,
                      decoded.stores,
                      decoded.gathers(),
                      position && iteration.chases(*position)};
    }
  }

  LoopData run() {
    std::vector<const Snapshot*> inside;
    for (const Snapshot& own : routine_.snapshots) {
      if (iteration_.covers(own.instruction)) inside.push_back(&own);
    }
    // Past an unbroken start, subsample in runs of 50, since consecutive snapshots show how fast an address
    // moves.
    const double affordable = most_steps / static_cast<double>(4 * iteration_.path().size() + 100);
    const auto every = static_cast<std::size_t>(1 + static_cast<double>(inside.size()) / affordable);
    LoopData data;
    for (std::size_t k = 0; k < inside.size(); ++k) {
      if (k / 50 % every != 0 && static_cast<double>(k) > affordable / 2) {
        if (inside[k]->thread == inside[0]->thread)
          data.complete_until = std::min(data.complete_until, inside[k]->time);
        continue;
      }
      look_back(inside[k]);
      look_ahead(inside[k], k % (1 + inside.size() / every / most_step_votes) == 0);
    }
    count_threads(inside, data);
    data.trips = trips();
    data.pace = pace();
    std::vector<Access> all;
    for (auto& [instruction, own] : accesses_) {
      settle_step(own);
      all.push_back(std::move(own));
    }
    find_walks(std::move(all), data);
    return data;
  }

 private:
  void record_address(int instruction, const Snapshot* snapshot, std::uint64_t address) {
    const auto own = accesses_.find(instruction);
    if (own == accesses_.end() || (!own->second.seen.empty() && own->second.seen.back().snapshot == snapshot))
      return;
    own->second.seen.push_back({snapshot, address});
  }

  /// Records the address of the sampled instruction, and of those just before it whose address registers have
  /// not been overwritten since.
  void look_back(const Snapshot* snapshot) {
    std::set<int> overwritten;
    const auto is_intact = [&](int number) { return number < 0 || overwritten.count(number) == 0; };
    const auto value = [&](int number) { return number < 0 ? 0 : snapshot->registers[number]; };
    for (int k = snapshot->instruction, back = 0; back < 8; ++back) {
      const std::optional<Operand>& memory = decoded_[k].memory;
      if (memory && !decoded_[k].gathers() && is_intact(memory->base) && is_intact(memory->index))
        record_address(k, snapshot, value(memory->base) + value(memory->index) * memory->scale + memory->value);
      if (routine_.predecessors[k].size() != 1) return;
      k = routine_.predecessors[k][0];
      for (const Operand& result : decoded_[k].results) overwritten.insert(result.number);
    }
  }

  /// The increment of a value per iteration, if that is constant.
  std::optional<std::int64_t> increment(const std::vector<Step>& steps, std::size_t position,
                                        TracedValue Step::*value) const {
    const auto at = [&](int iteration) {
      return (steps[iteration * iteration_.path().size() + position].*value).bits;
    };
    return at(3) - at(2) == at(2) - at(1) ? std::optional<std::int64_t>(at(2) - at(1)) : std::nullopt;
  }

  /// Emulates four iterations from a snapshot. With `votes`, a second emulation with other placeholder values
  /// shows which strides do not depend on them.
  void look_ahead(const Snapshot* snapshot, bool votes) {
    const std::vector<PathEntry>& path = iteration_.path();
    const std::optional<std::size_t> start = iteration_.position_of(snapshot->instruction);
    if (!start) return;
    const std::vector<Step> steps = emulate(path, *start, *snapshot, 4, 1);
    for (std::size_t k = *start; k < *start + path.size(); ++k) {
      if (steps[k].address.known)
        record_address(path[k % path.size()].instruction, snapshot, steps[k].address.bits);
    }
    for (const std::size_t test : exit_tests_) {
      const std::optional<std::int64_t> change = increment(steps, test, &Step::result);
      const TracedValue& gap = steps[path.size() + test].result;
      if (!change || *change == 0) continue;
      iterations_left_[snapshot] = 2 + steps_to_close(static_cast<std::int64_t>(gap.bits), *change);
      exact_bounds_ += gap.known ? 1 : 0;
      break;
    }
    if (!votes) return;
    const std::vector<Step> again = emulate(path, *start, *snapshot, 4, 2);
    ++voters_;
    for (std::size_t k = 0; k < path.size(); ++k) {
      const std::optional<std::int64_t> step = increment(steps, k, &Step::address),
                                        other = increment(again, k, &Step::address);
      if (step) step_votes_[&iteration_.at(k)].push_back(step == other ? step : std::nullopt);
    }
  }

  /// Estimates the trip count, since snapshots fall uniformly over a loop's iterations. A loop bound that is in
  /// memory is a placeholder, which shifts all of a thread's counts equally, so then only their range is used.
  double trips() const {
    const bool exact = 2 * exact_bounds_ > iterations_left_.size();
    std::map<int, std::vector<double>> by_thread;
    for (const auto& [snapshot, own] : iterations_left_) by_thread[exact ? 0 : snapshot->thread].push_back(own);
    std::vector<double> left;
    for (const auto& [thread, own] : by_thread) left = own.size() > left.size() ? own : left;
    if (left.size() < 10) return 0;
    return std::max(1.0,
                    exact ? quantile(left, 0.9) / 0.9 : (quantile(left, 0.95) - quantile(left, 0.05)) / 0.9);
  }

  /// From the counter's moves between snapshots. A loop that starts again between most of them does not show.
  double pace() const {
    const double longest_gap = iteration_.has_calls(true) ? 2e-3 : 4e-4;  // a callee takes most snapshots
    std::vector<double> moves;
    double seconds = 0, surplus = 0;  // of moves forward, over twice those back
    for (auto a = iterations_left_.begin(), b = a; b != iterations_left_.end(); a = b++) {
      const double move = a->second - b->second, gap = b->first->time - a->first->time;
      if (a->first->thread != b->first->thread || gap > longest_gap) continue;
      surplus += move > 0 ? 1 : move < 0 ? -2 : 0;
      if (move >= 0) moves.push_back(move);
      if (move >= 0) seconds += gap;
    }
    if (surplus < 10) return 0;
    const double longest = 4 * quantile(moves, 0.9) + 1;
    return std::accumulate(moves.begin(), moves.end(), 0.0,
                           [&](double sum, double move) { return sum + std::min(move, longest); }) /
           seconds;
  }

  void settle_step(Access& access) {
    const Votes& votes = step_votes_[access.instruction];
    access.steady = voters_ > 0 && votes.size() >= 0.8 * voters_;
    std::vector<double> steps;
    for (const std::optional<std::int64_t>& step : votes) {
      if (step) steps.push_back(static_cast<double>(*step));
    }
    if (!access.steady || 2 * steps.size() <= votes.size()) {
      access.step = fitted_step(access);
    } else if (const double usual = quantile(steps, 0.5);
               3 * std::count(steps.begin(), steps.end(), usual) > std::ptrdiff_t(steps.size())) {
      access.step = std::llround(usual);  // and not one that changes with every pass, as a sieve's does
    }
  }

  /// Fits a line to the addresses against the iterations left. This finds a stride that is kept in memory, or
  /// that of rows reached through pointers.
  std::optional<std::int64_t> fitted_step(const Access& access) const {
    std::vector<std::pair<double, double>> moves;
    std::vector<double> slopes;
    for (std::size_t k = 0, lag = 1 + access.seen.size() / 16; k + lag < access.seen.size(); ++k) {
      const SampledAddress &a = access.seen[k], &b = access.seen[k + lag];
      if (a.snapshot->thread != b.snapshot->thread) continue;
      if (iterations_left_.count(a.snapshot) == 0 || iterations_left_.count(b.snapshot) == 0) continue;
      const double iterations = iterations_left_.at(a.snapshot) - iterations_left_.at(b.snapshot);
      if (std::abs(iterations) < 16) continue;
      moves.emplace_back(iterations, distance(a, b));
      slopes.push_back(distance(a, b) / iterations);
    }
    if (slopes.size() < 10) return {};
    const double slope = quantile(slopes, 0.5);
    const auto fitting = std::count_if(moves.begin(), moves.end(), [&](const auto& move) {
      return std::abs(move.second - slope * move.first) < 2 * std::abs(slope);
    });
    if (static_cast<double>(fitting) < 0.4 * static_cast<double>(moves.size()) ||
        std::abs(slope) < access.bytes / 2.0)
      return {};
    return access.bytes * std::llround(slope / access.bytes);
  }

  void count_threads(const std::vector<const Snapshot*>& inside, LoopData& data) const {
    if (inside.empty()) return;
    std::map<std::int64_t, std::set<int>> by_moment;
    double stays = 0, present = 0;
    for (std::size_t k = 0; k < inside.size(); ++k) {
      by_moment[std::llround(inside[k]->time * 500)].insert(inside[k]->thread);
      stays += k > 0 && inside[k]->follows && inside[k - 1] + 1 == inside[k] ? 1 : 0;
    }
    for (const auto& [moment, threads] : by_moment) present += static_cast<double>(threads.size());
    data.threads = static_cast<int>(std::lround(present / static_cast<double>(by_moment.size())));
    data.presence = std::max(0.01, stays / static_cast<double>(inside.size()));
  }

  const Iteration& iteration_;
  const Routine& routine_;
  const std::vector<std::size_t> exit_tests_ = iteration_.exit_tests();
  std::vector<Decoded> decoded_;
  std::map<int, Access> accesses_;
  std::map<const Instruction*, Votes> step_votes_;
  int voters_ = 0;
  std::map<const Snapshot*, double> iterations_left_;
  std::size_t exact_bounds_ = 0;
};

}  // namespace

LoopData observe(const Iteration& iteration) { return Observer(iteration).run(); }

}  // namespace metrikos::advise
