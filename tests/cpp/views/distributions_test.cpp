#include "metrikos/distributions.hpp"

#include <algorithm>

#include "each_isa.hpp"
#include "metrikos/numerics/random.hpp"
#include "views/activity.hpp"
#include "views/caller.hpp"

namespace metrikos {
namespace {

METRIKOS_ON_EACH_ISA(DistributionViews);

template <class T, class Layout = Kokkos::LayoutRight>
using Matrix = Kokkos::View<T**, Layout, MemorySpace>;

/// Whole numbers, so that every type holds the same weights.
int weight(Index i, Index j) { return 1 + static_cast<int>(Random(3, j).below(i, 1000)); }

View<double> weights(Index size, int stream) {
  return filled(View<double>("weights", size), [=](Index i, Index) { return weight(i, stream); });
}

TEST_P(DistributionViews, EveryKindOfViewGivesTheSameBits) {
  const ExecutionSpace space;
  const Index size = 9000;
  const double wanted = kl(space, weights(size, 0), weights(size, 2));
  const auto rows = filled(Kokkos::View<double* [3], Kokkos::LayoutRight, MemorySpace>("rows", size), weight);
  const auto counts = filled(Matrix<int, Kokkos::LayoutLeft>("counts", size, 3), weight);
  const auto column = [](const auto& view, int j) { return Kokkos::subview(view, Kokkos::ALL, j); };
  EXPECT_EQ(kl(space, column(rows, 0), column(rows, 2)), wanted);
  EXPECT_EQ(kl(space, column(counts, 0), View<const double>(weights(size, 2))), wanted);
  EXPECT_EQ(entropy(space, counts), entropy(space, rows));
  const View<float> narrow = filled(View<float>("narrow", size), weight);
  EXPECT_EQ(kl(space, narrow, column(rows, 2)), wanted);
  EXPECT_NEAR(entropy(space, narrow), entropy(space, column(rows, 0)), 1e-4);
}

TEST_P(DistributionViews, EachFunctionIsItsMetric) {
  const ExecutionSpace space;
  const auto p = filled(View<double>("p", 2), [](Index i, Index) { return 1 + 2 * i; });
  const auto q = filled(View<double>("q", 2), [](Index, Index) { return 1; });
  const double overlap = std::sqrt(0.125) + std::sqrt(0.375);
  EXPECT_EQ(entropy(space, q, {2}), 1);
  EXPECT_NEAR(cross_entropy(space, p, q), ln2, 1e-12);
  EXPECT_NEAR(kl(space, p, q), 0.25 * std::log(0.5) + 0.75 * std::log(1.5), 1e-12);
  EXPECT_NEAR(js(space, p, q), 0.033822075568605, 1e-12);
  EXPECT_NEAR(hellinger(space, p, q), std::sqrt(1 - overlap), 1e-12);
  EXPECT_NEAR(alpha(space, p, q, 0), 4 * (1 - overlap), 1e-12);
  EXPECT_NEAR(renyi(space, p, q, 2, {2}), std::log2(1.25), 1e-12);
  EXPECT_NEAR(entropy(space, p, {{}, false}), -3 * std::log(3), 1e-11);
  normalize(space, p, p);
  EXPECT_EQ(on_host(p)(1), 0.75);
}

template <class Real>
void check_powers_of_two(int lowest, int highest) {
  using namespace distributions;
  std::vector<Real> powers;
  for (int exponent = lowest; exponent <= highest; exponent += on_gpu ? 23 : 1)
    powers.push_back(std::ldexp(1.0, exponent));
  const View<const Real> all = upload(ExecutionSpace(), "test", powers);
  for (Index k = 0; k < size_of(all); ++k) {
    const View<const Real> x = slice(all, {k, k + 1});
    const Tally sums = partial(ExecutionSpace(), {Stage::fast, Formula::entropy}, x, x).rounded();
    ASSERT_EQ(sums.sum[2].value() / powers[k], std::ilogb(powers[k]));  // the terms are x log2(x)
  }
}

TEST_P(DistributionViews, TheLogarithmOfAPowerOfTwoIsExact) {
  check_powers_of_two<double>(-1022, 1010);
  check_powers_of_two<float>(-126, 118);
}

/// Ranks and batches cut an array anywhere, which changes a slice's neighbours and even its stride.
TEST_P(DistributionViews, ASlicesBitsDependNeitherOnTheLayoutNorOnItsNeighbours) {
  const ExecutionSpace space;
  for (const Index length : {3, 10, 40, 90, 513, 2100}) {
    // Even slices are nearly equal, and take the careful pass.
    const auto other = [](Index i, Index j) { return weight(i, j) + (i % 2 == 0 ? 1e-7 : 1) * weight(j, i); };
    const auto p = filled(Matrix<double>("p", 19, length), weight),
               q = filled(Matrix<double>("q", 19, length), other);
    const auto p_turned =
        filled(Matrix<double>("p", length, 19), [](Index j, Index i) { return weight(i, j); });
    const auto q_turned =
        filled(Matrix<double>("q", length, 19), [&](Index j, Index i) { return other(i, j); });
    const Matrix<double> values("values", 19, 3);
    kl_along(space, p, q, -1, Kokkos::subview(values, Kokkos::ALL, 0));
    kl_along(space, p_turned, q_turned, 0, Kokkos::subview(values, Kokkos::ALL, 1));
    const auto last = [](const auto& view) { return Kokkos::subview(view, std::pair(16, 19), Kokkos::ALL); };
    kl_along(space, last(p), last(q), 1, Kokkos::subview(last(values), Kokkos::ALL, 2));
    const auto got = on_host(values);
    for (int i = 0; i < 19; ++i) {
      ASSERT_EQ(got(i, 0), got(i, 1)) << length;
      ASSERT_EQ(got(i, 2), i < 16 ? 0 : got(i, 0)) << length;
    }
    for (const int i : {17, 18}) {
      const double alone = kl(space, Kokkos::subview(p, i, Kokkos::ALL), Kokkos::subview(q, i, Kokkos::ALL));
      ASSERT_NEAR(got(i, 0), alone, 1e-9 * alone) << length;
    }
  }
}

TEST_P(DistributionViews, ASliceOfThreeLevelsOfPiecesIsRight) {
  const ExecutionSpace space;
  const Index length = 512 * 512 + 5;
  const View<double> p = weights(length, 0), value("value", 1);
  entropy_along(space, Matrix<double>(p.data(), 1, length), 1, value);
  EXPECT_NEAR(on_host(value)(0), entropy(space, p), 1e-11);
}

TEST_P(DistributionViews, BadCallsAreRefusedInTheLibrarysOwnWords) {
  const ExecutionSpace space;
  const View<double> three = weights(3, 0), four = weights(4, 0);
  auto table = filled(Matrix<double>("table", 4, 700), [](Index i, Index) { return i != 2; });
  EXPECT_EQ(refusal([&] { kl(space, three, four); }), "the shapes differ: p is 3 but q is 4");
  EXPECT_EQ(refusal([&] { entropy(space, View<double>()); }), "p is empty");
  EXPECT_EQ(refusal([&] { hellinger(space, three, three, {2}); }), "hellinger takes no base");
  EXPECT_EQ(refusal([&] { normalize(space, four, three); }), "out is 3, but must be 4");
  EXPECT_EQ(refusal([&] { distributions::normalize<double>(space, four, {{4}}, three); }),
            "out has room for 3 elements, but needs 4");
  EXPECT_EQ(refusal([&] { entropy_along(space, table, 1, three); }), "values is 3, but must be 4");
  EXPECT_EQ(refusal([&] { entropy_along(space, table, 1, View<double>(table.data() + 2796, 4)); }),
            "values must not share memory with an input");
  EXPECT_EQ(refusal([&] { entropy_along(space, table, 2, four); }),
            "there is no axis 2 in an array of shape 4 x 700");
  EXPECT_EQ(refusal([&] { entropy_along(space, table, 1, four); }),
            "p is all zero in the slice (2, :); the option empty_is_nan gives NaN there");
  entropy_along(space, table, 1, four, {{}, true, true});
  EXPECT_TRUE(std::isnan(on_host(four)(2)));
  filled(table, [](Index i, Index j) { return i > 0 && j >= 600 ? -1 : 1; });
  EXPECT_EQ(refusal([&] { entropy_along(space, table, 1, four); }),
            "p has a negative weight at index (1, 600)");
}

TEST_P(DistributionViews, ARepeatedCallAllocatesNothingAndCopiesOnlyItsResult) {
  const ExecutionSpace space;
  for (const Index rows : {12, 120}) {
    const auto p = filled(Matrix<double>("p", rows, 700), weight);
    const auto q = filled(Matrix<double>("q", rows, 700), [](Index i, Index j) { return weight(j, i); });
    const Matrix<double> out("out", rows, 700);
    const View<double> values("values", rows);
    Workspace workspace;
    const DistributionOptions options{{}, true, false, &workspace};
    const auto expect = [&](std::size_t launches, std::size_t bytes, const auto& call) {
      call();
      const Activity seen = activity_of(call);
      EXPECT_EQ(seen.allocations, std::vector<std::string>());
      if (!on_gpu) return;
      const auto is_scan = [](const std::string& label) {
        return label.find("list_refused") != std::string::npos;
      };
      EXPECT_EQ(seen.launches.size() - std::count_if(seen.launches.begin(), seen.launches.end(), is_scan),
                launches);
      EXPECT_EQ(seen.bytes_copied, bytes);
    };
    constexpr std::size_t sums = sizeof(distributions::Partial);
    expect(2, sums, [&] { kl(space, p, q, options); });
    expect(6, 3 * sums, [&] { kl(space, p, p, options); });  // and two careful passes
    expect(3, sums, [&] { normalize(space, p, out, &workspace); });
    expect(3, 8, [&] { kl_along(space, p, q, 1, values, options); });
    expect(11, 24, [&] { kl_along(space, p, p, 1, values, options); });
  }
}

}  // namespace
}  // namespace metrikos
