// Weights, bins of mu and pi, pairs beside an edge, and the jackknife, against every pair.
#include <algorithm>
#include <numeric>

#include "each_isa.hpp"
#include "metrikos/arrays/calls.hpp"
#include "points/reference.hpp"
#include "property.hpp"

namespace metrikos::points {
namespace {

using suites::Triple;

METRIKOS_ON_EACH_ISA(GridCounts);

struct Set {
  std::vector<Triple> xyz;
  std::vector<double> weights;
  std::vector<int> regions;

  Arrays arrays(bool weighted, bool labelled = false) const {
    const auto size = static_cast<Index>(xyz.size());
    Arrays all{packed_array(xyz[0].data(), {size, 3})};
    if (weighted) all.weights = packed_array(weights.data(), {size});
    if (labelled) all.regions = packed_array(regions.data(), {size});
    return all;
  }
};

/// In a box of 16 x 20 x 24. On a lattice many pairs lie on an edge, and in tenths many are within rounding of
/// one.
Set random_set(std::mt19937_64& random, double shift) {
  const double steps = one_of(random, {1, 4, 10, 1 << 30}), cluster = one_of(random, {1.0, 1.0, 0.1, 0.0});
  Set set;
  for (int i = one_of(random, {1, 2, 33, 200, on_model ? 100 : 530}); i > 0; --i) {
    Triple& x = set.xyz.emplace_back(Triple{16, 20, 24});
    for (double& own : x)
      own = std::floor(own * uniform(random) * (i % 4 == 0 ? 1 : cluster) * steps) / steps + shift;
    set.weights.push_back((uniform(random) - 0.3) * one_of(random, {1.0, 1.0, 1e6, 0.0}));
    set.regions.push_back(x[0] - shift < 1 ? -7 : x[1] - shift < 10 ? 3 : 1000);
  }
  return set;
}

/// Even, logarithmic, rounded, or few or many uneven ones: each is found in its own way.
std::vector<double> random_edges(std::mt19937_64& random, int most) {
  const double last = one_of(random, {2.0, 8.0});
  const int bins = std::min(one_of(random, {1, 2, 8, 14, 40, 9000}), most),
            kind = static_cast<int>(random() % 5);
  std::vector<double> edges = spaced_edges(kind > 1, kind > 1 ? 0.05 : kind * 0.5, last, bins);
  for (double& edge : edges)
    edge = kind == 3 ? std::round(edge * 1e6) / 1e6 : kind == 4 ? last * uniform(random) : edge;
  if (kind > 1 && random() % 3 == 0) edges.push_back(0);
  std::sort(edges.begin(), edges.end());
  return edges;
}

Plan random_plan(std::mt19937_64& random, int most_rows) {
  Plan plan{random_edges(random, most_rows)};
  const auto kind = random() % 3;
  plan.weighted = kind == 0 || random() % 2 == 0;
  if (kind == 0) plan.norm = one_of(random, {Norm::l2, Norm::l2, Norm::l1, Norm::max});
  if (kind == 1) plan.mu_bins = one_of(random, {1, 5, 20, 100});
  if (kind == 2) plan.pi_edges = random_edges(random, 40);
  if (random() % 2 == 0) {
    plan.box = one_of<Sides>(random, {{16, 20, 24}, {16, infinity, 24}, {infinity, 20, infinity}});
  } else if (random() % 3 != 0) {
    plan.los = LineOfSight::midpoint;
  }
  return plan;
}

struct EveryPair {
  Counts counts;
  std::vector<long double> sums, magnitudes;
  long double all = 0;  ///< the weight of all pairs, in a bin or not

  EveryPair(const Plan& plan, const Set& a, const Set& b, std::optional<int> left_out = {})
      : counts(plan.bins()), sums(plan.bins()), magnitudes(plan.bins()) {
    const suites::ReferenceBins bins(plan);
    for (std::size_t i = 0; i < a.xyz.size(); ++i) {
      for (std::size_t j = &a == &b ? i + 1 : 0; j < b.xyz.size(); ++j) {
        if (a.regions[i] == left_out || b.regions[j] == left_out) continue;
        Triple gap{};
        for (int axis = 0; axis < 3; ++axis) {
          gap[axis] = std::fabs(a.xyz[i][axis] - b.xyz[j][axis]);
          if (plan.box) gap[axis] = std::min(gap[axis], plan.box->at(axis) - gap[axis]);
        }
        const double weight = plan.weighted ? a.weights[i] * b.weights[j] : 1;
        all += weight;
        const Index bin = bins.bin_of(a.xyz[i], b.xyz[j], gap);
        if (bin < 0) continue;
        ++counts[bin];
        sums[bin] += weight;
        magnitudes[bin] += std::fabs(weight);
      }
    }
  }

  void expect(const Plan& plan, const Tally& got) const {
    ASSERT_TRUE(got.counts == counts);
    ASSERT_EQ(got.weighted.size(), plan.weighted ? counts.size() : 0);
    for (std::size_t k = 0; k < got.weighted.size(); ++k)
      ASSERT_NEAR(got.weighted[k], static_cast<double>(sums[k]), static_cast<double>(1e-12 * magnitudes[k]))
          << k;
  }
};

TEST_P(GridCounts, CountEveryPair) {
  for_all_seeds([](std::mt19937_64& random) {
    for (int turn = 0; turn < (on_model ? 1 : 3); ++turn) {
      const Plan plan = random_plan(random, on_model && random() % 4 != 0 ? 200 : 9000);
      const double shift = plan.box ? 0 : one_of(random, {0.0, -8.0, 300.0});
      const Set a = random_set(random, shift), b = random_set(random, shift);
      std::vector<Arrays> sets = {a.arrays(plan.weighted)};
      if (random() % 2 == 0) sets.push_back(b.arrays(plan.weighted));
      EveryPair(plan, a, sets.size() == 1 ? a : b).expect(plan, arrays::analyse({plan}, sets).dd);
    }
  });
}

/// A point whose pair with `from` is within `error` of an edge: of its row, or with `of_column` of its column.
Triple beside_an_edge(std::mt19937_64& random, const Plan& plan, Triple from, bool of_column, double error) {
  const auto any_of = [&](const std::vector<double>& edges) { return edges[random() % edges.size()]; };
  const double turn = 2 * M_PI * uniform(random), off = 1 + error * (2 * uniform(random) - 1);
  const double deepest = plan.pi_edges.empty() ? 1 : plan.pi_edges.back();
  double length = of_column ? plan.edges.back() * uniform(random) : any_of(plan.edges) * off;
  double along = of_column ? any_of(plan.column_edges()) * off : deepest * uniform(random);
  if (plan.pi_edges.empty()) {
    const double mu = std::min(along, 1.0);
    along = length * mu;
    length *= std::sqrt(1 - mu * mu);
  }
  const Triple gap = {length * std::cos(turn), length * std::sin(turn), along};
  const auto in_norm = [&](Norm norm) {
    return suites::separation(norm, std::fabs(gap[0]), std::fabs(gap[1]), gap[2]);
  };
  const bool is_round = plan.norm == Norm::l2 || along == 0;
  for (int axis = 0; axis < 3; ++axis) {
    from[axis] += gap[axis] * (is_round ? 1 : std::sqrt(in_norm(Norm::l2)) / in_norm(plan.norm));
    if (plan.box) from[axis] -= plan.box->at(axis) * std::floor(from[axis] / plan.box->at(axis));
  }
  return from;
}

/// A few pairs are nearer to an edge than f32 can tell. They are few so that the first pass is not given up.
TEST_P(GridCounts, APairBesideAnEdgeIsOnItsOwnSide) {
  for_all_seeds([](std::mt19937_64& random) {
    for (int turn = 0; turn < (on_model ? 1 : 4); ++turn) {
      Plan plan = random_plan(random, 100);
      plan.weighted = false;
      plan.los.reset();
      plan.kernel = plan.has_columns() || random() % 4 != 0 ? Kernel::cells : Kernel::all_pairs;
      const double unit = one_of(random, {1.0, 1.0, 1.0, 3e-9, 1e-30, 1e25});
      for (double& edge : plan.edges) edge *= unit;
      for (double& edge : plan.pi_edges) edge *= unit;
      const double side = unit * one_of(random, {16.0, 17.3, 30.0, 1e5}),
                   width = unit * one_of(random, {0.5, 12.0});
      if (plan.box) plan.box = Sides{side, side, side};
      const double corner = plan.box ? side - width : unit * one_of(random, {0.0, -1e7});
      Set set;
      for (int i = 0; i < (on_model ? 40 : 200); ++i) {
        Triple x{};
        for (double& own : x) own = corner + width * uniform(random);
        set.xyz.push_back(x);
        if (i % 3 != 0) continue;
        const bool of_column = plan.has_columns() && random() % 2 == 0;
        set.xyz.push_back(
            beside_an_edge(random, plan, x, of_column, one_of(random, {1e-15, 1e-8, 3e-7, 1e-5})));
      }
      set.regions.resize(set.xyz.size());
      EveryPair(plan, set, set).expect(plan, arrays::analyse({plan}, {set.arrays(false)}).dd);
    }
  });
}

/// Whole cells and whole boxes of cells are one point, and others hold two or three.
TEST_P(GridCounts, RepeatedPointsCountEachTime) {
  for_all_seeds([](std::mt19937_64& random) {
    Plan plan = random_plan(random, 40);
    if (!plan.has_columns() || random() % 2 == 0) return;
    const Set sites = random_set(random, 0);
    Set a, b;
    for (Set* set : {&a, &b}) {
      for (int i = 0; i < (on_model ? 150 : 700); ++i) {
        set->xyz.push_back(sites.xyz[(i % 8 != 0 ? 0 : random() % 5) % sites.xyz.size()]);
        set->weights.push_back(uniform(random) - 0.3);
      }
      set->regions.resize(set->xyz.size());
    }
    std::vector<Arrays> sets = {a.arrays(plan.weighted)};
    if (random() % 2 == 0) sets.push_back(b.arrays(plan.weighted));
    EveryPair(plan, a, sets.size() == 1 ? a : b).expect(plan, arrays::analyse({plan}, sets).dd);
  });
}

/// Adding the same weight again and again rounds the same way each time.
TEST_P(GridCounts, ALongSumOfEqualWeightsKeepsItsDigits) {
  const std::size_t size = on_model ? 300 : 1200;
  Set set{std::vector<Triple>(size), std::vector<double>(size, 0.3), {}};
  for (std::size_t i = 0; i < size; ++i) set.xyz[i] = {0, 0, static_cast<double>(i)};
  Plan plan{{0, 1}};
  plan.pi_edges = {0, 5000};
  const Tally tally = arrays::analyse({plan}, {set.arrays(true)}).dd;
  EXPECT_EQ(tally.counts, Counts{static_cast<Index>(size * (size - 1) / 2)});
  EXPECT_NEAR(tally.weighted.at(0) / pairs_among(static_cast<Index>(size)), 0.3 * 0.3, 0.09e-12);
}

/// A team's scratch holds only the outer rows of so many bins, and all pairs here fall in an inner one.
TEST_P(GridCounts, SoDoesOneInTheFirstOfManyBins) {
  const std::size_t size = on_model ? 300 : 1200;
  Set set{std::vector<Triple>(size), std::vector<double>(size, 0.3), {}};
  for (std::size_t i = 0; i < size; ++i) set.xyz[i] = {0, 0, static_cast<double>(i)};
  Plan plan{std::vector<double>(2001)};
  std::iota(plan.edges.begin(), plan.edges.end(), 0);
  plan.pi_edges = {0, 5000};
  const Tally tally = arrays::analyse({plan}, {set.arrays(true)}).dd;
  EXPECT_EQ(tally.counts.at(0), static_cast<Index>(size * (size - 1) / 2));
  EXPECT_NEAR(tally.weighted.at(0) / pairs_among(static_cast<Index>(size)), 0.3 * 0.3, 0.09e-12);
}

TEST_P(GridCounts, AJackknifeLeavesOutEachRegion) {
  int turn = 0;
  for_all_seeds([&](std::mt19937_64& random) {
    if (turn++ % 4 != 0) return;  // each takes dozens of launches
    Plan plan{{0, 3, 8}, random() % 2 == 0 ? std::optional(Sides{16, 20, 24}) : std::nullopt};
    plan.weighted = random() % 2 == 0;
    Set data = random_set(random, 0), randoms = random_set(random, 0);
    for (Set* set : {&data, &randoms}) {
      for (int i = 0; i < 9; ++i) {  // so that no sample is empty
        set->xyz.push_back({uniform(random), 0, i % 3 * 2.0});
        set->regions.push_back(std::array{-7, 3, 1000}.at(i / 3));
      }
      set->weights.resize(set->xyz.size());
      for (double& weight : set->weights) weight = 0.5 + uniform(random);
    }
    const Correlation got = arrays::analyse(
        {plan, Goal::randoms}, {data.arrays(plan.weighted, true), randoms.arrays(plan.weighted, true)});
    EveryPair(plan, data, randoms).expect(plan, got.dr);
    std::array<std::array<double, 2>, 3> xi{};
    for (int k = 0; k < 3; ++k) {
      const int region = std::array{-7, 3, 1000}.at(k);
      const EveryPair dd(plan, data, data, region), dr(plan, data, randoms, region),
          rr(plan, randoms, randoms, region);
      for (const int bin : {0, 1})
        xi[k][bin] = static_cast<double>(
            (dd.sums[bin] / dd.all - 2 * dr.sums[bin] / dr.all) * rr.all / rr.sums[bin] + 1);
    }
    const auto deviation = [&](int k, int bin) {
      return xi[k][bin] - (xi[0][bin] + xi[1][bin] + xi[2][bin]) / 3;
    };
    ASSERT_EQ(got.covariance.size(), 4U);
    for (int cell = 0; cell < 4; ++cell) {
      double wanted = 0;
      for (int k = 0; k < 3; ++k) wanted += deviation(k, cell / 2) * deviation(k, cell % 2) * 2 / 3;
      EXPECT_NEAR(got.covariance[cell], wanted, 1e-8 * (1 + got.covariance[0] + got.covariance[3]));
    }
  });
}

}  // namespace
}  // namespace metrikos::points
