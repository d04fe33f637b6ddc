// Cuts the pairs into blocks, each of which is one launch of one kernel.
#pragma once

#include "metrikos/strings/bits.hpp"
#include "metrikos/strings/device/lists.hpp"

namespace metrikos::strings::device {

/// The rows that a team holds together. They are from one bin.
struct Group {
  int bin, first_place, size;
};

constexpr int largest_group = 16;

/// The rows of a block, in groups. It is small enough to be a kernel's argument, so nothing is copied for it.
class Groups {
 public:
  /// The rows that have these indices and are in these bins, of which there are at most 64.
  Groups(const Arrangement& rows, Range indices, Range bins, int height)
      : first_bin_(static_cast<int>(bins.begin)), bins_(static_cast<int>(bins.size())), height_(height) {
    for (int k = 0; k < bins_; ++k) {
      const Range places = rows.places(first_bin_ + k, indices);
      of_bin_[k] = {count_, static_cast<int>(places.begin), static_cast<int>(places.end)};
      count_ += static_cast<int>(ceil_div(places.size(), height));
      rows_ += static_cast<int>(places.size());
    }
  }

  METRIKOS_FN int count() const { return count_; }
  METRIKOS_FN int height() const { return height_; }
  int rows() const { return rows_; }

  METRIKOS_FN Group operator[](int group) const {
    const int k = partition_point(0, bins_, [&](int bin) { return of_bin_[bin].first_group <= group; }) - 1;
    const int first = of_bin_[k].begin + (group - of_bin_[k].first_group) * height_;
    return {first_bin_ + k, first, lesser(height_, of_bin_[k].end - first)};
  }

 private:
  struct Bin {
    int first_group, begin, end;
  };
  int first_bin_, bins_, height_, count_ = 0, rows_ = 0;
  Bin of_bin_[64] = {};
};

enum class Kernel { word32, word64, word128, long_pairs };

/// A tile is a group of rows and a chunk of `width` columns. A task is a group and one of `segments`
/// interleaved shares of the chunks.
struct Block {
  Kernel kernel;
  Groups groups;
  Range columns;  ///< places
  int width, segments = 1;

  METRIKOS_FN int chunks() const { return static_cast<int>(ceil_div(columns.size(), width)); }
  METRIKOS_FN Index tasks() const { return Index{groups.count()} * segments; }
  /// The longest rows come first, so that the launch ends with cheap tasks.
  METRIKOS_FN Group group_of(Index task) const {
    return groups[groups.count() - 1 - static_cast<int>(task / segments)];
  }
  METRIKOS_FN int segment_of(Index task) const { return static_cast<int>(task % segments); }

  METRIKOS_FN Range chunk(int k) const {
    const Index first = columns.begin + Index{k} * width;
    return {first, lesser(first + width, columns.end)};
  }

  /// Cuts into about `wanted` tasks. A task of short rows keeps two chunks or more, to pay for its tables.
  void split(Index wanted) {
    const Index most = kernel == Kernel::long_pairs ? chunks() : ceil_div(chunks(), 2);
    segments = static_cast<int>(lesser(most, ceil_div(wanted, groups.count())));
  }
};

/// A tile of long pairs is a square. With this side, it holds strings of this length; with half the side,
/// strings four times as long.
constexpr int widest_long_tile = largest_group, longest_in_widest_tile = 512;
/// Three for short rows, and two for each side of a long tile: 16, 8, 4, 2 and 1.
constexpr int most_blocks = 3 + 2 * 5;

/// The blocks that cover these rows and all columns, from the bin `first_bin` up.
inline std::vector<Block> make_blocks(const Arrangement& a, const Arrangement& b, Range rows, int first_bin) {
  std::vector<Block> blocks;
  const auto add = [&](Kernel kernel, Range row_bins, Range column_bins, int height, int width) {
    const Block block{kernel, Groups(a, rows, row_bins, height), b.places(column_bins), width};
    if (block.groups.count() > 0 && block.columns.size() > 0) blocks.push_back(block);
  };
  const Range all = {first_bin, bin_count};
  add(Kernel::word32, {first_bin, bin_of(33)}, all, 8, chunk_size);
  add(Kernel::word64, {bin_of(33), bin_of(65)}, all, 4, chunk_size);
  add(Kernel::word128, {bin_of(65), first_long_bin}, all, 2, chunk_size);
  for (int side = widest_long_tile, longest = longest_in_widest_tile, begin = first_long_bin; side > 0;
       side /= 2, longest *= 4) {
    const int end = bin_of(longest) + 1;
    add(Kernel::long_pairs, {begin, end}, {first_bin, end}, side, side);
    add(Kernel::long_pairs, {first_long_bin, begin}, {begin, end}, side, side);
    begin = end;
  }
  return blocks;
}

}  // namespace metrikos::strings::device
