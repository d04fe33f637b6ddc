// Launch latency and atomics, through Kokkos and without it.
#include "machine/overheads.hpp"

#include "machine/tests.hpp"
#include "metrikos/bench.hpp"
#include "variants.hpp"

namespace metrikos::suites {
namespace {

/// `make(twin)` returns a case, without its names.
template <class Make>
void measure_twins(bench::Harness& harness, bench::Group group, const Make& make) {
  for (const Twin twin : {Twin::portable, Twin::native}) group.cases.push_back(named(make(twin), twin));
  harness.measure(group);
}

bench::Case counting_case(const View<Counter>& counters, const std::function<void()>& call) {
  return bench::kernel_case("", "", 0, counters, call, [=] { Kokkos::deep_copy(counters, 0); });
}

}  // namespace

void measure_launches(bench::Harness& harness) {
  static constexpr int launches = 100, count = 256;
  const Tuning tuning = default_tuning();
  const View<Counter> counters("counters", count);
  bench::Group loop{"launch", "Launch of a loop, and a fence", "", Precision::f64, count};
  loop.repeats = launches;
  loop.reference = bench::Values(count, launches);
  measure_twins(harness, loop, [&](Twin twin) {
    return counting_case(counters, [=] {
      for (int k = 0; k < launches; ++k)
        (twin == Twin::portable ? portable::launch_loop : native::launch_loop)(counters.data(), count, tuning);
    });
  });
  bench::Group reduction{"launch-reduce", "Launch of a reduction", "", Precision::f64, count};
  reduction.repeats = launches;
  reduction.reference = {launches * count * (count - 1.0) / 2};
  measure_twins(harness, reduction, [&](Twin twin) {
    return bench::scalar_case("", "", 0, [=](bench::Phases&) {
      double sum = 0;
      for (int k = 0; k < launches; ++k)
        sum += (twin == Twin::portable ? portable::launch_reduction : native::launch_reduction)(count, tuning);
      return sum;
    });
  });
}

void measure_atomics(bench::Harness& harness) {
  static constexpr Index additions = Index{1} << (on_gpu ? 24 : 18);
  for (const Index count : {Index{1}, additions}) {
    const View<Counter> counters("counters", count);
    bench::Group group{"atomics", "Atomic additions", count == 1 ? "to one address" : "each to its own",
                       Precision::f64, additions};
    group.items = additions;
    group.reference = bench::Values(count, additions / static_cast<double>(count));
    measure_twins(harness, group, [&](Twin twin) {
      return counting_case(counters, [=, tuning = default_tuning()] {
        (twin == Twin::portable ? portable::add_atomically : native::add_atomically)(counters.data(), count - 1,
                                                                                     additions, tuning);
      });
    });
  }
}

}  // namespace metrikos::suites
