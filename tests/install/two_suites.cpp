// Suites as a first attempt might have them: one has no sizes, and the other makes a mistake on request.
#include <metrikos/bench.hpp>

namespace {

using namespace metrikos;

bench::Group filling(const std::string& variant, double value) {
  const View<float> result("result", 3);
  bench::Group group{"fill", "Fill", "", Precision::f32, 3};
  group.reference = {1, 1, 1};
  group.cases.push_back(
      bench::kernel_case(variant, variant, 0, result, [=] { Kokkos::deep_copy(result, value); }));
  return group;
}

void run_plain(bench::Harness& harness) { harness.measure(filling("copy", 1)); }

void run_careless(bench::Harness& harness) {
  bench::Group group = filling(harness.text("variant"), harness.number(harness.text("key")));
  if (harness.flag("strided")) {
    const Kokkos::View<float* [2], Kokkos::LayoutRight, ExecutionSpace> pairs("pairs", 3);
    group.cases.push_back(bench::kernel_case("copy", "", 0, Kokkos::subview(pairs, Kokkos::ALL, 0), [] {}));
  }
  const View<float> input("input", 100001);
  Kokkos::deep_copy(input, 3);
  const auto skipped = static_cast<Index>(harness.number("skipped"));
  bench::add_read_ceiling(group, bench::as_words<float>(slice(input, {1, 100001})),
                          bench::as_words<float>(slice(input, {skipped, 100001})));
  harness.measure(group);
}

const bench::Registration plain({"no-sizes", "", {"copy"}, "", run_plain});
const bench::Registration careless({"careless",
                                    "",
                                    {"copy", "ceiling"},
                                    "value = 1\nkey = 'value'\nvariant = 'copy'\nstrided = false\nskipped = 1",
                                    run_careless});

}  // namespace
