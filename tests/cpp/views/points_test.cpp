#include "metrikos/points.hpp"

#include <algorithm>

#include "each_isa.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/points/backend.hpp"
#include "metrikos/points/device/cells.hpp"
#include "metrikos/points/device/quick_bins.hpp"
#include "metrikos/points/validate.hpp"
#include "property.hpp"
#include "views/activity.hpp"
#include "views/caller.hpp"

namespace metrikos {
namespace {

using namespace points;

METRIKOS_ON_EACH_ISA(PointViews);

template <class Data, class Layout = Kokkos::LayoutRight>
using Array = Kokkos::View<Data, Layout, MemorySpace>;

/// Points on a line, 3 apart under L2: (1, 2, 2) times their index.
const auto on_a_line = [](Index i, Index axis) { return axis == 0 ? i : 2 * i; };

TEST_P(PointViews, AnyLayoutAndTypeGivesTheCounts) {
  const ExecutionSpace space;
  const std::vector<double> edges = {1, 4, 7};
  const Counts within = {39, 38}, across = {78, 76};
  const auto rows = filled(Array<double* [3]>("rows", 40), on_a_line);
  const auto columns = filled(Array<float**, Kokkos::LayoutLeft>("columns", 40, 3), on_a_line);
  const auto wide =
      filled(Array<double**>("wide", 41, 6), [](Index i, Index j) { return on_a_line(i, j - 2); });
  const auto strided = Kokkos::subview(wide, Kokkos::make_pair(1, 41), Kokkos::make_pair(2, 5));
  EXPECT_EQ(pair_counts(space, rows, edges), within);
  EXPECT_EQ(pair_counts(space, Array<const double* [3]>(rows), { 1, 4, 7 }), within);
  EXPECT_EQ(pair_counts(space, columns, edges, {}), within);
  EXPECT_EQ(pair_counts(space, Array<const double**, Kokkos::LayoutStride>(strided), edges), within);
  EXPECT_EQ(pair_counts(space, filled(Array<int* [3]>("whole", 40), on_a_line), edges), within);
  EXPECT_EQ(pair_counts(space, rows, columns, {1, 4, 7}), across);
  EXPECT_EQ(pair_counts(space, rows, edges, {{}, Norm::l1}), (Counts{0, 39}));
  EXPECT_EQ(pair_counts(space, rows, edges, {Sides{40, 80, 80}}), (Counts{40, 40}));
  EXPECT_EQ(pair_counts(space, Array<double* [3]>(), edges), (Counts{0, 0}));
  EXPECT_EQ(pair_counts(space, Array<double**>(), rows, edges), (Counts{0, 0}));
  EXPECT_EQ(pair_counts(space, rows, Array<double**>(), edges), (Counts{0, 0}));
}

TEST_P(PointViews, CataloguesGiveWeightsTablesAndErrors) {
  const ExecutionSpace space;
  const auto line = filled(Array<float* [3]>("line", 40), on_a_line);
  const auto table =
      filled(Array<int**>("table", 40, 2), [](Index i, Index j) { return j == 0 ? 1 - i % 2 * 3 : i / 20; });
  const Catalogue weighted(line, Kokkos::subview(table, Kokkos::ALL, 0));  // 1, -2, 1, -2, ...
  PairOptions options;
  options.mu_bins = 2;  // mu is 2/3
  const Tally tally = pair_counts(space, weighted, {1, 4, 7}, options);
  EXPECT_EQ(tally.counts, (Counts{0, 39, 0, 38}));
  EXPECT_EQ(tally.weighted, (std::vector<double>{0, -78, 0, 95}));
  EXPECT_EQ(pair_counts(space, Catalogue(line), weighted, {0, 1}).weighted, std::vector<double>{-20});
  const Catalogue halves = Catalogue(line).in_regions(Kokkos::subview(table, Kokkos::ALL, 1));
  const Correlation same = correlation(space, halves, halves, {1, 4});
  EXPECT_EQ(same.dr.counts, Counts{78});
  EXPECT_NEAR(same.xi.at(0), 2 - 2 * 39.0 / 40, 1e-15);
  EXPECT_EQ(same.covariance, std::vector<double>{0});
  EXPECT_EQ(same.region_estimates.size(), 2U);
  EXPECT_NEAR(cross_correlation(space, halves, halves, halves, halves, {1, 4}).xi.at(0), 0, 1e-15);
  PairOptions again;
  again.rr = &same;
  EXPECT_EQ(cross_correlation(space, halves, halves, halves, {1, 4}, again).rr.counts, Counts{39});
  const auto plane =
      filled(Array<double* [2]>("plane", 16), [](Index i, Index axis) { return axis == 0 ? i / 4 : i % 4; });
  const PairOptions square{Sides{4, 4, 0}, Norm::max};
  EXPECT_NEAR(correlation(space, Catalogue(plane), {0.5, 1.5}, square).xi.at(0), 1.0 / 15, 1e-15);
  EXPECT_NEAR(cross_correlation(space, Catalogue(plane), Catalogue(plane), {0.5, 1.5}, square).xi.at(0), 0,
              1e-15);
  const auto lost =
      filled(Array<double*>("lost", 40), [](Index i, auto...) { return i > 30 ? not_a_number : 1; });
  EXPECT_EQ(refusal([&] {
              pair_counts(space, weighted, Catalogue(line, lost), {0, 1});
            }),
            "weights2 has a NaN weight at index 31");
}

TEST_P(PointViews, ASampleIsSeededAndHasItsSize) {
  const ExecutionSpace space;
  const auto line = filled(Array<double* [3]>("line", 200), on_a_line);
  const auto counts = [&](Index size, std::uint64_t seed) {
    PairOptions options;
    options.sample = {size, seed};
    return pair_counts(space, line, {0, 100, 1000}, options);
  };
  const Counts first = counts(50, 1);
  EXPECT_EQ(first.at(0) + first.at(1), 50 * 49 / 2);
  EXPECT_EQ(counts(50, 1), first);
  EXPECT_NE(counts(50, 2), first);
  EXPECT_EQ(counts(200, 1), pair_counts(space, line, {0, 100, 1000}));
}

TEST_P(PointViews, BadInputIsNamed) {
  const ExecutionSpace space;
  const auto good = filled(Array<float* [3]>("good", 5), on_a_line);
  const std::pair<double, std::string> flaws[] = {
      {not_a_number, "a NaN"}, {-infinity, "an infinite"}, {3e38, "too large a"}};
  for (const auto& flaw : flaws) {
    const auto bad = filled(Array<float* [3]>("bad", 1200), [&](Index i, Index axis) {
      return i == 600 && axis == 1 ? flaw.first : i > 600 ? flaws[i % 3].first : 0;
    });
    PairOptions options{Sides{4, 4, 4}};
    options.precision = flaw.first == 3e38 ? Precision::f32 : Precision::f64;
    EXPECT_EQ(refusal([&] {
                pair_counts(space, good, bad, {0, 1}, options);
              }),
              "points2 has " + flaw.second + " coordinate in the point at index 600");
  }
  EXPECT_EQ(refusal([&] {
              pair_counts(space, Array<float**>("turned", 3, 5), {0, 1});
            }),
            "points is 3 x 5, but must be N x 3 or N x 2");
  EXPECT_EQ(refusal([&] { pair_counts(space, good, {2, 1}); }), "the edges must increase, but 1 follows 2");
}

View<double> random_triples(Index size, double side) {
  std::vector<double> xyz(3 * size);
  for (Index k = 0; k < 3 * size; ++k) xyz[k] = side * Random(1).uniform(k);
  return upload(ExecutionSpace(), "test", xyz);
}

TEST_P(PointViews, ARepeatedCallAllocatesNothingAndCopiesNoPoints) {
  const ExecutionSpace space;
  Workspace workspace;
  const auto repeated = [&](Index size) {
    const View<double> xyz = random_triples(size, 100);
    const auto call = [&] {
      const Arrays arrays{packed_array(xyz.data(), {size, 3})};
      analyse({space, workspace}, {{{1, 2, 3}, {}, Norm::l2, Kernel::cells}}, {arrays});
    };
    call();
    return activity_of(call);
  };
  const Activity small = repeated(70), large = repeated(600);
  EXPECT_EQ(large.allocations, std::vector<std::string>());
  EXPECT_EQ(large.bytes_copied, small.bytes_copied);
  if (GetParam() == "simt") {
    EXPECT_LE(large.launches.size(), small.launches.size() + 12);  // 5 for each of two levels, and some boxes
    EXPECT_LE(small.launches.size(), 30U);
  }
  const auto columns = filled(Array<float* [3], Kokkos::LayoutLeft>("columns", 40), on_a_line);
  const auto call = [&] { pair_counts(space, columns, {1, 4}, {{}, Norm::l2, &workspace}); };
  const std::vector<std::string> first = activity_of(call).launches;
  EXPECT_EQ(std::count(first.begin(), first.end(), "metrikos::pack"), 0);
  EXPECT_EQ(activity_of(call).allocations, std::vector<std::string>());
}

TEST_P(PointViews, ResidentPointsAreWrappedAndBounded) {
  const ExecutionSpace space;
  std::vector<double> xyz(std::size_t{3} * 700, 1);
  xyz[0] = -3, xyz[3 * 650 + 1] = 25.5, xyz.back() = -1e-30;
  const View<double> view = upload(space, "test", xyz);
  Workspace workspace;
  const auto corners = [&](const Plan& plan) {
    const Bounds<double> b =
        validate_resident<double>(space, workspace, "own", plan, {view.data(), 700}, "a").bounds;
    return std::vector<double>{b.low[0], b.low[1], b.low[2], b.high[0], b.high[1], b.high[2]};
  };
  EXPECT_EQ(corners({}), (std::vector<double>{-3, 1, -1e-30, 1, 25.5, 1}));
  EXPECT_EQ(corners({{}, Sides{10, 10, 10}}), (std::vector<double>{1, 1, 0, 7, 5.5, 1}));
}

TEST_P(PointViews, ACounterAddsUpAnyDivisionOfTheCells) {
  const ExecutionSpace space;
  const auto line = [](Index size) {
    Points<float> points = allocate_points<float>(size);
    for (Index k = 0; k < 3 * size; ++k) points[k / 3].x[k % 3] = static_cast<float>(on_a_line(k / 3, k % 3));
    return points;
  };
  Workspace workspace, other;
  const Context context(space, workspace);
  const Backend<float>& backend = context.backend<float>();
  const auto many = backend.make_cells(context, {line(300)}, {true}, "many"),
             few = backend.make_cells(context, {line(40)}, {false}, "few");
  const auto within = backend.make_counter(context, {{1, 4, 7}}),
             across = backend.make_counter({space, other}, {{1, 4, 7}});
  double done = 0;
  for (Index first = 0; first < 3; ++first) {
    within->add({{many.get(), many.get()}}, first, 3, [&](double fraction) { done = fraction; });
    across->add({{few.get(), many.get()}}, first, 3);
  }
  EXPECT_EQ(within->tally().counts, (Counts{299, 298}));
  EXPECT_EQ(across->tally().counts, (Counts{79, 78}));
  EXPECT_EQ(done, 1);
  EXPECT_EQ(many->host().bounds(0, 9).high[0], 299);
}

/// The counts would be right in any order, so only this shows that the order is a good one.
TEST_P(PointViews, CellsAreCompactWhateverTheShapeOfTheSet) {
  constexpr Index size = 1024 + 64;
  const std::function<double(Index, int, double)> shapes[] = {
      [](Index i, int axis, double x) { return i == 500 && axis == 0 ? -1e15 : x; },  // an outlier
      [](Index i, int, double x) { return i % 2 == 0 ? x : x + 1e12; },               // two distant clusters
      [](Index, int axis, double x) { return axis == 0 ? 7 : x - 0.5; },              // a sheet
      [](Index i, int, double x) { return i % 4 == 0 ? 0.5 : x; }};                   // duplicates
  const double most_widths[] = {0.55, 0.6, 0.3, 0.55};
  for (std::size_t shape = 0; shape < std::size(shapes); ++shape) {
    Points<double> points = allocate_points<double>(size);
    for (Index k = 0; k < 3 * size; ++k)
      points[k / 3].x[k % 3] = shapes[shape](k / 3, static_cast<int>(k % 3), Random(shape).uniform(k));
    const ExecutionSpace space;
    Workspace workspace;
    const View<const double> xyz = to_device(space, "test", points[0].x, 3 * size);
    const auto resident =
        validate_resident<double>(space, workspace, "own", {{0, 0.1}}, {xyz.data(), size}, "a");
    const Context context(space, workspace);
    const std::unique_ptr<Cells<double>> cells =
        GetParam() == "simt" ? std::make_unique<points::device::DeviceCells<double>>(
                                   context, resident.xyz, nullptr, resident.key_bits, "own")
                             : context.backend<double>().make_cells(context, {points}, {}, "own");
    std::vector<double> widths;
    for (Index cell = 0; cell < cells->host().cells(); ++cell) {
      const Bounds<double> b = cells->host().bounds(0, cell);
      widths.push_back(std::max({b.high[0] - b.low[0], b.high[1] - b.low[1], b.high[2] - b.low[2]}));
    }
    std::sort(widths.begin(), widths.end());
    EXPECT_LT(widths[widths.size() * 3 / 4], most_widths[shape]) << "shape " << shape;
  }
}

template <class Real>
void check_quick_bins(std::mt19937_64& random) {
  const bool logarithmic = random() % 2 == 0;
  const double first = one_of(random, {logarithmic ? 1e-12 : 0.0, 0.1, 19.9999});
  const int count = one_of(random, {1, 14, 100, 3000}), runs = one_of(random, {64, 4096});
  const BinTable<Real> table({spaced_edges(logarithmic, first, 20, count)});
  const device::QuickTable quick(table, runs);
  ASSERT_LE(quick.bins.runs, runs);
  const auto told = [&](Real x) {
    const unsigned slot = quick.bins.slot_of(x, quick.entries.data());
    if (slot > count + 1U) return false;
    EXPECT_EQ(slot, std::upper_bound(table.limits.begin(), table.limits.end() - 1, x) - table.limits.begin())
        << x;
    return true;
  };
  for (int k = 0; k <= count; ++k) {
    for (const Real towards : {Real{0}, table.limits[k], Real{1000}})
      told(std::nextafter(table.limits[k], towards));
  }
  told(0);
  EXPECT_TRUE(told(static_cast<Real>(infinity)));
  int untold = 0;
  for (int k = 0; k < 1000; ++k) untold += told(static_cast<Real>(400 * uniform(random))) ? 0 : 1;
  EXPECT_LE(untold, count <= 100 && runs == 4096 ? 5 : 1000);
}

TEST(QuickBins, TellTheRightSlotOrNone) {
  for_all_seeds(check_quick_bins<float>);
  for_all_seeds(check_quick_bins<double>);
}

}  // namespace
}  // namespace metrikos
