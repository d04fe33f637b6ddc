// The columns, arranged for the CPU's vectors.
#pragma once

#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

/// A string of up to this many letters fits a lane, with a bit for each letter.
constexpr int widest_lane = 128;
constexpr int strip_bits = 2048;

/// The columns that go through the vectors together, one in each lane.
struct Strip {
  int lane_bits;
  std::vector<Index> columns;  ///< -1 leaves a lane idle
  bool dense;                  ///< lane k is column `first` + k, and every lane may be stored
  Index first, last;           ///< the lowest and highest column
  int shortest, longest;
};

/// Consecutive columns. Its strips must be scored in order, since a later one fills an earlier one's gaps.
struct Panel {
  Range columns;
  std::vector<Strip> strips;
  std::vector<Index> long_columns;  ///< too long for a lane
};

/// `by_length` makes strips of similar lengths, which can be pruned. Otherwise most columns stay in order, so
/// that their scores are stored as whole vectors.
std::vector<Panel> make_panels(const StringSet& columns, bool by_length);

}  // namespace metrikos::strings
