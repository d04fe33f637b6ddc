#include "metrikos/points/cpu/histogram.hpp"

#include <utility>

#include "metrikos/core/huge_pages.hpp"

namespace metrikos::points {

Histogram::Histogram(Index slots, bool weighted, Receiver receiver)
    : slots_(slots), step_(slots <= 256 ? slots : 0), receiver_(std::move(receiver)) {
  const auto allocate = [size = slots + (copies - 1) * step_](auto& array) {
    array.reserve(size);
    advise_huge_pages(array.data(), size * sizeof(array[0]));
    array.resize(size);
  };
  weighted ? allocate(sums_) : allocate(counts_);
}

void Histogram::spill(const Partial& partial) {
  if (partial.pairs != 0) partials_.push_back(partial);
  if (partials_.size() < 1024) return;
  receiver_(partials_);
  partials_.clear();
}

void Histogram::spill(Index slot, Sum& sum) {
  spill({slot, static_cast<Index>(sum[0]), sum[1]});
  sum = Sum{};
}

void Histogram::flush() {
  for (int copy = 0; copy < (step_ > 0 ? copies : 1); ++copy) {
    if (sums_.empty()) {
      Index* const pairs = counts(copy);
      for (Index slot = 0, end = slots_; slot < end; ++slot) {
        if (pairs[slot] != 0) spill({slot, std::exchange(pairs[slot], 0), 0});
      }
    } else {
      Sum* const weights = sums(copy);
      for (Index slot = 0, end = slots_; slot < end; ++slot) {
        if (weights[slot][0] != 0) spill(slot, weights[slot]);
      }
    }
  }
  for (Index slot = 0; slot < static_cast<Index>(wholes_.size()); ++slot)
    spill({slot, wholes_[slot].first, wholes_[slot].second.value()});
  wholes_.clear();
  receiver_(partials_);
  partials_.clear();
}

}  // namespace metrikos::points
