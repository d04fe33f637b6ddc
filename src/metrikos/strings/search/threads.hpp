// The host's threads, for code that does not include Kokkos, and a sort that runs on them.
#pragma once

#include <functional>
#include <memory>

#include "metrikos/core/huge_pages.hpp"
#include "metrikos/core/ranks.hpp"
#include "metrikos/strings/bits.hpp"

namespace metrikos::strings::search {

/// Uninitialised host memory. Unlike a View, it may outlive Kokkos in a StringIndex.
template <class T>
class HostBuffer {
 public:
  explicit HostBuffer(Index size = 0) : data_(new T[size]), size_(size) {
    advise_huge_pages(data_.get(), size * sizeof(T));
  }

  T* data() const { return data_.get(); }
  Index size() const { return size_; }
  T& operator[](Index k) const { return data_[k]; }

 private:
  std::unique_ptr<T[]> data_;
  Index size_;
};

struct Threads {
  int count;
  /// for_each_on_host() on the call's execution space.
  std::function<void(const char* label, Index tasks, const std::function<void(Index)>& body)> for_each;

  /// Enough parts for each thread to have one, if each is worth waking a thread for.
  Index parts_for(Index size) const { return std::clamp<Index>(size >> 13, 1, count); }

  /// Calls `body(part, range)` for each of parts_for(size) even parts.
  template <class Body>
  void for_parts(const char* label, Index size, const Body& body) const {
    const Index parts = parts_for(size);
    for_each(label, parts, [&](Index part) { body(part, even_part(size, part, parts)); });
  }
};

struct KeyedValues {
  explicit KeyedValues(Index size = 0) : keys(size), values(size) {}

  HostBuffer<std::uint64_t> keys;
  HostBuffer<std::uint32_t> values;
};

/// As simt::sort_by_key(), whose tiles are too small for a CPU.
void sort_by_key(const Threads& threads, KeyedValues& items, Range bits);

}  // namespace metrikos::strings::search
