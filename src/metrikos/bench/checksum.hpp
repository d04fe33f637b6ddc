#pragma once

#include <cstring>
#include <string_view>

#include "metrikos/numerics/random.hpp"

namespace metrikos::bench {

/// Identifies an input. The checksums of a list's parts add up to that of the whole, however the ranks
/// split it.
struct Checksum {
  std::uint64_t value = 0;

  /// Adds the bytes of the item at this index of the whole list.
  void add(Index index, const void* item, std::size_t bytes) {
    std::uint64_t hash = bytes;
    for (std::size_t at = 0; at < bytes; at += sizeof hash) {
      std::uint64_t word = 0;
      std::memcpy(&word, static_cast<const char*>(item) + at, lesser(sizeof word, bytes - at));
      hash = Random(hash, word).bits(index);
    }
    value += hash;
  }

  /// Adds `count` items, of which the first has the index `first`.
  template <class T>
  void add_each(Index first, const T* items, Index count) {
    for (Index i = 0; i < count; ++i) add(first + i, items + i, sizeof(T));
  }

  void operator+=(const Checksum& other) { value += other.value; }
};

}  // namespace metrikos::bench
