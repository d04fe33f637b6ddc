// Finding the bin of a separation, which is what a binning compares: under L2, the squared distance.
#pragma once

#include "metrikos/points/geometry.hpp"
#include "metrikos/points/spacing.hpp"

namespace metrikos::points {

/// A separation's slot is the number of edges at or below it, so bin k is slot k + 1. In host or device memory.
template <class Real>
struct Bins {
  const Real* limits;  ///< the edges as separations, then a NaN
  const int* guesses;  ///< the lowest slot for each run of bit patterns
  int edges, guess_count, shift;
  Index first_key;

  METRIKOS_FN int slot_of(Real separation) const {
    const Index key = static_cast<Index>(scalar::to_bits(separation) >> shift) - first_key;
    return slot_at(separation, static_cast<int>(lesser<Index>(greater<Index>(key, 0), guess_count - 2)));
  }

  /// `key` is the separation's run. Few runs hold two edges, so one comparison usually settles the slot.
  METRIKOS_FN int slot_at(Real separation, int key) const {
    int slot = guesses[key];
    slot += separation >= limits[slot] ? 1 : 0;
    if (__builtin_expect(separation >= limits[slot], 0)) {
      for (int end = guesses[key + 1]; slot < end;) {
        const int middle = (slot + end) / 2;
        separation >= limits[middle] ? slot = middle + 1 : end = middle;
      }
    }
    return slot;
  }
};

/// Owns what Bins points to.
template <class Real>
struct BinTable {
  /// Throws InputError for a bad plan, or edges that Real cannot hold.
  explicit BinTable(const Plan& plan);

  Bins<Real> bins() const {
    return {
        limits.data(), guesses.data(), static_cast<int>(limits.size()) - 1, static_cast<int>(guesses.size()),
        shift,         first_key};
  }
  Real reach() const { return limits[limits.size() - 2]; }

  std::vector<Real> limits;
  std::vector<int> guesses;
  int shift = 0;
  Index first_key = 0;
  Spacing spacing;        ///< in f64, in place of tables that would not fit a CPU's caches
  Spacing rough_spacing;  ///< in f32, for its first pass
};

}  // namespace metrikos::points
