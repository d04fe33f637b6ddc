// What bounds every kernel: the peak arithmetic rate, and the cost of a message.
#include <numeric>

#include "machine/peak.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::suites {
namespace detail {

using namespace bench;

/// Not a reduction, whose grid Kokkos 3 caps below what fills a GPU.
template <class Real>
struct MultiplyAdds {
  Real factor;
  int steps;
  View<double> done;
  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
#ifdef METRIKOS_GPU
    done(thread) = scalar::multiply_add_steps(factor, steps);
#else
    done(thread) = multiply_adds(factor, steps);
#endif
  }
};

template <class Real>
void measure_peak(Harness& harness) {
  const ExecutionSpace space;
  const View<double> done = allocate<double>("done", space.concurrency());
  const auto launch = [=](int steps) {
    Kokkos::parallel_for("metrikos::suites::peak", RangePolicy(space, 0, size_of(done)),
                         MultiplyAdds<Real>{1, steps, done});
    space.fence();
  };
  const auto count = [=] {
    const Values each = download(space, done);
    return Values{world().all_merge(std::accumulate(each.begin(), each.end(), 0.0))};
  };
  launch(1);
  const int steps = on_gpu ? 1 << 12 : 1 << 20;
  Group group{"multiply-add", "Multiply-adds", "", precision_of<Real>, steps};
  group.items = count()[0] * steps;
  group.operations = 2 * group.items;
  group.reference = {group.items};
  group.cases.push_back({"tuned", "Peak rate", [=](Phases&) { launch(steps); }, count});
  harness.measure(group);
}

/// The first and the last rank, which are the farthest apart, swap messages.
void measure_messages(Harness& harness, Index bytes) {
  constexpr int swaps = 21;
  if (bytes > 1 << 30) throw InputError("machine.message_bytes takes at most 2^30");
  const int last = world().size() - 1, partner = world().rank() == 0 ? last : world().rank() == last ? 0 : -1;
  Group group{"message", "Messages", "bytes", Precision::f64, bytes};
  group.items = swaps;
  group.bytes = group.items * static_cast<double>(bytes);
  group.reference = {static_cast<double>(last % 100 + 1)};
  std::vector<char> held(bytes), received(bytes);
  const auto exchange = [&](Phases&) {
    held.back() = static_cast<char>(world().rank() % 100 + 1);
    for (int k = 0; k < swaps && partner >= 0; ++k) {
      world().exchange(held.data(), received.data(), static_cast<int>(bytes), partner);
      held.swap(received);
    }
    return held.back();
  };
  group.cases.push_back(last > 0 ? scalar_case("tuned", "MPI_Sendrecv", 0, exchange)
                                 : absent_case("tuned", "MPI_Sendrecv", "it needs two ranks"));
  harness.measure(group);
}

void run_limits(Harness& harness) {
  for (const Precision precision : harness.precisions()) {
    with_real(precision, [&](auto real) { measure_peak<decltype(real)>(harness); });
  }
  for (const Index bytes : harness.counts("message_bytes")) measure_messages(harness, bytes);
}

const Registration machine_suite({"machine",
                                  "the peak arithmetic rate, and MPI's latency and bandwidth",
                                  {"tuned"},
                                  "precisions = [\"f32\", \"f64\"]\nmessage_bytes = [8, 4_194_304]\n",
                                  run_limits,
                                  "",
                                  "items"});

}  // namespace detail
}  // namespace metrikos::suites
