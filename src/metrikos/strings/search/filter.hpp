// The filter: a pair is a candidate if its bags share enough letters.
//
// Both lists are sorted by block, length and bag, so that neighbours have many tokens in common. A tile of rows
// then skips most leaves of columns, by the tokens that all of one have and none of the other.
#pragma once

#include "metrikos/strings/search/join.hpp"

namespace metrikos::strings::search {

constexpr int leaf_size = 512, tile_size = 64;

struct Bagged {
  Bag bag;
  std::uint32_t prefix;  ///< the low byte of each of the first four letters
  std::uint32_t index;
};

std::uint32_t prefix_of(String string);

/// At least the length of the strings' common prefix, up to longest_prefix.
METRIKOS_FN int same_prefix(std::uint32_t x, std::uint32_t y) {
  return x == y ? longest_prefix : first_bit(x ^ y) / 8;
}

/// Two strings have the same start if their prefixes agree in these bits: five of each of three letters.
constexpr int start_letters = 3;
constexpr std::uint32_t start_bits = 0x1f1f1f;

METRIKOS_FN bool have_same_start(std::uint32_t x, std::uint32_t y) { return ((x ^ y) & start_bits) == 0; }

/// For two lengths: how many letters of each string may lack a partner, by the length of the common prefix.
struct Slack {
  int row[longest_prefix + 1], column[longest_prefix + 1];
  bool skips_same_start;

  METRIKOS_FN bool admits(const Bagged& a, const Bagged& b) const {
    if (skips_same_start && have_same_start(a.prefix, b.prefix)) return false;
    const int prefix = same_prefix(a.prefix, b.prefix);
    return ((row[prefix] - lacking(a.bag, b.bag)) | (column[prefix] - lacking(b.bag, a.bag))) >= 0;
  }
};

/// The tokens that all of some strings have, and that any has.
struct Extent {
  Bag all, any;

  METRIKOS_FN bool may_meet(const Extent& columns, const Slack& slack) const {
    return ((slack.row[longest_prefix] - lacking(all, columns.any)) |
            (slack.column[longest_prefix] - lacking(columns.all, any))) >= 0;
  }
};

struct SortedList {
  SortedList(const Threads& threads, const List& list, const Indices& indices, const BagMaker& maker);

  /// Consecutive places, of one block and length.
  struct Group {
    Index block;
    int length;
    Range places;
  };

  /// The groups, cut to at most tile_size strings.
  std::vector<Group> tiles() const;
  Extent extent_of(Range places) const;

  HostBuffer<Bagged> entries;
  std::vector<Group> groups;
};

/// Some rows of one tile, and the columns of one group within one leaf.
struct Visit {
  Range rows, columns;
  Slack slack;
};

/// The columns' form.
struct Filter : SortedList {
  Filter(const Threads& threads, const List& list, const BagMaker& maker);

  /// Appends what this tile must test. If `rows` is this list and each pair is wanted once, as a `triangle`,
  /// a row meets only the later places.
  void append_visits(const SortedList& rows, const Group& tile, const Join& join, bool triangle,
                     std::vector<Visit>& visits) const;

  std::vector<Extent> extents;  ///< of each leaf
};

const Filter& filter_of(const Threads& threads, const PreparedList& b);

/// A leaf's bags transposed, so that a CPU's vector tests hundreds of columns at once.
struct alignas(64) Planes {
  static constexpr int words = leaf_size / 64, initials = 32, padding = Bag::tokens;

  static std::uint32_t initial_of(std::uint32_t prefix, int letter) {
    return (prefix >> 8 * letter) % initials;
  }

  /// For each token, the columns that lack it. The last, for `padding`, is empty.
  std::uint64_t lack[Bag::tokens + 1][words];
  /// For each letter of the start: the columns where it is this, modulo `initials`.
  std::uint64_t start_with[start_letters][initials][words];
};

HostBuffer<Planes> transposed(const Threads& threads, const Filter& filter);

}  // namespace metrikos::strings::search
