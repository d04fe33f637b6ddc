// Columns of labels, which are read as arrays of the labels' numbers.
#pragma once

#include <deque>

#include "metrikos/io/array.hpp"

namespace metrikos::io {

/// Numbers labels from 0 as this rank meets them. They are compared as keys are: 7.0 is 7, and 007 is not.
class LabelSet {
 public:
  explicit LabelSet(MissingMarkers markers) : markers_(std::move(markers)) {}

  /// NaN for an empty cell, or for a marker unless the format says that the cell `is_text`.
  double number_of(std::string_view cell, bool is_text);

  /// The text of each number.
  const std::vector<std::string_view>& texts() const { return texts_; }

 private:
  struct Entry {
    std::string spelling;
    Index number;
    bool is_marker;
  };
  struct Slot {
    std::size_t hash = 0;
    const Entry* entry = nullptr;
  };

  Slot& slot_of(std::string_view cell, std::size_t hash);
  const Entry& entry_of(std::string_view cell);

  MissingMarkers markers_;
  std::deque<Entry> entries_;  ///< what the slots and the views refer to
  /// With linear probing, which for millions of labels is several times as fast as std::unordered_map.
  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::vector<std::string_view> texts_;
};

/// The texts of a flat range of a column's cells.
using CellTexts = std::function<std::vector<std::string>(Range)>;

/// From the text of one cell.
CellTexts each_cell(std::function<std::string(Index)> text);

/// A column of strings, as their numbers in `options.labels`. If the format `has_nulls`, only the markers that
/// the user gave are missing.
std::unique_ptr<Array> labels_of_texts(std::string name, Shape shape, CellTexts texts,
                                       const TextOptions& options, bool has_nulls = false);

/// The same for a column of numbers, whose gaps are NaN. Doubles do not hold every integer from 2^53, so a
/// format that stores integers gives their `digits`.
std::unique_ptr<Array> labels_of_numbers(std::unique_ptr<Array> numbers, CellTexts digits,
                                         const TextOptions& options);

}  // namespace metrikos::io
