// A kernel that must spill, to show that METRIKOS_FORBID_SPILLS stops a build. Nothing links it.
#include "metrikos/core/kokkos.hpp"

namespace metrikos {

struct Spill {
  static constexpr int count = 200;  // doubles, where a thread has at most 255 registers of 32 bits
  double* data;

  KOKKOS_INLINE_FUNCTION void operator()(Index rounds) const {
    double held[count] = {};
    for (Index round = 0; round < rounds; ++round) {
#pragma unroll
      for (int k = 0; k < count; ++k) held[k] = held[k] * data[round] + data[k];
    }
#pragma unroll
    for (int k = 0; k < count; ++k) data[k] = held[k];
  }
};

void spill(double* data) { Kokkos::parallel_for("spill", RangePolicy(0, 100), Spill{data}); }

}  // namespace metrikos
