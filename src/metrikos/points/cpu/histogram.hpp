// One thread's private histogram, which spills partial sums to a receiver.
#pragma once

#include <functional>
#include <vector>

#include "metrikos/numerics/double_double.hpp"

namespace metrikos::points {

class Histogram {
 public:
  /// A number of pairs and their weight, which one instruction adds to.
  using Sum = double __attribute__((vector_size(16)));
  /// A partial sum of one slot.
  struct Partial {
    Index slot, pairs;
    double weight;
  };
  using Receiver = std::function<void(const std::vector<Partial>&)>;

  /// Neighbouring pairs often share a slot, and each addition would wait for the last. So they rotate through
  /// copies of the slots. A large histogram has only one.
  static constexpr int copies = 4;
  /// A sum is spilled after about this many terms, which keeps its error below 3e-13 of their magnitudes.
  static constexpr double most_terms = 2048;

  Histogram(Index slots, bool weighted, Receiver receiver);

  /// Without weights.
  Index* counts(int copy = 0) { return counts_.data() + copy * step_; }
  /// With weights. Call spill() for a slot that reaches most_terms.
  Sum* sums(int copy) { return sums_.data() + copy * step_; }

  /// Adds many weighted pairs at once, to a compensated sum.
  void add_whole(Index slot, Index pairs, double weight) {
    wholes_.resize(slots_);
    wholes_[slot].first += pairs;
    wholes_[slot].second += weight;
  }

  /// Passes `sum` to the receiver, and clears it.
  void spill(Index slot, Sum& sum);
  /// Spills every slot.
  void flush();

 private:
  void spill(const Partial& partial);

  Index slots_, step_;
  std::vector<Index> counts_;
  std::vector<Sum> sums_;
  std::vector<std::pair<Index, DoubleDouble>> wholes_;  ///< empty until it is needed
  std::vector<Partial> partials_;
  Receiver receiver_;
};

}  // namespace metrikos::points
