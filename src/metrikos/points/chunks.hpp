// The host's passes over points, a chunk at a time.
#pragma once

#include "metrikos/core/host_tasks.hpp"

namespace metrikos::points {

constexpr Index chunk = 1 << 15;

template <class Body>
void for_each_chunk(const ExecutionSpace& space, const char* label, Index count, Index size, const Body& body) {
  for_each_on_host(space, label, ceil_div(count, size), [&](Index k) {
    body(Range{k * size, lesser(count, (k + 1) * size)});
  });
}

}  // namespace metrikos::points
