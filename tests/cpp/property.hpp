#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>

/// RapidCheck draws the seeds, and reports the one that fails; RC_PARAMS chooses others.
template <class Body>
void for_all_seeds(const Body& body) {
  EXPECT_TRUE(rc::check([&] {
    std::mt19937_64 random(*rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
    body(random);
  }));
}

template <class T>
T one_of(std::mt19937_64& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

inline double uniform(std::mt19937_64& random) { return std::uniform_real_distribution<double>()(random); }
