// A radix sort on the host's threads.
#pragma once

#include <memory>

#include "metrikos/core/huge_pages.hpp"
#include "metrikos/strings/bits.hpp"
#include "metrikos/strings/threads.hpp"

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

struct KeyedValues {
  explicit KeyedValues(Index size = 0) : keys(size), values(size) {}

  HostBuffer<std::uint64_t> keys;
  HostBuffer<std::uint32_t> values;
};

/// As simt::sort_by_key(), whose tiles are too small for a CPU.
void sort_by_key(const Threads& threads, KeyedValues& items, Range bits);

}  // namespace metrikos::strings::search
