// A GPU's memory system, from what its driver reports.
#pragma once

#include <string_view>

namespace metrikos {

struct GpuMemory {
  double cache_bytes = 0;  ///< of the last level
  double bandwidth = 0;    ///< nominal, in bytes a second; 0 if it is not known
};

/// `architecture` is AMD's name for it, such as "gfx942:sramecc+:xnack-", and empty for NVIDIA's GPUs.
inline GpuMemory gpu_memory(std::string_view architecture, double l2_bytes, double kilohertz, double bus_bits) {
  const auto is = [&](std::string_view family) { return architecture.substr(0, family.size()) == family; };
  const double per_clock = 1e3 * kilohertz * bus_bits / 8;
  // MI300 and MI350 make four transfers in the clock that they report, and have an Infinity Cache behind L2.
  if (is("gfx94") || is("gfx95")) return {256 << 20, 4 * per_clock};
  // Radeons have an Infinity Cache of up to 128 MB. The clock of their GDDR does not give its rate.
  if (is("gfx1")) return {128 << 20, 0};
  return {l2_bytes, 2 * per_clock};
}

}  // namespace metrikos
