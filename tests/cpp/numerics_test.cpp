#include <algorithm>

#include "metrikos/core/shape.hpp"
#include "metrikos/numerics/exact_sum.hpp"
#include "metrikos/numerics/scalar_lanes.hpp"
#include "property.hpp"

namespace metrikos {
namespace {

TEST(ExactSum, KeepsWhatCancellationWouldLose) {
  for_all_seeds([](auto& random) {
    const double small = std::ldexp(uniform(random), -1000);
    std::vector<double> terms = {small};
    for (int k = 0; k < 200; ++k) {
      const double x = std::ldexp(uniform(random), static_cast<int>(random() % 2090) - 1070);
      terms.insert(terms.end(), {x, -x});
    }
    std::shuffle(terms.begin(), terms.end(), random);
    ExactSum halves[2];
    for (const double term : terms) halves[random() % 2].add(term);
    ASSERT_TRUE((halves[0] += halves[1]).rounded().high == small);
  });
}

TEST(ExactSum, GivesInfinityAndNanAsAPlainSumDoes) {
  ExactSum sum;
  sum.add(infinity);
  EXPECT_EQ(sum.rounded().high, infinity);
  sum.add(-infinity);
  EXPECT_TRUE(std::isnan(sum.rounded().high));
}

TEST(Logarithm, HasTheRelativeErrorOfTwoRoundings) {
  for_all_seeds([](auto& random) {
    for (int k = 0; k < 1000; ++k) {
      const double x =
          std::ldexp(0.5 + uniform(random), k % 2 == 0 ? 0 : static_cast<int>(random() % 2090) - 1070);
      const long double wanted = std::log(static_cast<long double>(x));
      ASSERT_TRUE(std::fabs(scalar::logarithm<0>(x) - wanted) <= 0x1p-52 * std::fabs(wanted));
    }
  });
}

/// A GPU's estimate of 1/b has 20 good bits in f64, and all but one in f32.
template <class Real>
void check_quotient(std::mt19937_64& random, int largest_exponent, double estimate_error) {
  const int exponent = static_cast<int>(random() % (2 * largest_exponent)) - largest_exponent;
  const auto b = static_cast<Real>(std::ldexp(1 + uniform(random), exponent));
  const auto a = static_cast<Real>(b * (uniform(random) - 0.5));
  const auto estimate = static_cast<Real>((1 + estimate_error * (2 * uniform(random) - 1)) / b);
  ASSERT_LE(std::fabs(scalar::refined_quotient(a, b, estimate) - a / b),
            std::numeric_limits<Real>::epsilon() * std::fabs(a / b));
  ASSERT_EQ(scalar::refined_quotient(Real{0}, b, estimate), 0);
}

TEST(Logarithm, HasAQuotientThatNeedsNoDivision) {
  for_all_seeds([](auto& random) {
    for (int k = 0; k < 1000; ++k) {
      check_quotient<double>(random, 1000, 0x1p-19);
      check_quotient<float>(random, 100, 0x1p-22);
    }
  });
}

TEST(Logarithm, FollowsLibmAtTheEnds) {
  EXPECT_EQ(scalar::logarithm<2>(0.0), -infinity);
  EXPECT_EQ(scalar::logarithm<2>(infinity), infinity);
  EXPECT_EQ(scalar::logarithm<2>(0x1p-1074), -1074);
  EXPECT_TRUE(std::isnan(scalar::logarithm<10>(-1.0F)));
}

TEST(Shape, BoxesCoverAFlatRangeInOrder) {
  for_all_seeds([](auto& random) {
    const auto below = [&](Index count) { return static_cast<Index>(random() % count); };
    const Shape shape = {1 + below(5), 1 + below(5), 1 + below(5)};
    Index next = below(element_count(shape));
    const Index end = next + below(element_count(shape) - next + 1);
    for (const Box& box : boxes_of(shape, {next, end})) {
      ASSERT_TRUE(box.start == unflatten(shape, next));
      next += element_count(box.count);
    }
    ASSERT_TRUE(next == end);
  });
}

}  // namespace
}  // namespace metrikos
