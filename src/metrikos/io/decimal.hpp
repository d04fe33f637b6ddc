// Reads a plain decimal number, correctly rounded, with either decimal mark, eight bytes at a time.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "metrikos/core/portable.hpp"

namespace metrikos::io::decimal {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first digit must be a word's lowest byte");

/// How many bytes past a number's end may be loaded.
constexpr int overread = 8;

/// Within 10^-most_exponent to 10^most_exponent, no step below overflows or is subnormal.
constexpr int most_exponent = 280;
/// 64 bits hold any 19 digits. A double holds any 15, so that one division rounds them correctly.
constexpr int most_digits = 19, exact_digits = 15;

using Wide = unsigned __int128;

/// A power of ten is `leading` x 2^`exponent`, rounded down to 64 bits.
struct Power {
  std::uint64_t leading;
  int exponent;
};

/// Each step keeps 124 bits, so all 280 lose under 2^-110 of the value.
inline constexpr auto powers = [] {
  std::array<Power, 2 * most_exponent + 1> all{};
  for (const int step : {1, -1}) {
    Wide bits = Wide{1} << 123;
    for (int k = 0, exponent = -123; k * step <= most_exponent; k += step) {
      all[most_exponent + k] = {static_cast<std::uint64_t>(bits >> 60), exponent + 60};
      bits = step > 0 ? bits * 10 : (bits << 4) / 10;
      if (step < 0) exponent -= 4;
      for (; bits >> 124 != 0; bits >>= 1) ++exponent;
    }
  }
  return all;
}();

template <class T, int count>
inline constexpr auto exact_powers = [] {
  std::array<T, count> all{1};
  for (int k = 1; k < count; ++k) all[k] = 10 * all[k - 1];
  return all;
}();

/// The number whose digits are the eight bytes. Each step joins neighbours, into 2, 4 and then 8 digits.
inline std::uint64_t join_digits(std::uint64_t word) {
  word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
  return word * (1 + (10000ULL << 32)) >> 32;
}

constexpr std::uint64_t each_byte = 0x0101010101010101;

/// Eight bytes, in which each digit is its value.
inline std::uint64_t load(const char* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word ^ '0' * each_byte;
}

/// The top bit of each byte that is not a digit. One that is not ASCII may spoil the bytes after it.
inline std::uint64_t non_digits(std::uint64_t word) {
  return ((word + (0x80 - 10) * each_byte) | word) & 0x80 * each_byte;
}

inline unsigned first_byte(std::uint64_t flags) { return static_cast<unsigned>(__builtin_ctzll(flags)) / 8; }

/// The number in the first `count` bytes, which are fewer than eight.
inline std::uint64_t join_first(std::uint64_t word, unsigned count) {
  return join_digits(word << (56 - 8 * count) << 8);
}

/// Appends a run of digits to `digits`, which may wrap, and returns the run's end.
inline const char* take_digits(const char* at, std::uint64_t& digits) {
  std::uint64_t word = load(at);
  for (; non_digits(word) == 0; word = load(at += 8)) digits = digits * 100'000'000 + join_digits(word);
  const unsigned count = first_byte(non_digits(word));
  digits = digits * exact_powers<std::uint64_t, 8>[count] + join_first(word, count);
  return at + count;
}

/// digits x 10^exponent, or NaN for about one in 200, which lie too near a tie. `digits` is not 0.
inline double scaled(std::uint64_t digits, int exponent) {
  const int zeros = __builtin_clzll(digits);
  const Power power = powers[most_exponent + exponent];
  // The true product lies in [low, low + 2), and rounding is monotonic.
  const auto low = static_cast<std::int64_t>(Wide{digits << zeros} * power.leading >> 66);
  if (static_cast<double>(low) != static_cast<double>(low + 2)) return not_a_number;
  constexpr int bias = 1023, fraction_bits = 52;
  const std::uint64_t bits = static_cast<std::uint64_t>(bias + power.exponent + 66 - zeros) << fraction_bits;
  double factor = 0;
  std::memcpy(&factor, &bits, sizeof factor);
  return static_cast<double>(low) * factor;
}

struct Number {
  const char* end = nullptr;  ///< null if no number starts here
  double value = 0;           ///< NaN if it is too long, large or small, or near a tie: use parse_number()
  std::ptrdiff_t places = 0;  ///< the digits after the mark
};

inline bool starts_exponent(char c) { return (c | ('a' - 'A')) == 'e'; }

/// Reads any exponent after a mantissa that starts at `first` and ends at `at`.
inline Number finish(const char* first, const char* at, std::uint64_t digits, std::ptrdiff_t places,
                     char mark) {
  std::ptrdiff_t exponent = -places, length = at - first - (places > 0 ? 1 : 0);
  if (starts_exponent(*at)) {
    const char* const power = at + (at[1] == '-' || at[1] == '+' ? 2 : 1);
    std::ptrdiff_t size = 0;
    for (at = power; *at >= '0' && *at <= '9' && at - power < 4; ++at) size = 10 * size + (*at - '0');
    if (at == power) return {};
    exponent += power[-1] == '-' ? -size : size;
  }
  for (; length > most_digits && (*first == '0' || *first == mark); ++first) length -= *first == '0' ? 1 : 0;
  if (length > most_digits || exponent < -most_exponent || exponent > most_exponent)
    return {at, not_a_number, places};
  return {at, digits == 0 ? 0 : scaled(digits, static_cast<int>(exponent)), places};
}

/// One load finds the mark and the end of a short number, so no branch depends on its length.
inline Number take_unsigned(const char* const first, char mark) {
  std::uint64_t word = load(first), others = non_digits(word), digits = 0;
  const char *end = nullptr, *fraction = nullptr;
  if (others == 0) {
    fraction = end = take_digits(first, digits);
    if (*end == mark) end = take_digits(++fraction, digits);
  } else if (const unsigned whole = first_byte(others); first[whole] != mark) {
    if (whole == 0) return {};
    fraction = end = first + whole;
    digits = join_first(word, whole);
    if (!starts_exponent(*end)) return {end, static_cast<double>(static_cast<std::int64_t>(digits))};
  } else {
    // The whole part moves up over the mark.
    const std::uint64_t through_mark = others ^ (others - 1);
    word = (word & ~through_mark) | (word << 8 & through_mark);
    others &= others - 1;
    fraction = first + whole + 1;
    if (others == 0) {
      end = take_digits(first + 8, digits = join_digits(word));
    } else {
      end = first + first_byte(others);
      if (end == first + 1) return {};
      digits = join_first(word, first_byte(others));
    }
  }
  const std::ptrdiff_t places = end - fraction;
  if (end - first > exact_digits || starts_exponent(*end)) return finish(first, end, digits, places, mark);
  return {end,
          static_cast<double>(static_cast<std::int64_t>(digits)) / exact_powers<double, exact_digits>[places],
          places};
}

/// Reads [-]DIGITS[MARK DIGITS][e[+-]DIGITS]. Some other byte must follow, and then `overread` more.
inline Number take(const char* at, char mark) {
  static constexpr std::array<double, 2> signs = {1, -1};  // no branch, since signs are often random
  const std::size_t negative = *at == '-' ? 1 : 0;
  Number number = take_unsigned(at + negative, mark);
  number.value *= signs[negative];
  return number;
}

}  // namespace metrikos::io::decimal
