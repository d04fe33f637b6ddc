#include "metrikos/advise/cpu/memory_model.hpp"

namespace metrikos::advise {
namespace {

constexpr double l1_bytes = 32768;
constexpr double look_ahead = 250;  ///< the instructions in the out-of-order window
/// The cache lines that a core has on their way at once, with and without its prefetchers. By Little's law, a
/// miss on its own takes as long as streaming the first number of lines does.
constexpr double lines_streamed = 16, lines_demanded = 8;

}  // namespace

MemoryModel::MemoryModel(const Profile& profile, const HotLoop& loop) : loop_(loop), data_(loop.data) {
  if (const Iteration& iteration = loop.iteration; !iteration.path().empty()) {
    // The chains of short passes, such as the rows of a sparse matrix, overlap each other.
    const double pass = data_.trips > 0 ? data_.trips * static_cast<double>(iteration.path().size()) : HUGE_VAL;
    const double cycle = cycle_seconds() * loop.samples / loop.inclusive / loop.own_share();
    issue = std::max(iteration.issue_cycles(), iteration.divider_cycles()) * cycle;
    core = std::max(issue, iteration.chain_cycles() * cycle / (1 + look_ahead / 2 / pass));
  }
  for (const Walk& own : data_.walks) stores_ = stores_ || (own.stores && own.reach > l1_bytes);
  for (const Walk& own : data_.walks) add(own);
  modelled = std::max(overlapped(core, streaming + striding + scattering), 1e-12);
  measured = measured_seconds(profile);
  seconds = measured.value_or(modelled);
}

void MemoryModel::add(const Walk& walk) {
  using Pattern = Walk::Pattern;
  if (walk.accesses[0].gathers) gathers.push_back(&walk);
  // What outgrows a core's own cache competes with all the program's data for the shared one.
  const double reach = std::min(walk.reach * data_.threads, walk.footprint);
  const double bytes =
      reach > private_cache_bytes() * data_.threads ? std::max(reach, loop_.working_set) : reach;
  if (walk.pattern == Pattern::dense || walk.pattern == Pattern::swept) {
    streams.push_back(&walk);
    if (walk.reach <= l1_bytes) return;
    streaming += walk.used * byte_seconds(bytes);
    bandwidth_share += walk.rate.value_or(0) / loop_.presence() * byte_seconds(bytes);
  } else if (walk.pattern == Pattern::strided && walk.footprint > l1_bytes) {
    strided.push_back(&walk);
    // The next column needs the same lines. A stride with a large power of two maps them to few cache sets.
    const auto stride = static_cast<double>(walk.stride()),
               power = static_cast<double>(walk.stride() & -walk.stride());
    const double column = data_.trips * walk.unrolled * std::max<double>(power, line_bytes);
    striding += walk.places * std::min<double>(stride, line_bytes * lines_streamed / lines_demanded) *
                byte_seconds(walk.sideways > 0 && column > 0 ? std::min(column * data_.threads, bytes) : bytes);
  } else if (walk.pattern == Pattern::scattered && walk.reach > private_cache_bytes() &&
             (walk.stores || walk.stalls > 0.01 * loop_.samples)) {
    scattered.push_back(&walk);
    const auto instructions = static_cast<double>(loop_.iteration.path().size());
    const double at_once =
        walk.chases || instructions == 0 ? 1 : std::clamp(look_ahead / instructions, 1.0, lines_demanded);
    scattering += lines_streamed * line_bytes * byte_seconds(bytes) / at_once;
  }
}

/// A real loop overlaps fewer misses than the model's, so its time beyond the model's goes too, as far as it
/// waits at accesses. Without a measured time, the samples and the model have an equal say.
double MemoryModel::kept_at(double after) const {
  constexpr double stalls_seen = 0.7;  // of a loop that only waits for memory, at least
  double stalled = 0;
  for (const Walk& walk : data_.walks)
    stalled += walk.pattern == Walk::Pattern::fixed ? 0 : walk.stalls / loop_.samples;
  const double by_samples = 1.04 - std::min(stalled, 1.0), by_model = after / seconds;
  if (loop_.iteration.path().empty()) return by_samples;
  const double unexplained = std::min(1 - 1.5 * modelled / seconds, 1 - stalled / stalls_seen);
  return std::max(1 - loop_.own_share(), measured ? by_model + std::max(0.0, unexplained)
                                                  : std::sqrt(by_model * std::max(by_model, by_samples)));
}

/// A pointer that goes back over its data between snapshots seems far slower than the model allows.
std::optional<double> MemoryModel::measured_seconds(const Profile& profile) const {
  double executed = 0, own_instructions = 0;
  for (const Instruction& own : loop_.iteration.routine().code)
    executed += own.loop == loop_.iteration.loop() ? own.figures("executed") : 0;
  for (const PathEntry& own : loop_.iteration.path()) own_instructions += own.nested ? 0 : 1;
  if (executed > 0 && own_instructions > 0)
    return loop_.samples * profile.figures("sample_seconds") * own_instructions / executed;
  const double own_part = loop_.samples / loop_.inclusive;
  for (const Walk& own : data_.walks) {
    const double each =
        own.rate ? static_cast<double>(own.step()) / *own.rate * loop_.presence() * own_part : 0;
    if (each > 0 && (loop_.seconds > 0 ? each < 2 * loop_.seconds : each < 6 * modelled || !gathers.empty()))
      return each;
  }
  return loop_.seconds > 0 ? std::optional(loop_.seconds * own_part) : std::nullopt;
}

}  // namespace metrikos::advise
