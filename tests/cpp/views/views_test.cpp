// The interface that a Kokkos application sees.
#include <algorithm>

#include "each_isa.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributions.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/points.hpp"
#include "metrikos/strings/scorer.hpp"
#include "views/activity.hpp"

namespace metrikos {

METRIKOS_ON_EACH_ISA(Views);

View<const double> random_view(Index size, int stream) {
  std::vector<double> values(size);
  for (Index i = 0; i < size; ++i) values[i] = Random(1, stream).uniform(i);
  return upload(ExecutionSpace(), "test", values);
}

strings::StringSet repeated_word(int count) {
  strings::StringSet set;
  for (int k = 0; k < count; ++k) set.add(k == 0 ? std::u32string(200, U'w') : U"word");
  return set;
}

TEST_P(Views, PartialsMergeToTheSameBitsHoweverTheyAreCut) {
  using namespace distributions;
  Workspace workspace;
  const distributions::Backend backend(ExecutionSpace(), workspace);
  const Index size = 9 * block_size + 77;
  const View<const double> p = random_view(size, 0), q = random_view(size, 1);
  const Segment whole{source_of(p.data()), source_of(q.data()), size};
  const distributions::Plan plan = make_plan({Metric::kl});
  for (const Index step : {block_size, 4 * block_size}) {
    const double cut = evaluate(plan, Precision::f64, {{size}}, [&](const Pass& pass) {
      Partial sums;
      for (Index first = (size - 1) / step * step; first >= 0; first -= step) {
        sums += backend.partial(pass, whole.part(first, step));
      }
      return sums;
    });
    EXPECT_EQ(cut, kl(backend.space, p, q));
  }
}

/// For uniform weights p, and q = change(p, another uniform number).
template <class Real, class Change>
int passes_of(distributions::Metric metric, const Change& change) {
  using namespace distributions;
  constexpr Index size = 50000;
  std::vector<Real> x(size), y(size);
  for (Index i = 0; i < size; ++i) {
    x[i] = static_cast<Real>(Random(1, 0).uniform(i));
    y[i] = static_cast<Real>(change(x[i], Random(1, 1).uniform(i)));
  }
  const View<const Real> p = upload(ExecutionSpace(), "test", x), q = upload(ExecutionSpace(), "test", y);
  Workspace workspace;
  int passes = 0;
  evaluate(make_plan({metric}), precision_of<Real>, {{size}}, [&](const Pass& pass) {
    ++passes;
    return distributions::Backend(ExecutionSpace(), workspace)
        .partial(pass, {source_of(p.data()), source_of(q.data()), size});
  });
  return passes;
}

TEST_P(Views, OrdinaryDataTakesOnePass) {
  using distributions::Metric;
  for (const Metric metric : {Metric::entropy, Metric::cross_entropy, Metric::kl, Metric::hellinger})
    EXPECT_EQ(passes_of<double>(metric, [](double, double u) { return u; }), 1);
  for (const Metric metric : {Metric::cross_entropy, Metric::kl}) {
    const auto unsupported = [](double, double u) { return u < 1e-3 ? 0 : u; };
    EXPECT_EQ(passes_of<double>(metric, unsupported), 1);
    EXPECT_EQ(passes_of<float>(metric, unsupported), 1);
  }
}

TEST_P(Views, KlOfSimilarDataTakesOnePass) {
  const auto expect_one = [](auto real, double noise, double scale) {
    const auto similar = [=](double p, double u) { return p * scale * (1 + noise * (2 * u - 1)); };
    EXPECT_EQ(passes_of<decltype(real)>(distributions::Metric::kl, similar), 1) << noise << " " << scale;
  };
  for (const double noise : {0.5, 1e-2, 2e-3}) expect_one(0.0, noise, 1);
  expect_one(0.0F, 0.5, 1);
  if (uses_device_kernels()) return;  // only a CPU's blocks choose a scale, or sum gaps in f32
  for (const double noise : {0.5, 0.1, 1e-2}) {
    for (const double scale : {1.0, 3e6}) {
      expect_one(0.0, noise, scale);
      expect_one(0.0F, noise, scale);
    }
  }
  expect_one(0.0, 0, 1);
  expect_one(0.0F, 0, 1);
}

TEST_P(Views, AListPastItsCapacityIsNotHeld) {
  strings::Scorer scorer(ExecutionSpace(), strings::Metric::jaro, repeated_word(201));
  EXPECT_FALSE(scorer.matches({0, 201}, {{}, 0.9}, 5000).has_value());
  EXPECT_EQ(scorer.matches({0, 201}, {{}, 0.9}, 19900).value().size(), 19900U);
}

TEST_P(Views, EveryLaunchAndAllocationHasALabel) {
  const Activity seen = activity_of([] {
    const ExecutionSpace space;
    const View<const double> p = random_view(30000, 0);
    using Table = Kokkos::View<const double**, Kokkos::LayoutRight, MemorySpace>;
    entropy(space, p);
    entropy_along(space, Table(p.data(), 3000, 10), 1, allocate<double>("test", 3000));
    strings::Scorer(space, strings::Metric::jaro, repeated_word(100))
        .matrix({0, 100}, allocate<float>("test", 10000));
    pair_counts(space, Table(p.data(), 10000, 3), {0, 0.01});
  });
  std::vector<std::string> labels = seen.launches;
  labels.insert(labels.end(), seen.allocations.begin(), seen.allocations.end());
  for (const char* family : {"metrikos::distributions::", "metrikos::strings::", "metrikos::points::"}) {
    EXPECT_TRUE(std::any_of(labels.begin(), labels.end(), [&](const auto& label) {
      return label.rfind(family, 0) == 0;
    })) << family;
  }
  for (const std::string& label : labels) {
    if (label == "[unlabeled]") continue;  // Kokkos 3 grows its own team scratch under this name
    EXPECT_TRUE(label.rfind("metrikos::", 0) == 0 || label.rfind("Kokkos::", 0) == 0) << label;
  }
}

}  // namespace metrikos
