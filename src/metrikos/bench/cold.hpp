// Copies of an input that are read in turn, so that a call finds none of its bytes in a cache.
#pragma once

#include <algorithm>
#include <cmath>

#include "metrikos/bench/hardware.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::bench {

/// For host memory. On a GPU, add_read_ceiling() empties the cache before each call instead.
template <class Real>
class ColdCopies {
 public:
  using Input = View<const Real>;

  /// Collective. `b` is empty or as long as `a`. Both must outlive this. An input that is itself far larger
  /// than the caches is not copied. Throws InputError if the copies would not fit in memory.
  ColdCopies(const Input& a, const Input& b) : a_(a.data(), a.extent(0)), b_(b.data(), b.extent(0)) {
    // Whole cache lines, since a line that two copies shared would be warm for the second.
    stride_ = ceil_div(greater<Index>(size_of(a), 1), 16) * 16;
    step_ = (size_of(b) > 0 ? 2 : 1) * stride_;
    const auto bytes = static_cast<double>(step_ * sizeof(Real));
    count_ = static_cast<Index>(std::ceil(bytes_past_the_caches() / bytes));
    world().together([&] {
      require_memory_on_node(bytes * static_cast<double>(count_), distributed::placement().local_size,
                             "a cold case");
    });
  }

  /// The copy that was read longest ago. The first call makes them, so a case that is not run takes no memory.
  std::pair<Input, Input> next() {
    if (size_of(pool_) == 0 && count_ > 1) make();
    turn_ = (turn_ + 1) % count_;
    if (turn_ == 0) return {a_, b_};
    return {Input(place(turn_), a_.extent(0)), Input(place(turn_) + step_ - stride_, b_.extent(0))};
  }

 private:
  Real* place(Index copy) const { return pool_.data() + (copy - 1) * step_; }

  void make() {
    pool_ = allocate<Real>("cold", (count_ - 1) * step_);
    for (Index copy = 1; copy < count_; ++copy) {
      fill(place(copy), a_);
      fill(place(copy) + step_ - stride_, b_);
    }
  }

  /// On all threads unless it is small, so that each page lies near the thread that reads it.
  static void fill(Real* to, const Input& from) {
    const Index size = size_of(from), parts = size < 1 << 14 ? 1 : ExecutionSpace().concurrency();
    const auto copy = [=](Index part) {
      std::copy(from.data() + part * size / parts, from.data() + (part + 1) * size / parts,
                to + part * size / parts);
    };
    if (parts == 1) return copy(0);
    Kokkos::parallel_for("metrikos::bench::cold",
                         Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, parts), copy);
  }

  Input a_, b_;
  View<Real> pool_;
  Index count_ = 1, stride_ = 0, step_ = 0, turn_ = 0;
};

}  // namespace metrikos::bench
