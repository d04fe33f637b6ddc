// Plain values, strings and vectors as bytes, in this machine's byte order.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "metrikos/checkpoint/hash.hpp"
#include "metrikos/core/error.hpp"

namespace metrikos::checkpoint {

/// T is trivially copyable, or a string or a vector of such types.
template <class T>
void put(std::string& bytes, const T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes += bytes_of(&value, 1);
  } else {
    const auto size = static_cast<Index>(value.size());
    put(bytes, size);
    if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
      bytes += bytes_of(value.data(), size);
    } else {
      for (const auto& item : value) put(bytes, item);
    }
  }
}

/// Removes from the front of `bytes` what put() wrote.
template <class T>
void take(std::string_view& bytes, T& value) {
  const auto require = [&](std::size_t count) {
    if (count > bytes.size()) throw InputError("the checkpoint was written by another version of Metrikos");
  };
  if constexpr (std::is_trivially_copyable_v<T>) {
    require(sizeof(T));
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(T));
    bytes.remove_prefix(sizeof(T));
  } else {
    std::size_t size = 0;
    take(bytes, size);
    require(size);
    value.resize(size);
    for (auto& item : value) take(bytes, item);
  }
}

template <class... T>
std::string pack(const T&... values) {
  std::string bytes;
  (put(bytes, values), ...);
  return bytes;
}

/// With no bytes, the values are left as they are.
template <class... T>
void unpack(std::string_view bytes, T&... values) {
  if (!bytes.empty()) (take(bytes, values), ...);
}

/// The inverse of bytes_of().
template <class T>
std::vector<T> items_in(std::string_view bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
  return items;
}

}  // namespace metrikos::checkpoint
