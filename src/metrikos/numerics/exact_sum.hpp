#pragma once

#include "metrikos/numerics/double_double.hpp"

namespace metrikos {

/// The sum of doubles with no rounding, so the same in any order: a fixed-point number that spans every double.
/// Each 64-bit word holds a 32-bit digit, which leaves room for 2^31 terms between merges, and lets a device
/// add with integer atomics.
class ExactSum {
 public:
  METRIKOS_FN void add(double x) {
    add(x, [](std::int64_t& word, std::int64_t digit) { word += digit; });
  }

  /// Adds `x` through `add_to(word, digit)`.
  template <class AddTo>
  METRIKOS_FN void add(double x, AddTo add_to) {
    const auto bits = bit_cast<std::uint64_t>(x);
    const int exponent = static_cast<int>(bits >> 52) & 0x7ff;
    if (exponent == 0x7ff) {
      if (!(x < 0)) add_to(above_, 1);
      if (!(x > 0)) add_to(below_, 1);
    } else if (x != 0) {
      const std::uint64_t mantissa = (bits & ((1ULL << 52) - 1)) | (exponent > 0 ? 1ULL << 52 : 0);
      const int place = greater(exponent, 1) - 1;
      const int shift = place % 32;
      const std::int64_t sign = x < 0 ? -1 : 1;
      const std::uint64_t upper = mantissa >> (32 - shift);
      add_to(words_[place / 32], sign * static_cast<std::int64_t>((mantissa << shift) & 0xffffffff));
      add_to(words_[place / 32 + 1], sign * static_cast<std::int64_t>(upper & 0xffffffff));
      add_to(words_[place / 32 + 2], sign * static_cast<std::int64_t>(upper >> 32));
    }
  }

  ExactSum& operator+=(const ExactSum& other);

  /// The sum to about 100 bits; infinite or NaN as a plain sum of the same terms would be.
  DoubleDouble rounded() const;

 private:
  static constexpr int word_count = 68;
  void carry();

  std::int64_t words_[word_count] = {};  // word k counts units of 2^(32 k - 1074)
  std::int64_t above_ = 0, below_ = 0;   // infinite terms of each sign; a NaN counts as both
};

}  // namespace metrikos
