// The part of the table of distances that a cheapest path can cross.
#pragma once

#include <algorithm>

#include "metrikos/strings/edit/formula.hpp"

namespace metrikos::strings {

/// Ukkonen's band, for a row against columns of a range of lengths. A path through the diagonal d = j - i costs
/// at least |d| + |d - (column's length - row's length)|. No Levenshtein or OSA distance exceeds the longer
/// length, which alone rules out a quarter of a square table.
///
/// Outside the band each letter is taken to cost an edit. So a distance is exact if it is at most `most_edits`,
/// and otherwise it is still above that.
class Band {
 public:
  Band(Edit kind, int row_length, int shortest, int longest, int most_edits) : row_length_(row_length) {
    const auto most = [&](int length) {
      return lesser(longest_distance(kind, row_length, length), most_edits);
    };
    lowest_ = std::clamp((shortest - row_length - most(shortest)) / 2, -most(longest), 0) - swap_margin;
    highest_ = std::clamp((longest - row_length + most(longest)) / 2, 0, most(longest)) + swap_margin;
  }

  /// The letters of the row that these letters of the columns must meet.
  Range rows_for(Range columns) const {
    return {std::clamp<Index>(columns.begin - highest_, 0, row_length_),
            std::clamp<Index>(columns.end - lowest_, 0, row_length_)};
  }

 private:
  static constexpr int swap_margin = 1;  // a swap is read from the two neighbouring diagonals
  int row_length_, lowest_, highest_;
};

}  // namespace metrikos::strings
