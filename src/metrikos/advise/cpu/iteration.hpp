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
  /// From the loop's head back to it, by the branches with the most samples.
  const std::vector<PathEntry>& path() const { return path_; }
  std::optional<std::size_t> position_of(int instruction) const;
  const Instruction& at(std::size_t position) const { return routine_.code[path_[position].instruction]; }

  /// Whether an instruction's first source, which for a division is the divisor, is the same in each iteration.
  bool has_constant_source(std::size_t position) const;
  /// Whether its result depends on its own result in the iteration before.
  bool carries(std::size_t position) const;
  /// Whether its address differs between iterations.
  bool moves(std::size_t position) const {
    return steps_[step_of(2, position)].address.bits != steps_[step_of(3, position)].address.bits;
  }
  /// Whether it chases pointers: its address depends on what it loaded in the iteration before.
  bool chases(std::size_t position) const;
  /// Whether its address depends on a value that the same iteration loaded from a moving address.
  bool is_indirect(std::size_t position) const;
  /// Whether its result, apart from being copied, goes only to instructions whose opcodes match.
  bool only_feeds(std::size_t position, const std::string& opcodes) const;
  /// Whether the iterations depend on each other by more than counters, sums, minima and maxima.
  bool has_recurrence() const;
  /// Whether a call of one of these functions takes what it gave in the iteration before.
  bool has_recurrence_through(const std::string& functions) const;
  /// Whether it carries a floating-point sum, minimum or maximum.
  bool has_reduction() const;
  /// The positions of the comparisons that can end the loop.
  std::vector<std::size_t> exit_tests() const;

  /// Positions of divisions and roots that are costed as multiplications.
  using Replaced = std::set<std::size_t>;
  /// Cycles of the longest loop-carried dependency chain.
  double chain_cycles(const Replaced& replaced = {}) const;
  double divider_cycles(const Replaced& replaced = {}) const;
  /// Cycles to issue the instructions, if none waited for another.
  double issue_cycles() const;
  /// With every load an L1 hit: the largest of those three.
  double cycles(const Replaced& replaced = {}) const;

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
