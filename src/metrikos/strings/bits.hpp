// Words with a bit for each letter of a string.
#pragma once

#include "metrikos/core/portable.hpp"

/// For a loop whose body already keeps a thread busy, where unrolling would only take registers.
#if METRIKOS_DEVICE_CODE
#define METRIKOS_NO_UNROLL _Pragma("unroll 1")
#else
#define METRIKOS_NO_UNROLL
#endif

namespace metrikos::strings {

__extension__ using Word128 = unsigned __int128;

template <class Word>
METRIKOS_FN int count_bits(Word word) {
  if constexpr (sizeof(Word) == 16) {
    return count_bits(static_cast<std::uint64_t>(word)) + count_bits(static_cast<std::uint64_t>(word >> 64));
  } else {
#ifdef __CUDA_ARCH__
    return sizeof(Word) == 4 ? __popc(static_cast<unsigned>(word)) : __popcll(word);
#else
    return __builtin_popcountll(word);
#endif
  }
}

/// The position of the lowest set bit. There must be one.
METRIKOS_FN int first_bit(unsigned word) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(word)) - 1;
#else
  return __builtin_ctz(word);
#endif
}

/// The bits that hold every number up to `highest`.
inline int bits_for(Index highest) { return highest == 0 ? 0 : 64 - __builtin_clzll(highest); }

/// The lowest `count` bits, or all if there are no more.
template <class Word>
METRIKOS_FN Word low_bits(int count) {
  return count >= 8 * static_cast<int>(sizeof(Word)) ? ~Word{0} : (Word{1} << count) - 1;
}

/// The first index from `begin` up to `end` for which `is_before` is false. It is true only of a leading run.
template <class I, class IsBefore>
METRIKOS_FN I partition_point(I begin, I end, const IsBefore& is_before) {
  while (begin < end) {
    const I middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace metrikos::strings
