// The slots that one thread counts pairs in.
#pragma once

#include <functional>
#include <vector>

#include "metrikos/numerics/double_double.hpp"

namespace metrikos::points {

class Histogram {
 public:
  /// A number of pairs and their weight, which one instruction adds to.
  using Sum = double __attribute__((vector_size(16)));
  /// What is handed on: some of the pairs of one slot.
  struct Parcel {
    Index slot, pairs;
    double weight;
  };
  using Receiver = std::function<void(const std::vector<Parcel>&)>;

  /// Neighbouring pairs often share a slot, and each addition would wait for the last. So they take turns among
  /// copies of the slots. A large histogram has only one.
  static constexpr int copies = 4;
  /// A sum is handed on after about this many terms, which keeps its error below 3e-13 of their magnitudes.
  static constexpr double most_terms = 2048;

  Histogram(Index slots, bool weighted, Receiver receiver);

  /// Without weights.
  Index* counts(int copy = 0) { return counts_.data() + copy * step_; }
  /// With weights. Call hand_on() for a slot that reaches most_terms.
  Sum* sums(int copy) { return sums_.data() + copy * step_; }

  /// Many pairs with weights at once.
  void add_whole(Index slot, Index pairs, double weight) {
    wholes_.resize(slots_);
    wholes_[slot].first += pairs;
    wholes_[slot].second += weight;
  }

  /// Empties `sum`.
  void hand_on(Index slot, Sum& sum);
  /// Hands on everything.
  void flush();

 private:
  void hand_on(const Parcel& parcel);

  Index slots_, step_;
  std::vector<Index> counts_;
  std::vector<Sum> sums_;
  std::vector<std::pair<Index, DoubleDouble>> wholes_;  ///< empty until it is needed
  std::vector<Parcel> parcels_;
  Receiver receiver_;
};

}  // namespace metrikos::points
