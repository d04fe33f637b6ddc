#pragma once

#include <cstdint>
#include <string_view>

#include "metrikos/core/portable.hpp"

namespace metrikos::checkpoint {

/// Detects accidental changes, at about the speed of memory. Stored checkpoints depend on its values.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0);

template <class T>
std::string_view bytes_of(const T* items, Index count) {
  return {reinterpret_cast<const char*>(items), static_cast<std::size_t>(count) * sizeof(T)};
}

}  // namespace metrikos::checkpoint
