#pragma once

#include <cmath>
#include <cstdio>
#include <stdexcept>

inline int checks = 0, failures = 0;

inline void check(bool holds, const char* file, int line, const char* text) {
  ++checks;
  if (holds) return;
  ++failures;
  std::printf("%s:%d: failed: %s\n", file, line, text);
}

inline bool near(double got, double wanted) { return std::fabs(got - wanted) <= 1e-5 * std::fabs(wanted); }

template <class Error, class Call>
bool throws(const Call& call) {
  try {
    call();
  } catch (const Error&) {
    return true;
  }
  return false;
}

#define CHECK(...) check(__VA_ARGS__, __FILE__, __LINE__, #__VA_ARGS__)
#define CHECK_REFUSED(...) CHECK(throws<metrikos::InputError>([&] { __VA_ARGS__; }))

void check_helpers();
