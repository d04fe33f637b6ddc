// One iteration of a loop: its usual path, what it carries to the next one, and what it costs with no misses.
#pragma once

#include <set>

#include "metrikos/advise/cpu/emulator.hpp"

namespace metrikos::advise {

/// Positions are indices into the path. For the code outside any loop the path is empty.
class Iteration {
 public:
  Iteration(const Routine& routine, int loop);

  const Routine& routine() const { return routine_; }
  int loop() const { return loop_; }
  /// Whether an instruction is in this loop or a deeper one.
  bool covers(int instruction) const {
    return loop_ < 0 ? routine_.code[instruction].loop < 0 : routine_.loops[loop_].contains(instruction);
  }
  /// From the loop's head back to it, by the branches with the most samples.
  const std::vector<PathEntry>& path() const { return path_; }
  std::optional<std::size_t> position_of(int instruction) const;
  const Instruction& at(std::size_t position) const { return routine_.code[path_[position].instruction]; }

  /// Whether an instruction's first source, which for a division is the divisor, is the same in each iteration.
  bool has_constant_source(std::size_t position) const;
  /// Whether its result depends on its own result in the iteration before.
  bool carries(std::size_t position) const;
  /// Its address in one of the first four iterations, which may be a placeholder.
  std::uint64_t address(std::size_t position, int iteration = 2) const {
    return steps_[step_of(iteration, position)].address.bits;
  }
  bool moves(std::size_t position) const { return address(position, 2) != address(position, 3); }
  /// Whether it chases pointers: its address depends on what it loaded in the iteration before.
  bool chases(std::size_t position) const;
  /// Whether its address depends on a value that the same iteration loaded from a moving address.
  bool is_indirect(std::size_t position) const;
  /// Whether its result, apart from being copied, goes only to instructions whose opcodes match.
  bool only_feeds(std::size_t position, const std::string& opcodes) const;
  /// Whether the iterations depend on each other by more than counters, sums, minima and maxima.
  bool has_recurrence() const;
  bool has_calls(bool counting_libraries) const;
  /// Whether it carries a floating-point sum, minimum or maximum.
  bool has_reduction() const;
  /// What becomes of the elements that the loop loads.
  struct Flow {
    bool reduces = false;       ///< they add to a result that is known only when the loop ends
    bool looks_back = false;    ///< a later iteration uses them otherwise, as in a stencil kept in registers
    bool takes_scalar = false;  ///< they meet a value that was computed before the loop
  };
  Flow flow() const;
  /// The positions of the comparisons that can end the loop.
  std::vector<std::size_t> exit_tests() const;

  /// Counts the cycles of a nested loop that many times.
  void repeat(const Iteration& nested, double trips);
  /// Positions of slow instructions that are costed as multiplications.
  using Replaced = std::set<std::size_t>;
  /// Cycles of the longest loop-carried dependency chain.
  double chain_cycles(const Replaced& replaced = {}) const;
  double divider_cycles(const Replaced& replaced = {}) const;
  /// Cycles to issue the instructions, if none waited for another.
  double issue_cycles() const;
  /// With every load an L1 hit: the largest of those three.
  double cycles() const { return std::max({chain_cycles(), divider_cycles(), issue_cycles()}); }

 private:
  int step_of(int iteration, std::size_t position) const {
    return static_cast<int>(iteration * path_.size() + position);
  }
  std::vector<int> sources_of(int step) const;
  bool depends(const std::vector<int>& steps, int on) const;

  const Routine& routine_;
  int loop_;
  std::vector<PathEntry> path_;
  std::map<int, std::size_t> positions_;
  std::vector<Step> steps_;  ///< of four iterations, from one snapshot
};

}  // namespace metrikos::advise
