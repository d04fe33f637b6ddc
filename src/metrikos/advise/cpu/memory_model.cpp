#include "metrikos/advise/cpu/memory_model.hpp"

#include <algorithm>

#include "metrikos/advise/cpu/costs.hpp"

namespace metrikos::advise {
namespace {

constexpr double l1_bytes = 32768;

}  // namespace

MemoryModel::MemoryModel(const Profile& profile, const HotLoop& loop)
    : profile_(profile), loop_(loop), data_(loop.data) {
  for (const Walk& own : data_.walks) {
    if (own.pattern == Walk::Pattern::dense || own.pattern == Walk::Pattern::swept) streams.push_back(&own);
    if (own.pattern == Walk::Pattern::strided && own.footprint > l1_bytes) strided.push_back(&own);
    if (own.pattern == Walk::Pattern::scattered && own.reach > private_cache_bytes() &&
        (own.stores() || loop.stalls_of(own) > 0.01 * loop.samples))
      scattered.push_back(&own);
  }
  double library = 0;
  for (const Instruction& own : loop.iteration.routine().code)
    library += own.loop == loop.iteration.loop() ? own.figures("library") : 0;
  own_share = std::max(0.02, 1 - library / loop.samples);
  presence = std::min(1.0, loop.data.presence / own_share);
  if (!loop.iteration.path().empty()) core = loop.iteration.cycles() * cycle_seconds() / own_share;
  for (const Walk* own : streams)
    streaming += own->reach > l1_bytes ? own->used * byte_seconds(workload_of(*own)) : 0;
  for (const Walk* own : strided) striding += own->places * stride_seconds(*own);
  for (const Walk* own : scattered) scattering += scatter_seconds(*own);
  const double modelled = std::max(overlapped(core, streaming + striding + scattering), 1e-12);
  measured = measured_seconds(modelled);
  seconds = measured.value_or(modelled);
}

/// What competes with a walk for the caches: everything, if it passes through all of its data.
Workload MemoryModel::workload_of(const Walk& walk) const {
  double bytes = 0;
  for (const Walk* other : streams)
    bytes +=
        other->reach * data_.threads < other->footprint / 2 ? other->reach * data_.threads : other->footprint;
  return {walk.reach * data_.threads < walk.footprint / 2
              ? walk.reach * data_.threads
              : std::min(data_.footprint, std::max(bytes, walk.footprint)),
          data_.threads};
}

double MemoryModel::byte_seconds(const Workload& workload) const {
  int arrays = 0, written = 0;
  for (const Walk& walk : data_.walks) {
    if (walk.pattern == Walk::Pattern::fixed || walk.reach < workload.bytes / (32.0 * data_.threads)) continue;
    ++arrays;
    written += walk.stores() ? 1 : 0;
  }
  return streaming_seconds(workload, arrays, written);
}

double MemoryModel::stride_seconds(const Walk& walk) const {
  const bool returns = walk.sideways.value_or(0) > 0;  // soon, to the lines that it has just used
  const double all_rows = walk.footprint / static_cast<double>(walk.stride());
  const double rows = !returns          ? all_rows / data_.threads
                      : data_.trips > 0 ? data_.trips * walk.unrolled
                                        : all_rows;
  return striding_seconds({walk.footprint, data_.threads}, walk.stride(), rows,
                          returns         ? *walk.sideways
                          : walk.sideways ? line_bytes
                                          : walk.stride(),
                          walk.stores());
}

/// Misses of independent iterations overlap only within the out-of-order window, of `look_ahead` instructions.
double MemoryModel::scatter_seconds(const Walk& walk) const {
  constexpr double look_ahead = 250;
  const Workload workload{walk.reach, data_.threads};
  const double latency = scattering_seconds(workload, true, false);
  const auto instructions = static_cast<double>(loop_.iteration.path().size());
  if (walk.chases() || instructions == 0) return latency;
  const double at_once = std::max(1.0, look_ahead / instructions * static_cast<double>(scattered.size()));
  return std::max(scattering_seconds(workload, false, walk.stores()), latency / at_once);
}

/// A pointer that goes back over its data between snapshots seems far slower than the model allows.
std::optional<double> MemoryModel::measured_seconds(double modelled) const {
  double executed = 0, own_instructions = 0;
  for (const Instruction& own : loop_.iteration.routine().code)
    executed += own.loop == loop_.iteration.loop() ? own.figures("executed") : 0;
  for (const PathEntry& own : loop_.iteration.path()) own_instructions += own.nested ? 0 : 1;
  if (executed > 0 && own_instructions > 0)
    return loop_.samples * profile_.figures("sample_seconds") * own_instructions / executed;
  std::optional<double> fastest;
  for (const Walk& own : data_.walks) {
    if (!own.rate || own.step() == 0) continue;
    const double each = static_cast<double>(own.step()) / *own.rate * presence;
    if (each < 6 * modelled || has_gathers()) fastest = std::min(each, fastest.value_or(each));
  }
  return fastest;
}

bool MemoryModel::has_gathers() const {
  return std::any_of(data_.walks.begin(), data_.walks.end(),
                     [](const Walk& walk) { return walk.accesses[0].gathers; });
}

double MemoryModel::bandwidth_share(bool only_measured) const {
  double share = 0;
  for (const Walk* walk : streams) {
    if (walk->reach <= l1_bytes) continue;
    if (walk->rate) {
      share += *walk->rate / presence * byte_seconds(workload_of(*walk));
    } else if (!only_measured && core > 0) {
      share += walk->used * byte_seconds(workload_of(*walk)) / seconds;
    }
  }
  return share;
}

}  // namespace metrikos::advise
