// Programs on which the advisor is judged. They were written after its rules, and no rule is tuned on them.
//
// Each is compiled as it is, and with -DAFTER=1 for the change that the advisor should suggest. A comment
// "cause: NAME" marks the line that it should name. Both versions return the same result.
#pragma once

#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#ifndef AFTER
#define AFTER 0
#endif
#if AFTER
#define PRAGMA_AFTER(text) _Pragma(text)
#else
#define PRAGMA_AFTER(text)
#endif

constexpr bool after = AFTER;

inline std::map<std::string, double (*)()>& programs() {
  static std::map<std::string, double (*)()> all;
  return all;
}

#define PROGRAM(name)                                                   \
  double name();                                                        \
  const bool name##_is_listed = programs().emplace(#name, name).second; \
  double name()

/// A value that a real program would read from its input, so the compiler cannot know it.
template <class T>
T given(T value) {
  const volatile T hidden = value;
  return hidden;
}

/// From 0 to 1, and the same for the same key.
inline double uniform(std::uint64_t key) {
  key = (key + 1) * 0x9E3779B97F4A7C15U;
  key = (key ^ key >> 31) * 0xBF58476D1CE4E5B9U;
  return static_cast<double>(static_cast<std::int64_t>((key ^ key >> 29) >> 11)) * 0x1p-53;
}

template <class T>
std::vector<T> uniform_values(std::size_t count, std::uint64_t seed = 0) {
  std::vector<T> values(count);
  for (std::size_t k = 0; k < count; ++k) values[k] = static_cast<T>(uniform(seed << 32 | k));
  return values;
}

/// A fixed shuffle of the numbers below a power of two, which the change undoes.
inline unsigned badly_numbered(unsigned number, unsigned count) {
  const unsigned mixed = number * 0x9E3779B1U & (count - 1);
  return after ? number : (mixed ^ mixed >> 9) * 0x85EBCA6BU & (count - 1);
}

template <class T>
double sum_of(const std::vector<T>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}
