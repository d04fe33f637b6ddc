// Suites as a first attempt might have them: one has no sizes, and the others make a mistake on request.
#include <metrikos/bench.hpp>
#include <utility>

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

/// Every variant writes one View, and the first is right.
template <class T>
void measure_shared(bench::Harness& harness, Precision precision) {
  constexpr Index size = 1003;
  const View<T> x("x", size), y("y", size);
  Kokkos::deep_copy(x, 3);
  bench::Group group{"twice", "Twice", "", precision, size};
  group.reference = bench::Values(size, 6);
  const auto up_to = [=](Index end) {
    return [=] {
      Kokkos::parallel_for(
          "twice", RangePolicy(0, end), KOKKOS_LAMBDA(Index i) { y(i) = 2 * x(i); });
    };
  };
  const auto in_place = [=] {
    Kokkos::parallel_for(
        "add", RangePolicy(0, size), KOKKOS_LAMBDA(Index i) { y(i) += x(i); });
  };
  const auto once = [=, done = std::make_shared<bool>(false)] {
    up_to(std::exchange(*done, true) ? 0 : size)();
  };
  bench::Case general = bench::kernel_case("general", "", 0, y, up_to(size / 2));
  general.poison = {};
  group.cases = {bench::kernel_case("whole", "whole", 0, y, up_to(size)),
                 bench::kernel_case("half", "half", 0, y, up_to(size / 2)),
                 bench::kernel_case("other-rank", "other rank", 0, y, up_to(size - world().rank())),
                 bench::kernel_case("once", "once", 0, y, once),
                 bench::kernel_case("no-reset", "no reset", 0, y, in_place),
                 bench::kernel_case("in-place", "in place", 0, y, in_place, [=] { Kokkos::deep_copy(y, x); }),
                 general};
  const bench::Words read = bench::as_words<T>(x), written = bench::as_words<T>(y);
  for (const std::string& ceiling : harness.texts("ceilings")) {
    if (ceiling == "read") bench::add_read_ceiling(group, read, written);
    if (ceiling == "write") bench::add_write_ceiling(group, written, read);
    if (ceiling == "update") bench::add_write_ceiling(group, written, read, written);
  }
  if (harness.flag("twice")) group.cases.push_back(group.cases[0]);
  harness.measure(group);
}

void run_shared(bench::Harness& harness) {
  measure_shared<double>(harness, Precision::f64);
  measure_shared<int>(harness, Precision::f32);
}

const bench::Registration shared({"shared",
                                  "",
                                  {"whole", "half", "other-rank", "once", "no-reset", "in-place", "general",
                                   "ceiling"},
                                  "variants = ['whole']\nceilings = ['read']\ntwice = false",
                                  run_shared});
const bench::Registration plain({"no-sizes", "", {"copy"}, "", run_plain});
const bench::Registration careless({"careless",
                                    "",
                                    {"copy", "ceiling"},
                                    "value = 1\nkey = 'value'\nvariant = 'copy'\nstrided = false\nskipped = 1",
                                    run_careless});

}  // namespace
