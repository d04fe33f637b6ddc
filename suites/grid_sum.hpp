// A plain reduction that fills a GPU. Kokkos 3 gives parallel_reduce at most 256 blocks on CUDA, which would
// hold a baseline back and flatter the tuned kernels.
#pragma once

#include "metrikos/core/memory.hpp"

namespace metrikos::suites {

template <class Value, class Body>
struct GridStride {
  Body body;
  Index count, teams;
  Value* parts;

  struct Add {
    KOKKOS_INLINE_FUNCTION Value operator()(Value a, const Value& b) const {
      Value::merge(a, b);
      return a;
    }
  };

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    Value own;
    for (Index i = team.index() * team.size() + team.rank(); i < count; i += teams * team.size()) body(i, own);
    own = simt::team_reduce(team, own, team.scratch<Value>(team.warps()), Add());
    if (team.rank() == 0) parts[team.index()] = own;
  }
};

/// `Value` is as for Merge. On a CPU this is parallel_reduce.
template <class Value>
class GridSum {
 public:
  /// `body(i, sum)` adds element i.
  template <class Body>
  Value operator()(const char* label, Index count, const Body& body) const {
    const ExecutionSpace space;
    Value sum;
    if constexpr (on_gpu) {
      simt::for_each_team(space, label, parts_.size(), simt::scratch_bytes<Value>(simt::team_shape().warps()),
                          GridStride<Value, Body>{body, count, parts_.size(), parts_.device().data()});
      const Value* const parts = parts_.receive(space, parts_.size());
      for (Index k = 0; k < parts_.size(); ++k) Value::merge(sum, parts[k]);
    } else {
      Kokkos::parallel_reduce(label, RangePolicy(space, 0, count), body, Merge<Value, Kokkos::HostSpace>(sum));
    }
    return sum;
  }

 private:
  Staged<Value> parts_{"parts", on_gpu ? ExecutionSpace().concurrency() / simt::team_shape().threads : 0};
};

}  // namespace metrikos::suites
