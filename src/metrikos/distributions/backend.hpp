// What a back end does for the distribution metrics. cpu/ has vector loops, and device/ has teams of threads.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/distributions/axis/axis_pass.hpp"
#include "metrikos/distributions/pairwise/panels.hpp"

namespace metrikos::distributions {

class Backend;

/// The inputs of these are checked, not empty, and already swapped if the plan says so.
struct Kernels {
  Partial (*partial)(const Backend&, const Pass&, const Segment&);
  PassSums (*one_block)(const Backend&, const Pass&, const Segment&);
  Index (*along)(const Backend&, const AxisPass&);
  Panels (*prepare)(const Backend&, const Preparation&);
  bool (*multiply)(const Backend&, const PairwisePass&);
};

/// Where one call runs. It has the kernels that are chosen when it is made.
class Backend {
 public:
  Backend(const ExecutionSpace& space, Workspace& workspace);

  /// One pass over a part of a distribution. Parts that start at multiples of block_size merge to the same
  /// bits.
  Partial partial(const Pass& pass, Segment input) const;
  /// The same, rounded, for a whole distribution. One of a single block needs no exact sum.
  PassSums whole(const Pass& pass, Segment input) const;
  /// Writes every slice's value. Returns the key of the first flaw, or no_flaw.
  Index along(AxisPass pass) const;
  /// The panels are valid until the next call for the same side.
  Panels prepare(const Preparation& rows) const { return kernels_.prepare(*this, rows); }
  /// Returns false only if it has proved every value.
  bool multiply(const PairwisePass& pass) const { return kernels_.multiply(*this, pass); }

  const ExecutionSpace space;
  Workspace& workspace;

 private:
  const Kernels& kernels_;
};

#define METRIKOS_DECLARE_KERNELS                                                      \
  Partial partial(const Backend& backend, const Pass& pass, const Segment& input);    \
  PassSums one_block(const Backend& backend, const Pass& pass, const Segment& input); \
  Index along(const Backend& backend, const AxisPass& pass);                          \
  Panels prepare(const Backend& backend, const Preparation& rows);                    \
  bool multiply(const Backend& backend, const PairwisePass& pass);                    \
  inline constexpr Kernels kernels = {partial, one_block, along, prepare, multiply};

namespace cpu {
METRIKOS_DECLARE_KERNELS
}
namespace device {
METRIKOS_DECLARE_KERNELS
}
#undef METRIKOS_DECLARE_KERNELS

}  // namespace metrikos::distributions
