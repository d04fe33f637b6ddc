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
  harness.measure(filling(harness.text("variant"), harness.number(harness.text("key"))));
}

const bench::Registration plain({"no-sizes", "", {"copy"}, "", run_plain});
const bench::Registration careless(
    {"careless", "", {"copy"}, "value = 1\nkey = 'value'\nvariant = 'copy'", run_careless});

}  // namespace
