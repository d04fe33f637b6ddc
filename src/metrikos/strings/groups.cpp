#include "metrikos/strings/groups.hpp"

#include <fmt/format.h>

#include <numeric>

#include "metrikos/core/error.hpp"
#include "metrikos/strings/repeats.hpp"

namespace metrikos::strings {

Groups::Groups(Index rows) {
  if (rows < 0) throw InputError(fmt::format("the number of rows must not be negative, but is {}", rows));
  parents_.resize(rows);
  std::iota(parents_.begin(), parents_.end(), Index{0});
}

/// Halves the path as it goes.
Index Groups::root_of(Index row) {
  while (parents_[row] != row) row = parents_[row] = parents_[parents_[row]];
  return row;
}

bool Groups::link(Index i, Index j) {
  const auto rows = static_cast<Index>(parents_.size());
  if (lesser(i, j) < 0 || greater(i, j) >= rows)
    throw InputError(fmt::format("the pair ({}, {}) is not within a list of {} rows", i, j, rows));
  const Index a = root_of(i), b = root_of(j);
  parents_[greater(a, b)] = lesser(a, b);
  return a != b;
}

void Groups::link(const std::vector<Match>& matches) {
  for (const Match& match : matches) link(match.i, match.j);
}

void Groups::link_repeats(StringSet& strings, const std::optional<StringSet>& keys) {
  List list{std::move(strings)};
  if (keys) number_blocks(list, *keys, list, *keys);
  const Repeats repeats(list, {0, list.size()});
  strings = StringSet(list.strings.name());
  strings.reserve(list.size(), repeats.distinct.strings.starts().back() + list.size() - repeats.count());
  for (Index i = 0; i < list.size(); ++i) {
    const String string = list.strings.text()[i];
    const Index first = repeats.members[repeats.starts[repeats.numbers[i]]];
    first == i ? strings.add_letters(string) : strings.add_missing();
    if (!is_missing(string) && (!keys || list.blocks[i] >= 0)) link(first, i);
  }
}

const std::vector<Index>& Groups::firsts() {
  for (Index& parent : parents_) parent = parents_[parent];  // a parent comes first, so it has its root already
  return parents_;
}

}  // namespace metrikos::strings
