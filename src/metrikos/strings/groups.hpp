// The connected components of a list's matches.
#pragma once

#include "metrikos/strings/matches.hpp"

namespace metrikos::strings {

/// A union-find forest in which each tree's root is its lowest row, so the order of the links does not matter.
class Groups {
 public:
  /// Each row starts alone. Throws InputError for a negative number.
  explicit Groups(Index rows);

  /// Returns whether it joined two groups. Throws InputError unless both are rows.
  bool link(Index i, Index j);
  void link(const std::vector<Match>& matches);

  /// Links the equal strings of each block, which match at any threshold, and makes all but the first of them
  /// missing. A search then need not list their pairs, whose number is quadratic.
  void link_repeats(StringSet& strings, const std::optional<StringSet>& keys);

  /// For each row, the first row of its group.
  const std::vector<Index>& firsts();

 private:
  Index root_of(Index row);

  std::vector<Index> parents_;
};

}  // namespace metrikos::strings
