#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <string>

/// The model of a GPU runs thousands of times slower than a GPU.
inline const bool on_model = std::getenv("METRIKOS_TEST_TEAM") != nullptr;

inline int test_setting(const char* name, int otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::atoi(value) : otherwise;
}

/// Calls `body` with a generator for each of METRIKOS_TEST_CASES seeds from METRIKOS_TEST_SEED. It stops at the
/// first failure, which names its seed.
template <class Body>
void for_all_seeds(const Body& body) {
  const int first = test_setting("METRIKOS_TEST_SEED", 1),
            end = first + test_setting("METRIKOS_TEST_CASES", 100);
  for (int seed = first; seed < end && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("METRIKOS_TEST_SEED=" + std::to_string(seed));
    std::mt19937_64 random(seed);
    body(random);
  }
}

template <class T>
T one_of(std::mt19937_64& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

inline double uniform(std::mt19937_64& random) { return std::uniform_real_distribution<double>()(random); }
