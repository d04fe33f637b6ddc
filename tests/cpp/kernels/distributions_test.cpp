#include "distributions/reference.hpp"
#include "each_isa.hpp"
#include "metrikos/arrays/calls.hpp"
#include "metrikos/distributions/passes/pass.hpp"
#include "property.hpp"

namespace metrikos::distributions {
namespace {

METRIKOS_ON_EACH_ISA(Distributions);

template <class Real>
std::vector<Real> weights(std::mt19937_64& random, Index size, double zeros) {
  const double scale = one_of(random, {1.0, 1e-9, 1e12}), spread = one_of(random, {1.0, 1.0, 6.0});
  std::vector<Real> all(size);
  for (Real& x : all)
    x = static_cast<Real>(uniform(random) < zeros ? 0 : scale * std::pow(0.01 + uniform(random), spread));
  return all;
}

/// Against the definitions in long double, for one distribution or along an axis.
template <class Real>
void check_against_reference(std::mt19937_64& random, const Shape& shape, std::optional<std::size_t> axis) {
  const MetricInfo& info = metrics.at(random() % metrics.size());
  const double alpha = one_of(random, {0.3, 0.5, 2.0, info.id == Metric::alpha ? -3.0 : 0.9});
  const Plan plan = make_plan({info.id, {}, info.takes_alpha ? std::optional(alpha) : std::nullopt});
  const Index size = element_count(shape);
  AxisShape around{1, axis ? shape[*axis] : size, 1};
  for (std::size_t k = 0; axis && k < shape.size(); ++k) {
    if (k != *axis) (k < *axis ? around.outer : around.inner) *= shape[k];
  }
  const std::vector<Real> p = weights<Real>(random, size, around.length > 100 ? one_of(random, {0.0, 0.5}) : 0);
  const std::vector<Real> q = info.inputs == 2 ? weights<Real>(random, size, 0) : p;
  std::vector<double> got(around.slices());
  arrays::distribution(plan, packed_array(p.data(), shape), packed_array(q.data(), shape),
                       {shape, {"p", "q"}, {}, axis},
                       packed_array(got.data(), axis ? without_axis(shape, *axis) : Shape()));
  for (Index slice = 0; slice < around.slices(); ++slice) {
    const Index first = slice / around.inner * around.length * around.inner + slice % around.inner;
    const double wanted = suites::Reference{info.id, alpha}(&p[first], &q[first], around.length, around.inner);
    ASSERT_TRUE(got[slice] >= 0.0);
    // The constant is the reference's own rounding.
    ASSERT_TRUE(got[slice] == wanted ||
                std::fabs(got[slice] - wanted) <= (sizeof(Real) == 4 ? 1e-5 : 1e-10) * wanted + 1e-17);
  }
}

TEST_P(Distributions, OneDistributionMeetsTheContract) {
  for_all_seeds([](auto& random) {
    const Shape shape = {one_of<Index>(random, {2, 7, 33, 1000, block_size, 3 * block_size + 5})};
    check_against_reference<double>(random, shape, {});
    check_against_reference<float>(random, shape, {});
  });
}

TEST_P(Distributions, EachSliceMeetsTheContract) {
  for_all_seeds([](auto& random) {
    const Shape shape =
        one_of<Shape>(random, {{300, 10}, {3, 9000}, {9000, 3}, {5, 7, 11}, {2, 130, 40}, {67, 33}});
    check_against_reference<double>(random, shape, random() % shape.size());
    check_against_reference<float>(random, shape, random() % shape.size());
  });
}

TEST(DistributionReference, GivesZeroForEqualInputs) {
  for_all_seeds([](auto& random) {
    const std::vector<double> p = weights<double>(random, 1000, 0);
    for (const Metric metric : {Metric::kl, Metric::js, Metric::hellinger, Metric::alpha, Metric::renyi})
      ASSERT_EQ((suites::Reference{metric, 0.3}(p.data(), p.data(), 1000)), 0);
  });
}

TEST_P(Distributions, TheFirstBadWeightIsNamed) {
  for (const double bad : {-1e-300, not_a_number, infinity}) {
    std::vector<double> p(30000, 1), q = p;
    q[20001] = q[29000] = bad;
    double value = 0;
    try {
      arrays::distribution(make_plan({Metric::kl}), packed_array(p.data(), {30000}),
                           packed_array(q.data(), {30000}), {{30000}}, packed_array(&value, {}));
      ADD_FAILURE() << bad << " was accepted";
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find("at index 20001"), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace metrikos::distributions
