// The calls on arrays in the kernels' memory, which on the model of a GPU the host cannot
// touch.
#include <gtest/gtest.h>

#include <numeric>

#include "activity.hpp"
#include "metrikos/arrays/calls.hpp"
#include "metrikos/core/workspace.hpp"

namespace metrikos::arrays {
namespace {

template <class T>
AnyArray resident(const View<T>& view, ElementType element, const Shape& shape, const Shape& strides,
                  Index first = 0) {
  return {view.data() + first, element, shape, strides, true};
}

TEST(AnyArrays, StridesAreFollowedOnTheHostAndTheDevice) {
  std::vector<std::int16_t> numbers(256);
  std::iota(numbers.begin(), numbers.end(), 0);
  const View<std::int16_t> view = upload(ExecutionSpace(), "numbers", numbers);
  const auto check = [&](const Shape& shape, const Shape& strides, Index first) {
    std::vector<double> wanted;
    for (Index i = 0; i < element_count(shape); ++i) {
      const Shape at = unflatten(shape, i);
      wanted.push_back(static_cast<double>(std::inner_product(at.begin(), at.end(), strides.begin(), first)));
    }
    EXPECT_EQ(to_list(resident(view, ElementType::i16, shape, strides, first)), wanted);
    EXPECT_EQ(to_list({numbers.data() + first, ElementType::i16, shape, strides}), wanted);
  };
  check({}, {}, 255);
  check({16, 16}, {1, 16}, 0);
  check({4, 1, 8, 8}, {-64, 7, -8, -1}, 255);
  check({3, 5, 2}, {0, -3, 100}, 12);
  check(Shape(8, 2), {1, 2, 4, 8, 16, 32, 64, 128}, 0);
  check({0, 3}, {1, 5}, 0);
}

TEST(AnyArrays, ResidentArraysAndResultsStayWhereTheyAre) {
  const ExecutionSpace space;
  const View<double> weights = upload(space, "weights", std::vector<double>(20'000, 3));
  const View<double> values = allocate<double>("values", 2000);
  const AnyArray rows = resident(weights, ElementType::f64, {2000, 10}, {10, 1});
  const AnyArray turned = resident(weights, ElementType::f64, {2000, 10}, {1, 2000});
  Workspace workspace;
  const auto call = [&](const AnyArray& p) {
    return activity_of([&] {
      distribution(distributions::make_plan({distributions::Metric::entropy, 10}), p, p,
                   {p.shape, {"p", "q"}, {}, 1}, resident(values, ElementType::f64, {2000}, {1}), &workspace);
    });
  };
  const Activity packed = call(rows), strided = call(turned);
  EXPECT_LT(packed.bytes_copied + strided.bytes_copied, 1000U);
  EXPECT_EQ(strided.launches.size(), packed.launches.size());
  EXPECT_EQ(call(turned).allocations, std::vector<std::string>());
  for (const double value : download(space, values)) ASSERT_NEAR(value, 1, 1e-12);
}

}  // namespace
}  // namespace metrikos::arrays
