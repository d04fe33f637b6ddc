#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace metrikos {

/// Asks for huge pages, which make first touch several times cheaper and streaming a little faster.
inline void advise_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  const std::size_t skip = (page - reinterpret_cast<std::uintptr_t>(data) % page) % page;
  if (bytes >= std::size_t{4} << 20) madvise(static_cast<char*>(data) + skip, bytes - skip, MADV_HUGEPAGE);
}

}  // namespace metrikos
