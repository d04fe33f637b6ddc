// What the sources of DistributionStream share.
#pragma once

#include "metrikos/distributed/stream.hpp"

namespace metrikos::streaming {

/// Elements of whole slices held at a time. Longer slices are streamed one by one.
constexpr Index batch_size = Index{1} << 22;

inline Box box_of(const distributions::Inputs& part) {
  return part.origin.empty() ? whole_box(part.shape) : Box{part.origin, part.shape};
}

}  // namespace metrikos::streaming
