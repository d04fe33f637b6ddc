// The rules about a loop's waits for memory, and what those leave to the other rules.
#include <fmt/format.h>

#include "metrikos/advise/cpu/memory_model.hpp"
#include "metrikos/advise/cpu/rules.hpp"

namespace metrikos::advise {
namespace {

std::string size_in_words(double bytes) {
  return bytes >= 0x1p30   ? fmt::format("{:.1f} GiB", bytes / 0x1p30)
         : bytes >= 0x1p20 ? fmt::format("{:.{}f} MiB", bytes / 0x1p20, bytes < 0xAp20 ? 1 : 0)
                           : fmt::format("{:.0f} KiB", bytes / 0x1p10);
}

/// About what memory can give one core.
constexpr double hungry_bytes_per_cycle = 2.9;

class MemoryRules {
 public:
  MemoryRules(const Profile& profile, const HotLoop& loop)
      : profile_(profile), loop_(loop), data_(loop.data), model_(profile, loop) {}

  MemoryVerdict judge() {
    // No loop with work to do quite reaches the ceiling.
    verdict_.floor = std::min(1.0, std::max(model_.bandwidth_share, model_.streaming / model_.seconds) / 0.9);
    verdict_.limit =
        data_.footprint > private_cache_bytes() * data_.threads ? "memory bandwidth" : "the cache's bandwidth";
    if (const double waits =
            std::max(stalls_of(model_.scattered) / loop_.samples, model_.striding / model_.seconds);
        waits > verdict_.floor) {
      verdict_.floor = std::min(1.0, waits);
      verdict_.limit = "memory latency";
    }
    if (const int all = static_cast<int>(profile_.figures("threads"));
        all > data_.threads && model_.bandwidth_share > 0.2) {
      verdict_.scaling = streaming_seconds(data_.footprint, data_.threads, true) / data_.threads * all /
                         streaming_seconds(data_.footprint, all, true);
    }
    strided_access();
    scattered_access();
    slow_gathers();
    // A case of our own suites has been timed against its ceiling, which says more.
    if (!verdict_.explained && profile_.figures("ceiling_fraction") == 0) memory_bandwidth();
    return verdict_;
  }

 private:
  static double stalls_of(const std::vector<const Walk*>& walks) {
    double stalls = 0;
    for (const Walk* walk : walks) stalls += walk->stalls;
    return stalls;
  }

  static const Walk& worst_of(const std::vector<const Walk*>& walks) {
    return **std::max_element(walks.begin(), walks.end(),
                              [](auto* a, auto* b) { return a->stalls < b->stalls; });
  }

  /// The whole loop, placed at the accesses that hold it up most.
  Finding finding_at(const std::vector<const Walk*>& walks) const {
    Finding finding;
    finding.add(*walks[0]->accesses[0].instruction, loop_.samples, 0);
    for (const Walk* walk : walks) {
      for (const Access& access : walk->accesses) finding.add(*access.instruction, 0, 0.1 + access.stalls);
    }
    return finding;
  }

  void suggest(const std::vector<const Walk*>& walks, const char* rule, double kept,
               const std::string& evidence, const std::string& change, const Extent& array = {}) {
    if (kept > 0.75) return;  // a smaller gain is within the model's error
    verdict_.suggestions.push_back(finding_at(walks).suggest(profile_, rule, kept, evidence, change));
    verdict_.suggestions.back().array = array;
    verdict_.explained = verdict_.explained || kept < 0.6;
  }

  /// Whether the loop is a transpose: it also streams once through an array of similar size, so interchange
  /// would only move the stride.
  bool transposes(const Walk& strided) const {
    return std::any_of(model_.streams.begin(), model_.streams.end(), [&](const Walk* own) {
      const bool once =
          own->rate && static_cast<double>(own->step()) / *own->rate * loop_.presence() < 2 * model_.seconds;
      return own->footprint > strided.footprint / 2 &&
             (once || (!own->rate && own->reach > own->footprint / 2));
    });
  }

  void strided_access() {
    if (model_.strided.empty()) return;
    const Walk& worst = worst_of(model_.strided);
    const Routine& routine = loop_.iteration.routine();
    const bool is_view =
        contains(worst.accesses[0].instruction->header, "Kokkos") || contains(routine.name, "Kokkos");
    double core = model_.core, used = 0, kept_bytes = data_.footprint;
    for (const Walk* walk : model_.strided) {
      used += walk->sideways ? walk->used * walk->unrolled / walk->places
                             : walk->used;  // a stencil's rows are then one stream
      if (!walk->sideways) kept_bytes -= walk->footprint * (1 - walk->used / static_cast<double>(walk->step()));
    }
    kept_bytes = std::max(kept_bytes, worst.footprint * worst.used / static_cast<double>(worst.step()));
    double memory = model_.streaming + used * model_.byte_seconds(kept_bytes);
    std::string change;
    // The lines of a short pass, such as a tile's, are still in L1 when the next pass needs them.
    if (worst.sideways > 0 && data_.trips > 0 && data_.trips * worst.unrolled <= 40) return;
    if (!worst.sideways) {
      change = worst.stride() <= 1024
                   ? "Keep the values that this loop uses next to each other: an array for each field, in "
                     "place of an array of structures."
                   : "Keep the values that this loop uses next to each other, in an array of their own.";
    } else if (transposes(worst)) {
      change =
          "Another array here is walked along its rows, so interchanging the loops would only move the stride. "
          "Work in tiles of about 32 by 32, or store this array transposed.";
      memory *= 2;  // tiles are too short for the prefetchers
    } else if (is_view) {
      change =
          "Change the View's layout, so that the index of the innermost loop is the contiguous one: "
          "LayoutRight for the last index, LayoutLeft for the first. Or interchange the loops.";
    } else {
      change =
          "Interchange the loops, so that the innermost one runs over the contiguous index, or store the array "
          "transposed.";
      core = model_.issue / (matches(routine.flags, ".* -O(3|fast) .*") && loop_.own_share() > 0.9 ? 3 : 1);
    }
    if (model_.striding < 0.6 * core && model_.seconds < 2 * model_.modelled) return;
    suggest(
        model_.strided, "strided-access", model_.kept_at(overlapped(core, memory + model_.scattering)),
        fmt::format("The loop steps through {} with a stride of {} bytes, and uses {:.0f} bytes at each step.",
                    size_in_words(worst.footprint), worst.stride(), worst.used / worst.unrolled),
        change, is_view || !worst.sideways ? worst.extent : Extent());
  }

  void scattered_access() {
    const double stalls = stalls_of(model_.scattered);
    if (model_.scattered.empty() || stalls < 0.2 * loop_.samples) return;
    const Walk& worst = worst_of(model_.scattered);
    double in_order = model_.streaming + model_.striding;
    for (const Walk* own : model_.scattered)
      in_order += own->used * model_.byte_seconds(std::max(own->reach, loop_.working_set));
    suggest(
        model_.scattered, "scattered-access", model_.kept_at(overlapped(model_.core, in_order)),
        fmt::format("{} waits for {} over {}; a core's own cache holds {}.", share_of_time(profile_, stalls),
                    worst.chases ? "a chain of pointers that jumps" : "accesses in no order",
                    size_in_words(worst.reach), size_in_words(private_cache_bytes())),
        renumber, all_addresses);  // one numbering orders all of a mesh's arrays
  }

  /// A gather's indices are in a vector, which no snapshot has, so only its time can show that it misses.
  /// Indices that are only counted up are a stride.
  void slow_gathers() {
    const std::vector<const Walk*>& gathers = model_.gathers;
    if (gathers.empty() || verdict_.explained) return;
    const std::string waits = share_of_time(profile_, stalls_of(gathers)) + " waits for gathers ";
    const double kept = model_.measured ? model_.kept_at(overlapped(model_.core, 2 * model_.streaming))
                                        : 1 - 0.9 * stalls_of(gathers) / loop_.samples;
    const std::optional<std::size_t> position = worst_of(gathers).accesses[0].position;
    if (position && !loop_.iteration.moves(*position)) return;
    if (position && !loop_.iteration.is_indirect(*position) && !loop_.iteration.has_recurrence()) {
      return suggest(gathers, "strided-access", kept,
                     waits + "whose elements are a stride apart. The stride is not sampled.",
                     "Interchange the loops, so that the innermost one runs over the contiguous index, or "
                     "change the layout. If another array would then be strided, work in tiles.");
    }
    if (model_.measured && model_.seconds > 3 * model_.modelled)
      suggest(gathers, "scattered-access", kept, waits + "that take too long for data in a cache.", renumber,
              all_addresses);
  }

  void memory_bandwidth() {
    const double share = model_.bandwidth_share;
    double bytes = 0;
    for (const Walk* own : model_.streams) bytes += own->rate ? own->used : 0;
    // The code decides where it can, since the trial's speed differs from run to run.
    const bool is_hungry = bytes * cycle_seconds() >= hungry_bytes_per_cycle * model_.core;
    if (share < (is_hungry ? 0.4 : 0.85) || loop_.presence() < 0.5 ||
        data_.footprint < private_cache_bytes() * data_.threads)
      return;
    double rate = 0;
    for (const Walk* own : model_.streams) rate += own->rate.value_or(0) / loop_.presence() * data_.threads;
    verdict_.suggestions.push_back(
        finding_at(model_.streams)
            .suggest(profile_, "memory-bandwidth", std::min(std::sqrt(share), 0.9),
                     fmt::format("The loop passes through {} at {:.1f} GB/s. A plain loop with no arithmetic "
                                 "reached {:.1f} GB/s on {} just afterwards.",
                                 size_in_words(data_.footprint), rate / 1e9, rate / share / 1e9,
                                 counted(data_.threads, "thread")),
                     "That is all that faster arithmetic could gain. To gain more, move fewer bytes: use "
                     "narrower types, merge loops that pass over the same arrays, or finish a block while it "
                     "is in the cache."));
    Suggestion& suggestion = verdict_.suggestions.back();
    suggestion.limit = verdict_.limit;
    suggestion.most = 1 / (1 - suggestion.share * (1 - std::min(share, 1.0)));
    suggestion.array = all_addresses;  // one suggestion says it of all such loops
    suggestion.bound = true;
    verdict_.explained = true;
  }

  static constexpr const char* renumber =
      "Renumber or sort the data, so that accesses that are close in time are close in memory: reverse "
      "Cuthill-McKee for a mesh, a space-filling curve for particles, sorted batches of keys for a table, or "
      "one array for a list. The estimate assumes that such an order exists.";

  const Profile& profile_;
  const HotLoop& loop_;
  const LoopData& data_;
  const MemoryModel model_;
  MemoryVerdict verdict_;
};

}  // namespace

MemoryVerdict judge_memory(const Profile& profile, const HotLoop& loop) {
  return MemoryRules(profile, loop).judge();
}

}  // namespace metrikos::advise
