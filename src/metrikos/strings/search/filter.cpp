#include "metrikos/strings/search/filter.hpp"

#include <algorithm>

namespace metrikos::strings::search {
namespace {

/// Numbers that follow each other in this order differ in one bit, so a leaf that spans several keeps most.
std::uint64_t gray_rank(std::uint64_t code) {
  for (int shift = 1; shift < 64; shift *= 2) code ^= code >> shift;
  return code;
}

Slack slack_of(const Join& join, int row_length, int column_length) {
  Slack slack = {{}, {}, join.skips_same_start};
  const int most_prefix =
      lesser(join.reach.most_prefix(), join.skips_same_start ? start_letters - 1 : longest_prefix);
  for (int prefix = 0, shared = 0; prefix <= longest_prefix; ++prefix) {
    if (prefix <= most_prefix) shared = join.reach.fewest_shared(prefix, row_length, column_length);
    const bool is_possible = shared <= lesser(row_length, column_length);
    slack.row[prefix] = is_possible ? row_length - shared : -1;
    slack.column[prefix] = is_possible ? column_length - shared : -1;
  }
  return slack;
}

Range leaf_places(Index leaf, Index size) { return {leaf * leaf_size, lesser((leaf + 1) * leaf_size, size)}; }

/// Calls `body(leaf, places)` for each leaf of a list.
template <class Body>
void for_each_leaf(const Threads& threads, const char* label, Index size, const Body& body) {
  threads.for_parts(label, size, [&](Index /*part*/, Range range) {
    for (Index leaf = ceil_div(range.begin, leaf_size); leaf * leaf_size < range.end; ++leaf)
      body(leaf, leaf_places(leaf, size));
  });
}

}  // namespace

std::uint32_t prefix_of(String string) {
  std::uint32_t prefix = 0;
  for (int k = 0; k < lesser(string.length, longest_prefix); ++k) prefix |= (string.letters[k] & 255) << 8 * k;
  return prefix;
}

SortedList::SortedList(const Threads& threads, const List& list, const Indices& indices, const BagMaker& maker)
    : entries(static_cast<Index>(indices.size())) {
  const Index size = entries.size();
  const Text text = list.strings.text();
  Index longest = 0, last_block = 0;
  for (const Index i : indices) {
    longest = greater<Index>(longest, text[i].length);
    last_block = greater(last_block, list.block_of(i));
  }
  // The bag's highest tokens order the strings, down to a few in a place.
  const int length_bits = bits_for(longest), group_bits = bits_for(last_block) + length_bits;
  const int bag_bits = std::clamp(bits_for(size) - 3, 1, 63 - group_bits);
  const HostBuffer<Bagged> unsorted(size);
  KeyedValues order(size);
  threads.for_parts("metrikos::strings::make_bags", size, [&](Index /*part*/, Range range) {
    for (Index k = range.begin; k < range.end; ++k) {
      const String string = text[indices[k]];
      unsorted[k] = {maker.bag_of(string), prefix_of(string), indices[k]};
      const std::uint64_t group = list.block_of(indices[k]) << length_bits | string.length;
      order.keys[k] = group << bag_bits | gray_rank(unsorted[k].bag.high >> (64 - bag_bits));
      order.values[k] = static_cast<std::uint32_t>(k);
    }
  });
  sort_by_key(threads, order, {0, group_bits + bag_bits});
  threads.for_parts("metrikos::strings::order_bags", size, [&](Index /*part*/, Range range) {
    for (Index k = range.begin; k < range.end; ++k) entries[k] = unsorted[order.values[k]];
  });
  for (Index begin = 0, end = 0; begin < size; begin = end) {
    const std::uint64_t group = order.keys[begin] >> bag_bits;
    while (end < size && order.keys[end] >> bag_bits == group) ++end;
    groups.push_back(
        {static_cast<Index>(group >> length_bits), text[entries[begin].index].length, {begin, end}});
  }
}

std::vector<SortedList::Group> SortedList::tiles() const {
  std::vector<Group> all;
  for (const Group& group : groups) {
    for (Index first = group.places.begin; first < group.places.end; first += tile_size)
      all.push_back({group.block, group.length, {first, lesser(first + tile_size, group.places.end)}});
  }
  return all;
}

Extent SortedList::extent_of(Range places) const {
  Extent extent = {entries[places.begin].bag, entries[places.begin].bag};
  for (Index k = places.begin; k < places.end; ++k) {
    const Bag bag = entries[k].bag;
    extent = {{extent.all.low & bag.low, extent.all.high & bag.high},
              {extent.any.low | bag.low, extent.any.high | bag.high}};
  }
  return extent;
}

Filter::Filter(const Threads& threads, const List& list, const BagMaker& maker)
    : SortedList(threads, list, matchable(list, {0, list.size()}), maker),
      extents(ceil_div(entries.size(), leaf_size)) {
  for_each_leaf(threads, "metrikos::strings::leaf_extents", entries.size(),
                [&](Index leaf, Range places) { extents[leaf] = extent_of(places); });
}

void Filter::append_visits(const SortedList& rows, const Group& tile, const Join& join, bool triangle,
                           std::vector<Visit>& visits) const {
  const Bound& bound = join.reach;
  const Extent extent = rows.extent_of(tile.places);
  const Index first_place = triangle ? tile.places.begin + 1 : 0;
  auto group = std::partition_point(groups.begin(), groups.end(), [&](const Group& other) {
    if (other.block != tile.block) return other.block < tile.block;
    return other.places.end <= first_place ||
           (other.length < tile.length && !bound.allows_lengths(tile.length, other.length));
  });
  for (;
       group != groups.end() && group->block == tile.block && bound.allows_lengths(tile.length, group->length);
       ++group) {
    const Slack slack = slack_of(join, tile.length, group->length);
    for (Index first = greater(group->places.begin, first_place); first < group->places.end;) {
      const Index leaf = first / leaf_size, end = leaf_places(leaf, group->places.end).end;
      if (extent.may_meet(extents[leaf], slack)) visits.push_back({tile.places, {first, end}, slack});
      first = end;
    }
  }
}

const Filter& filter_of(const Threads& threads, const PreparedList& b) {
  return b.form<Filter>([&] { return Filter(threads, b.list(), bag_maker_of(b)); });
}

HostBuffer<Planes> transposed(const Threads& threads, const Filter& filter) {
  HostBuffer<Planes> all(static_cast<Index>(filter.extents.size()));
  for_each_leaf(threads, "metrikos::strings::transpose_bags", filter.entries.size(),
                [&](Index leaf, Range places) {
                  Planes& planes = all[leaf] = {};
                  for (int k = 0; k < places.size(); ++k) {
                    const Bagged& entry = filter.entries[places.begin + k];
                    const std::uint64_t bit = std::uint64_t{1} << k % 64;
                    for_each_token(entry.bag, [&](int token) { planes.lack[token][k / 64] |= bit; });
                    for (int letter = 0; letter < start_letters; ++letter)
                      planes.start_with[letter][Planes::initial_of(entry.prefix, letter)][k / 64] |= bit;
                  }
                  for (int token = 0; token < Bag::tokens; ++token) {
                    for (std::uint64_t& word : planes.lack[token]) word = ~word;
                  }
                });
  return all;
}

}  // namespace metrikos::strings::search
