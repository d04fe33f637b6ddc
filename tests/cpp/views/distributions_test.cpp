#include "metrikos/distributions.hpp"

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
  const auto rows = filled(Kokkos::View<double* [3], Kokkos::LayoutRight, MemorySpace>("rows", size), weight);
  const auto counts = filled(Matrix<int, Kokkos::LayoutLeft>("counts", size, 3), weight);
  const auto column = [](const auto& view, int j) { return Kokkos::subview(view, Kokkos::ALL, j); };
  const double wanted = kl(space, column(rows, 0), column(rows, 2));
  // On a device, contiguous floats have a kernel of their own, which adds in another order.
  EXPECT_NEAR(kl(space, weights(size, 0), weights(size, 2)), wanted, GetParam() == "simt" ? 1e-14 : 0);
  EXPECT_EQ(kl(space, column(counts, 0), View<const double>(weights(size, 2))), wanted);
  EXPECT_NEAR(entropy(space, counts), entropy(space, rows), 1e-13);  // summed in the order of memory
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
  DistributionOptions doubled;
  doubled.convention = "entropy-gpu";
  EXPECT_NEAR(hellinger(space, p, q, doubled), 2 * std::sqrt(1 - overlap), 1e-12);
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
  Workspace workspace;
  Pass pass{Stage::fast, Formula::entropy};
  pass.f32_lanes = sizeof(Real) == 4;
  for (Index k = 0; k < size_of(all); ++k) {
    const Source x = source_of(all.data() + k);
    const PassSums sums = Backend(ExecutionSpace(), workspace).partial(pass, {x, x, 1}).rounded();
    ASSERT_EQ(sums.sum[2].value() / powers[k], std::ilogb(powers[k]));  // the terms are x log2(x)
  }
}

TEST_P(DistributionViews, TheLogarithmOfAPowerOfTwoIsExact) {
  check_powers_of_two<double>(-1022, 1010);
  check_powers_of_two<float>(-126, 118);
}

/// Ranks and batches cut an array anywhere, which changes a slice's neighbours.
TEST_P(DistributionViews, ASlicesBitsDoNotDependOnItsNeighbours) {
  const ExecutionSpace space;
  for (const Index length : {3, 10, 40, 90, 513, 2100}) {
    // Even slices are nearly equal, and take the steady pass.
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
      ASSERT_NEAR(got(i, 0), got(i, 1), length < 192 ? 0 : 1e-10 * got(i, 0)) << length;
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

TEST_P(DistributionViews, PairsOfRowsAreTheirOwnDivergences) {
  const ExecutionSpace space;
  const auto a = filled(Matrix<int>("a", 66, 19), weight);
  const auto b = filled(Matrix<double, Kokkos::LayoutLeft>("b", 17, 19),
                        [](Index i, Index j) { return i == 3 && j == 0 ? 0 : weight(i, j); });
  const Matrix<double> values("values", 66, 17);
  const View<double> wanted("wanted", 66);
  const auto check = [&](const auto& of_one_row) {
    const auto got = on_host(values);
    for (const int j : {0, 3, 16}) {
      of_one_row(Kokkos::subview(b, j, Kokkos::ALL));
      const auto own = on_host(wanted);
      for (int i = 0; i < 66; ++i)
        ASSERT_TRUE(got(i, j) == own(i) || std::fabs(got(i, j) - own(i)) < 1e-10 * own(i)) << i << " " << j;
    }
  };
  kl_pairwise(space, a, b, values);
  check([&](const auto& row) { kl_along(space, a, row, 1, wanted); });
  js_pairwise(space, a, b, values, {2});
  check([&](const auto& row) { js_along(space, a, row, 1, wanted, {2}); });
  renyi_pairwise(space, a, b, 0.3, values);
  check([&](const auto& row) { renyi_along(space, a, row, 0.3, 1, wanted); });
}

TEST_P(DistributionViews, TheNearestRowsAreTheSmallestOfTheMatrix) {
  const ExecutionSpace space;
  const Index rows = 18, top_k = 4;
  const auto a = filled(Matrix<double>("a", rows, 5), [](Index i, Index j) { return weight(i % 7, j); });
  const Matrix<float> rounded("rounded", rows, rows);
  const Matrix<double> values("values", rows, rows);
  renyi_pairwise(space, a, a, 2, values);
  renyi_pairwise(space, a, a, 2, rounded);
  const auto all = on_host(values);
  EXPECT_EQ(on_host(rounded)(3, 5), static_cast<float>(all(3, 5)));
  for (const bool one_input : {false, true}) {
    const std::vector<Neighbour> found =
        one_input ? renyi_nearest(space, a, 2, top_k) : renyi_nearest(space, a, a, 2, top_k);
    ASSERT_EQ(static_cast<Index>(found.size()), rows * top_k);
    for (Index i = 0; i < rows; ++i) {
      std::vector<std::pair<double, Index>> sorted;
      for (Index j = 0; j < rows; ++j) {
        if (!one_input || j != i) sorted.emplace_back(all(i, j), j);
      }
      std::sort(sorted.begin(), sorted.end());
      for (Index k = 0; k < top_k; ++k) {
        const Neighbour got = found[i * top_k + k];
        EXPECT_TRUE(got.i == i && std::pair(got.value, got.j) == sorted[k]) << i << " " << k;
      }
    }
  }
  EXPECT_THROW(kl_nearest(space, a, 0, {2}), InputError);
}

TEST_P(DistributionViews, PairsOfSparseRowsAreThoseOfTheirDenseTwins) {
  const ExecutionSpace space;
  const auto starts = upload<int>(space, "test", {0, 2, 3, 5}),
             indices = upload<int>(space, "test", {7, 299, 7, 0, 7});
  const auto stored = upload<double>(space, "test", {1, 3, 2, 5, 4});
  const SparseMatrix matrix = csr(3, 300, starts, indices, stored);
  const auto dense = filled(Matrix<double>("dense", 3, 300), [](Index i, Index j) {
    return j == 7 ? 1 << i : i == 0 && j == 299 ? 3 : i == 2 && j == 0 ? 5 : 0;
  });
  const Matrix<double> got("got", 3, 3), wanted("wanted", 3, 3);
  const auto check = [&] {
    const auto x = on_host(got), y = on_host(wanted);
    for (int k = 0; k < 9; ++k)
      EXPECT_TRUE(x(k / 3, k % 3) == y(k / 3, k % 3) || std::fabs(x(k / 3, k % 3) - y(k / 3, k % 3)) < 1e-11)
          << k;
  };
  kl_pairwise(space, dense, dense, wanted);
  kl_pairwise(space, matrix, matrix, got);
  check();
  js_pairwise(space, dense, dense, wanted);
  js_pairwise(space, matrix, dense, got);
  check();
}

/// On a GPU such rows are prepared by several teams, and multiplied in several chunks.
TEST_P(DistributionViews, PairsOfLongRowsAreToo) {
  const ExecutionSpace space;
  const Index rows = 17, length = 1100;
  const auto a =
      filled(Matrix<float>("a", rows, length), [](Index i, Index j) { return 1 + weight(i, j) / 4; });
  const Matrix<double> values("values", rows, rows);
  const View<double> wanted("wanted", rows);
  for (const bool logs : {false, true}) {
    DistributionOptions options;
    options.log = logs;
    kl_pairwise(space, a, a, values, options);
    kl_along(space, a, Kokkos::subview(a, 16, Kokkos::ALL), 1, wanted, options);
    const auto got = on_host(values);
    const auto own = on_host(wanted);
    for (int i = 0; i < rows; ++i) ASSERT_NEAR(got(i, 16), own(i), 1e-6 * own(i)) << i << " " << logs;
  }
}

TEST_P(DistributionViews, ASparseMatrixIsItsDenseTwin) {
  const ExecutionSpace space;
  const auto starts = upload<int>(space, "test", {0, 2, 5, 6}),
             indices = upload<int>(space, "test", {0, 3, 2, 1, 2, 0});
  const auto stored = upload<float>(space, "test", {1, 2, 3, 4, 5, 6});
  const SparseMatrix matrix = csr(3, 4, starts, indices, stored);
  const double cells[3][4] = {{1, 0, 0, 2}, {0, 4, 8, 0}, {6, 0, 0, 0}};
  const auto dense = filled(Matrix<double>("dense", 3, 4), [&](Index i, Index j) { return cells[i][j]; });
  const View<double> reference = weights(4, 1), got("got", 3), wanted("wanted", 3);
  js_along(space, matrix, reference, 1, got);
  js_along(space, dense, reference, 1, wanted);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(on_host(got)(i), on_host(wanted)(i), 1e-12);
  entropy_along(space, csc(4, 3, starts, indices, stored), 0, got, {2});
  EXPECT_NEAR(on_host(got)(1), std::log2(3) - 2.0 / 3, 1e-12);
  EXPECT_EQ(kl(space, matrix, matrix), 0);
  EXPECT_NEAR(hellinger(space, matrix, dense), 0, 1e-15);
  const double information = 2 * std::log(7) + 4 * std::log(7.0 / 4) + 8 * std::log(7.0 / 4) + 6 * std::log(3);
  EXPECT_NEAR(mutual_information(space, matrix), information / 21, 1e-14);
  EXPECT_NEAR(mutual_information(space, dense), information / 21, 1e-14);
  EXPECT_EQ(refusal([&] { entropy(space, csr(3, 3, starts, indices, stored)); }),
            "p is not a valid sparse matrix: an index is outside its shape");
}

TEST_P(DistributionViews, LogitsHalvesAndGapsAreReadInPlace) {
  const ExecutionSpace space;
  const auto gappy = [](Index i, Index j) { return j == 5 + i ? not_a_number : std::log(weight(i, j)) - 900; };
  const auto logits = filled(Matrix<double>("logits", 3, 600), gappy);
  const auto plain =
      filled(Matrix<double>("plain", 3, 600), [](Index i, Index j) { return j == 5 + i ? 0 : weight(i, j); });
  const View<double> got("got", 3), wanted("wanted", 3);
  DistributionOptions options;
  options.log = true;
  options.nan = NanPolicy::omit;
  EXPECT_NEAR(entropy(space, logits, options), entropy(space, plain), 1e-11);
  entropy_along(space, logits, 1, got, options);
  entropy_along(space, plain, 1, wanted);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(on_host(got)(i), on_host(wanted)(i), 1e-11);
  options.nan = NanPolicy::propagate;
  entropy_along(space, logits, 1, got, options);
  EXPECT_TRUE(std::isnan(on_host(got)(2)));
  EXPECT_EQ(entropy(space, upload<Float16>(space, "test", {{0x3c00}, {0x3800}, {0x3800}}), {2}), 1.5);
  EXPECT_EQ(entropy(space, upload<BFloat16>(space, "test", {{0x3f80}, {0x3f00}, {0x3f00}}), {2}), 1.5);
}

TEST_P(DistributionViews, BadCallsAreRefusedInTheLibrarysOwnWords) {
  const ExecutionSpace space;
  const View<double> three = weights(3, 0), four = weights(4, 0);
  auto table = filled(Matrix<double>("table", 4, 700), [](Index i, Index) { return i != 2; });
  EXPECT_EQ(refusal([&] { kl(space, three, four); }), "the shapes differ: p is 3 but q is 4");
  EXPECT_EQ(refusal([&] { entropy(space, View<double>()); }), "p is empty");
  EXPECT_EQ(refusal([&] { hellinger(space, three, three, {2}); }), "hellinger takes no base");
  EXPECT_EQ(refusal([&] { normalize(space, four, three); }), "out is 3, but must be 4");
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
      EXPECT_EQ(seen.launches.size(), launches);
      EXPECT_EQ(seen.bytes_copied, bytes);
    };
    constexpr std::size_t sums = sizeof(distributions::Partial);
    expect(2, sums, [&] { kl(space, p, q, options); });
    expect(4, 2 * sums, [&] { kl(space, p, p, options); });  // and a steady pass
    expect(3, sums, [&] { normalize(space, p, out, &workspace); });
    expect(3, 8, [&] { kl_along(space, p, q, 1, values, options); });
    expect(6, 16, [&] { kl_along(space, p, p, 1, values, options); });
  }
}

}  // namespace
}  // namespace metrikos
