#include <algorithm>

#include "each_isa.hpp"
#include "metrikos/arrays/calls.hpp"
#include "metrikos/core/error.hpp"
#include "points/reference.hpp"
#include "property.hpp"

namespace metrikos::points {
namespace {

using suites::separation;

METRIKOS_ON_EACH_ISA(PairCounts);

/// On a lattice of eighths, so that every separation is exact in f32 too and many pairs lie on an edge.
template <class Real>
std::vector<Real> random_points(std::mt19937_64& random, bool open) {
  const auto steps =
      one_of<std::array<unsigned, 3>>(random, {{128, 160, 192}, {128, 128, 1}, {3, 3, 3}, {400, 2, 2}});
  const bool clustered = random() % 3 == 0;
  std::vector<Real> xyz(3 * one_of<std::size_t>(random, {1, 2, 33, 200, 700, 1100}));
  for (std::size_t k = 0; k < xyz.size(); ++k) {
    const unsigned width = clustered && k / 3 % 4 != 0 ? std::min(6U, steps.at(k % 3)) : steps.at(k % 3);
    xyz[k] = static_cast<Real>(random() % width) / 8 + (open ? 4096 : -32);
  }
  if (open && random() % 3 == 0) xyz[0] = 1e15F;
  return xyz;
}

Norm any_norm(std::mt19937_64& random) {
#define METRIKOS_ROW(name) Norm::name,
  return one_of(random, {Norm::l2, METRIKOS_BINNINGS(METRIKOS_ROW)});
#undef METRIKOS_ROW
}

template <class Real>
Counts every_pair(const Plan& plan, const std::vector<Real>& a, const std::vector<Real>& b) {
  std::vector<double> limits = plan.edges;
  for (double& limit : limits) limit = separation(plan.norm, limit, 0.0, 0.0);
  Counts counts(limits.size() - 1);
  for (std::size_t i = 0; i < a.size(); i += 3) {
    for (std::size_t j = &a == &b ? i + 3 : 0; j < b.size(); j += 3) {
      const auto gap = [&](std::size_t axis) {
        const Real direct = std::fabs(a[i + axis] - b[j + axis]);
        if (!plan.box) return direct;
        const auto side = static_cast<Real>(plan.box->at(axis)),
                   rest = direct - side * std::floor(direct / side);
        return std::min(rest, side - rest);
      };
      const double apart = separation(plan.norm, gap(0), gap(1), gap(2));
      if (apart >= limits[0] && apart < limits.back())
        ++counts[std::upper_bound(limits.begin(), limits.end(), apart) - limits.begin() - 1];
    }
  }
  return counts;
}

/// Within `a`, if `b` is the same. The arithmetic is that of Real.
template <class Real>
Counts counted(const Plan& plan, const std::vector<Real>& a, const std::vector<Real>& b) {
  std::vector<Arrays> sets = {{packed_array(a.data(), {static_cast<Index>(a.size() / 3), 3})}};
  if (&a != &b) sets.push_back({packed_array(b.data(), {static_cast<Index>(b.size() / 3), 3})});
  return arrays::analyse({plan, Goal::counts, 0, {}, precision_of<Real>}, sets).dd.counts;
}

template <class Real>
void check_both_kernels(std::mt19937_64& random) {
  Plan plan{{}, random() % 2 == 0 ? std::optional(Sides{16, 20, 24}) : std::nullopt, any_norm(random)};
  const bool logarithmic = random() % 3 == 0;
  plan.edges = spaced_edges(logarithmic, logarithmic ? 0.01 : one_of(random, {0.0, 0.5}),
                            one_of(random, {1.0, 4.0, plan.box ? 8.0 : 64.0}),
                            one_of(random, {1, 2, 4, 8, 14, 64, 3000, 10000}));
  const std::vector<Real> a = random_points<Real>(random, !plan.box),
                          b = random_points<Real>(random, !plan.box);
  const bool same = random() % 2 == 0;
  const Counts wanted = every_pair(plan, a, same ? a : b);
  for (const Kernel kernel : {Kernel::cells, Kernel::all_pairs}) {
    plan.kernel = kernel;
    ASSERT_TRUE(counted(plan, a, same ? a : b) == wanted);
  }
}

TEST_P(PairCounts, BothKernelsCountEveryPairInF64) { for_all_seeds(check_both_kernels<double>); }

TEST_P(PairCounts, BothKernelsCountEveryPairInF32) { for_all_seeds(check_both_kernels<float>); }

/// Tenths are not exact, so many pairs are within rounding of an edge.
template <class Real>
void check_rounding() {
  std::mt19937_64 random(5);
  std::vector<Real> xyz(std::size_t{3} * (on_model ? 600 : 3000));
  for (Real& x : xyz) x = static_cast<Real>(random() % 100) / 10;
  const Plan plan{spaced_edges(false, 0, 4, 40), Sides{10, 10, 10}, Norm::l2, Kernel::cells};
  EXPECT_EQ(counted(plan, xyz, xyz), every_pair(plan, xyz, xyz));
}

TEST_P(PairCounts, RoundingIsTheSameOnEveryPath) {
  check_rounding<float>();
  check_rounding<double>();
}

/// The last side is not a float, and neither are the images of the points that lie outside the box.
TEST_P(PairCounts, PointsInF32HaveTheCountsOfF64) {
  std::mt19937_64 random(5);
  std::vector<float> xyz(std::size_t{3} * (on_model ? 300 : 1500));
  for (float& x : xyz) x = static_cast<float>(random() % 100) / 10 - 3;
  const std::vector<double> wide(xyz.begin(), xyz.end());
  const Arrays stored{packed_array(xyz.data(), {static_cast<Index>(xyz.size() / 3), 3})};
  for (const Norm norm : {Norm::l2, Norm::l1, Norm::max}) {
    const Plan plan{spaced_edges(false, 0, 4, 8), Sides{10, infinity, 9.9}, norm};
    const Counts wanted = counted(plan, wide, wide);
    EXPECT_EQ(arrays::analyse({plan}, {stored}).dd.counts, wanted);
    EXPECT_NE(counted(plan, xyz, xyz), wanted);
  }
}

/// Enough points for a tree of three levels, on a ring where each has two neighbours in each bin.
TEST_P(PairCounts, ATallTreeLosesNoPair) {
  const Index size = on_model ? 8300 : 200'000;
  std::vector<float> xyz(3 * size);
  for (Index i = 0; i < size; ++i) xyz[3 * i + 1] = static_cast<float>(i * 7919 % size);
  const Plan plan{{1, 2, 3}, Sides{9, static_cast<double>(size), 9}, Norm::l2, Kernel::cells};
  EXPECT_EQ(counted(plan, xyz, xyz), (Counts{size, size}));
}

TEST_P(PairCounts, ABinHoldsMoreThan32Bits) {
  const std::vector<float> xyz(std::size_t{3} * 100'000, 1.5F);
  const Plan plan{{0, 1}, {}, Norm::l2, on_model ? Kernel::all_pairs : Kernel::cells};
  EXPECT_EQ(counted(plan, xyz, xyz), Counts{4'999'950'000});
}

TEST(Plan, RefusesWhatCannotBeCounted) {
  for (const Plan& plan : {Plan{{1}}, Plan{{2, 1}}, Plan{{1, 1}}, Plan{{-1, 1}}, Plan{{0, not_a_number}},
                           Plan{{0, 5}, Sides{20, 9, 20}}, Plan{{0, 1}, Sides{0, 9, 9}}}) {
    EXPECT_THROW(plan.check(), InputError);
  }
}

}  // namespace
}  // namespace metrikos::points
