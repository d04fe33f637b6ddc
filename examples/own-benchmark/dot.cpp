// A benchmark of your own: a dot product, split over the ranks and timed beside the read ceiling.
#include <metrikos/bench.hpp>

namespace example {

using namespace metrikos;

void measure(bench::Harness& harness, Index size) {
  const Range own = world().share(size);
  const View<double> x("x", own.size()), y("y", own.size());
  const RangePolicy elements(0, own.size());
  Kokkos::parallel_for(
      "example::fill", elements, KOKKOS_LAMBDA(Index i) {
        x(i) = static_cast<double>(own.begin + i);
        y(i) = 2;
      });

  const auto n = static_cast<double>(size);
  bench::Group group{"dot", "Dot product", "", Precision::f64, size};
  group.bytes = 16 * n;  // of all ranks together
  group.items = n;
  group.reference = {n * (n - 1)};

  const auto product = KOKKOS_LAMBDA(Index i, double& sum) { sum += x(i) * y(i); };
  group.cases.push_back(bench::scalar_case("reduce", "parallel_reduce", 1e-12, [=](bench::Phases& phases) {
    double sum = 0;
    Kokkos::parallel_reduce("example::dot", elements, product, sum);
    const Timed timed(phases.communication);
    return world().all_merge(sum);
  }));
  bench::add_read_ceiling(group, bench::as_words<double>(x), bench::as_words<double>(y));
  harness.measure(group);
}

void run(bench::Harness& harness) {
  for (const Index size : harness.counts("sizes")) measure(harness, size);
}

// The suite's name, what it measures, its variants, its config keys with their defaults, and its function.
const bench::Registration registration(
    {"dot", "a dot product", {"reduce", "ceiling"}, "sizes = [10_000_000]", run, "", "elements"});

}  // namespace example
