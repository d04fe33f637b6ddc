// What bounds a kernel on one node: the peak arithmetic rate, and STREAM's memory bandwidth.
#include <numeric>

#include "machine/peak.hpp"
#include "machine/tests.hpp"
#include "metrikos/bench/hardware.hpp"
#include "metrikos/bench/poison.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/distributed/placement.hpp"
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
  group.cases.back().poison = [=] { poison(done); };
  harness.measure(group);
}

/// a = b, or a = b + 3 c. The values are small whole numbers, so the result is exact.
struct Stream {
  struct Fill {};
  struct Copy {};
  struct Triad {};
  struct Count {};
  View<double> a, b, c;
  double factor;  ///< of c in the result that Count expects

  KOKKOS_INLINE_FUNCTION static double b_at(Index i) { return static_cast<double>(i % 1021 + 1); }
  KOKKOS_INLINE_FUNCTION static double c_at(Index i) { return static_cast<double>(i % 509 + 1); }

  KOKKOS_INLINE_FUNCTION void operator()(Fill, Index i) const {
    a(i) = 0;
    b(i) = b_at(i);
    c(i) = c_at(i);
  }
  KOKKOS_INLINE_FUNCTION void operator()(Copy, Index i) const { a(i) = b(i); }
  KOKKOS_INLINE_FUNCTION void operator()(Triad, Index i) const { a(i) = b(i) + 3 * c(i); }
  /// Counts the wrong elements.
  KOKKOS_INLINE_FUNCTION void operator()(Count, Index i, Index& wrong) const {
    wrong += a(i) == b_at(i) + factor * c_at(i) ? 0 : 1;
  }

  template <class Tag>
  Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>, Tag> all() const {
    return {0, size_of(a)};
  }
};

}  // namespace detail

void measure_peak(bench::Harness& harness) {
  for (const Precision precision : harness.precisions()) {
    with_real(precision, [&](auto real) { detail::measure_peak<decltype(real)>(harness); });
  }
}

void measure_stream(bench::Harness& harness, bool triad) {
  using detail::Stream;
  const double wanted = harness.number("stream_size");
  const auto size = static_cast<Index>(wanted > 0 ? wanted : bench::bytes_past_the_caches() / sizeof(double));
  Stream stream{{}, {}, {}, triad ? 3.0 : 0.0};
  world().together([&] {
    if (!on_gpu) {
      require_memory_on_node(24.0 * static_cast<double>(size), distributed::placement().local_size,
                             "machine.stream_size");
    }
    for (View<double>* array : {&stream.a, &stream.b, &stream.c}) *array = allocate<double>("stream", size);
  });
  Kokkos::parallel_for("metrikos::suites::stream_fill", stream.all<Stream::Fill>(), stream);
  bench::Group group{triad ? "triad" : "copy", triad ? "STREAM triad" : "STREAM copy", "", Precision::f64,
                     size * world().size()};
  group.bytes = static_cast<double>(group.n) * (triad ? 24 : 16);
  group.operations = static_cast<double>(group.n) * (triad ? 2 : 0);
  group.reference = {0};
  group.smallest = 1;
  const auto run = [&](bench::Phases&) {
    if (triad) {
      Kokkos::parallel_for("metrikos::suites::triad", stream.all<Stream::Triad>(), stream);
    } else {
      Kokkos::parallel_for("metrikos::suites::copy", stream.all<Stream::Copy>(), stream);
    }
    Kokkos::fence();
  };
  const auto count_wrong = [&] {
    Index wrong = 0;
    Kokkos::parallel_reduce("metrikos::suites::stream_check", stream.all<Stream::Count>(), stream, wrong);
    return bench::Values{static_cast<double>(world().all_merge(wrong))};
  };
  group.cases.push_back({"tuned", "Kokkos", run, count_wrong});
  group.cases.back().poison = [&] { bench::poison(stream.a); };
  harness.measure(group);
}

}  // namespace metrikos::suites
