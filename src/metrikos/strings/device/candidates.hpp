// The kernels of the filter and the index.
#pragma once

#include "metrikos/strings/device/select.hpp"
#include "metrikos/strings/search/backend.hpp"

namespace metrikos::strings::device {

/// The count goes on past the room.
struct CandidateList {
  search::Candidate* candidates;
  Counter room;
  Counter* count;

  METRIKOS_FN void add(std::uint32_t i, std::uint32_t j) const {
    const Counter place = simt::atomic_add(count, 1);
    if (place < room) candidates[place] = {i, j};
  }
};

/// A team takes a visit, and a thread one of its columns against each of its rows.
struct Sift {
  const search::Bagged *rows, *columns;
  search::Listing listing;
  bool triangle;
  const search::Visit* visits = nullptr;
  CandidateList out = {};

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const search::Visit& visit = visits[team.index()];
    for (Index place = visit.columns.begin + team.rank(); place < visit.columns.end; place += team.size()) {
      const search::Bagged column = columns[place];
      const Index end = triangle ? lesser(visit.rows.end, place) : visit.rows.end;
      for (Index r = visit.rows.begin; r < end; ++r) {
        const search::Bagged row = rows[r];
        if (!visit.slack.admits(row, column)) continue;
        if (triangle) {
          out.add(lesser(row.index, column.index), greater(row.index, column.index));
        } else if (listing.has(row.index, column.index)) {
          out.add(row.index, column.index);
        }
      }
    }
  }
};

/// The hash of a string's first letters. A thread has no room to keep those of all lengths.
struct PrefixHash {
  String string;

  METRIKOS_FN std::uint64_t operator()(int end) const {
    std::uint64_t sum = 0;
    METRIKOS_NO_UNROLL
    for (int k = end; k-- > 0;) sum = (sum + string.letters[k]) * search::hash_base;
    return sum;
  }
};

/// A search::Signing on the device.
struct Signed {
  struct Entry {
    Range recipes;
    Index block;
    std::uint32_t index, tokens;
  };

  Text text;
  const Entry* entries;
  const search::Recipe* recipes;

  METRIKOS_FN std::uint64_t key(const Entry& entry, Index recipe) const {
    return recipes[recipe].key(entry.block, entry.tokens, PrefixHash{text[entry.index]});
  }
};

struct CountSignatures {
  using value_type = unsigned;
  Signed strings;
  unsigned* starts;

  KOKKOS_INLINE_FUNCTION void operator()(Index k, unsigned& sum, bool final) const {
    if (final) starts[k] = sum;
    sum += static_cast<unsigned>(strings.entries[k].recipes.size());
  }
};

struct Sign {
  Signed strings;
  const unsigned* starts;
  std::uint64_t* keys;
  std::uint32_t* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    const Signed::Entry entry = strings.entries[k];
    for (Index own = 0; own < entry.recipes.size(); ++own) {
      keys[starts[k] + own] = strings.key(entry, entry.recipes.begin + own);
      values[starts[k] + own] = entry.index;
    }
  }
};

/// A thread looks up the signatures of one row.
struct Probe {
  Signed rows;
  Index first_row;
  search::Buckets buckets;
  search::Listing listing;
  CandidateList out;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    const Signed::Entry row = rows.entries[first_row + k];
    for (Index own = row.recipes.begin; own < row.recipes.end; ++own) {
      const std::uint64_t key = rows.key(row, own);
      const search::Recipe& recipe = rows.recipes[own];
      const Range places = buckets.places_of(key, listing.first_of(row.index));
      for (Index place = places.begin; place < places.end; ++place) {
        if (buckets.admits(place, key, recipe.row_slack, recipe.column_slack) &&
            listing.has(row.index, buckets.columns[place]))
          out.add(row.index, buckets.columns[place]);
      }
    }
  }
};

}  // namespace metrikos::strings::device
