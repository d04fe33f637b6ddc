// Finds the slot of nearly every separation with one load from team scratch. Bins::slot_of() does the rest.
//
// A separation's word is its leading 32 bits, which rise with it. A run is 2^shift consecutive words. Adding a
// run's entry to a word gives the slot in the bits above `shift`. If the run holds an edge, the entry is such
// that the sum carries into those bits from the edge's word on.
#pragma once

#include "metrikos/points/bins.hpp"

namespace metrikos::points::device {

template <class Real>
METRIKOS_FN unsigned word_of(Real separation) {
  return static_cast<unsigned>(scalar::to_bits(separation) >> (8 * sizeof(Real) - 32));
}

struct QuickBins {
  unsigned lowest, highest;  ///< words in the first and the last run, which stand for all words beyond them
  int shift, runs, edges;

  /// The slot, or a number above `edges` if the table cannot tell.
  template <class Real>
  METRIKOS_FN unsigned slot_of(Real separation, const unsigned* entries) const {
    const unsigned word = lesser(greater(word_of(separation), lowest), highest);
    const unsigned sum = entries[(word >> shift) - (lowest >> shift)] + word;
    // A double that has the word of an edge may be on either side of it.
    return sizeof(Real) > 4 && (sum & ((1U << shift) - 1)) == 0 ? ~0U : sum >> shift;
  }
};

/// Owns the entries.
struct QuickTable {
  /// With at most `most_runs` entries, for fewer than 16,000 edges. With 0 it has one entry, which tells no
  /// slot.
  template <class Real>
  QuickTable(const BinTable<Real>& table, int most_runs);

  QuickBins bins{};
  std::vector<unsigned> entries;
};

}  // namespace metrikos::points::device
