// The columns, arranged for the CPU's vectors.
#pragma once

#include <cstddef>
#include <memory>

#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

/// A string of up to this many letters fits a lane, with a bit for each letter.
constexpr int widest_lane = 128;
constexpr int strip_bits = 2048, most_lanes = strip_bits / 16;
constexpr Index panel_size = 16384;

/// A word for each column of a strip. Of 128 bits, all the low halves come before all the high ones.
struct alignas(64) Lanes {
  std::byte bytes[strip_bits / 8];

  template <class T>
  T* as() {
    return reinterpret_cast<T*>(bytes);
  }
  template <class T>
  const T* as() const {
    return reinterpret_cast<const T*>(bytes);
  }
};

/// What the vectors read of a strip.
struct StripTable {
  std::vector<Letter> letters;  ///< those that occur; each one's slot is its place here plus one
  std::vector<Lanes> places;    ///< for each slot, a bit where the column has that letter; slot 0 has none
  alignas(64) float lengths[most_lanes], inverse_lengths[most_lanes];
  Lanes first_window, reach;  ///< Jaro's, against an empty row
  Lanes filled;               ///< a bit for each letter
};

/// The columns that go through the vectors together, one in each lane.
struct Strip {
  int lane_bits;
  std::vector<Index> columns;  ///< -1 leaves a lane idle
  bool dense;                  ///< lane k is column `first` + k, and every lane may be stored
  Index first, last;           ///< the lowest and highest column
  int shortest, longest;
  std::shared_ptr<const StripTable> table = {};  ///< if it is kept
};

/// Consecutive columns. Its strips must be scored in order, since a later one fills an earlier one's gaps.
struct Panel {
  Range columns;
  std::vector<Strip> strips;
  std::vector<Index> long_columns;  ///< too long for a lane
};

/// `by_length` makes strips of similar lengths, which can be pruned. Otherwise most columns stay in order, so
/// that their scores are stored as whole vectors.
Panel make_panel(Text text, Range range, bool by_length);
/// `dense_from` is the first column of a dense strip.
Strip make_strip(Text text, int lane_bits, std::vector<Index> columns, Index dense_from = -1);

/// Makes tables, and knows each letter's slot in the one in use.
class TableMaker {
 public:
  explicit TableMaker(Index alphabet) : slots_(alphabet) {}

  /// The strip's table, which lasts until the next call.
  const StripTable& use(const Strip& strip, Text text);

  const std::uint16_t* slots() const { return slots_.data(); }

 private:
  /// Returns where the places now are.
  Lanes* add_slot(Letter letter);
  template <class T, int words>
  void fill(const Strip& strip, Text text);

  std::vector<std::uint16_t> slots_;
  StripTable built_{};
  const StripTable* in_use_ = &built_;
};

constexpr std::size_t most_kept_letters = 128;

/// Gives the strips their tables, but for those with more letters than that, which would take much memory.
void keep_tables(Panel& panel, const StringSet& columns);

}  // namespace metrikos::strings
