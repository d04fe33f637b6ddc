// The index: the columns' signatures, sorted by their hashes, in which a row looks up its own.
#pragma once

#include "metrikos/strings/search/partitions.hpp"

namespace metrikos::strings::search {

/// A SignatureTable in host or device memory.
struct Buckets {
  const std::uint64_t* keys;
  const std::uint32_t *columns, *starts;
  int bits;

  METRIKOS_FN const std::uint32_t* start_of(std::uint64_t key) const { return starts + (key >> (64 - bits)); }

  /// The places that may hold this key. Those of a long bucket start at the column `first`.
  METRIKOS_FN Range places_of(std::uint64_t key, Index first) const {
    constexpr Index longest_unsearched = 32;
    const Range all = {start_of(key)[0], start_of(key)[1]};
    if (all.size() <= longest_unsearched) return all;
    return {partition_point(all.begin, all.end, [&](Index place) { return columns[place] < first; }), all.end};
  }

  /// Whether the hashes are equal, and the tokens near enough.
  METRIKOS_FN bool admits(Index place, std::uint64_t key, int row_slack, int column_slack) const {
    const std::uint64_t other = keys[place];
    const auto row = static_cast<std::uint32_t>(key), column = static_cast<std::uint32_t>(other);
    const int differs = (key ^ other) >> 32 != 0 ? -1 : 0;
    return (differs | (row_slack - count_bits(row & ~column)) | (column_slack - count_bits(column & ~row))) >=
           0;
  }
};

class SignatureTable {
 public:
  /// The bits of the keys by which a table of so many is sorted. They leave about two in a bucket.
  static Range sorted_bits(Index size) { return {64 - std::clamp(bits_for(size) - 1, 1, 32), 64}; }

  /// `sorted` has the columns as its values, which rise in each bucket.
  SignatureTable(const Threads& threads, KeyedValues sorted);

  Buckets buckets() const { return {items_.keys.data(), items_.values.data(), starts_.data(), bits_}; }
  Index size() const { return items_.keys.size(); }
  Index start_count() const { return starts_.size(); }

 private:
  KeyedValues items_;
  int bits_;
  HostBuffer<std::uint32_t> starts_;
};

/// Some strings of a list, and how to sign them.
struct Signing {
  const List& list;
  const Indices& indices;
  const Recipes& recipes;
  const BagMaker& maker;

  /// The signatures of the strings `indices[range]`.
  Index count(Range range) const;
  Index count() const { return count({0, static_cast<Index>(indices.size())}); }
};

/// The signatures, sorted for a table, with each one's string as its value.
KeyedValues sorted_signatures(const Threads& threads, const Signing& columns);

}  // namespace metrikos::strings::search
