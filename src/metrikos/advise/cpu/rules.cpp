// Finds a profile's hot loops, applies the CPU rules to each, and merges what they find.
#include <algorithm>
#include <map>

#include "metrikos/advise/cpu/instruction_rules.hpp"
#include "metrikos/advise/cpu/memory_rules.hpp"

namespace metrikos::advise {
namespace {

std::vector<HotLoop> hot_loops_of(const Profile& profile) {
  std::vector<HotLoop> loops;
  for (const Routine& routine : profile.routines) {
    std::map<int, double> samples, waited_for;
    for (const Instruction& own : routine.code) {
      samples[own.loop] += own.samples - own.figures("kernel");
      waited_for[own.loop] += own.figures("waited_for");
    }
    for (const auto& [loop, own] : samples) {
      if (own < 1 || own + waited_for[loop] < 0.02 * profile.samples) continue;
      const Iteration iteration(routine, loop);
      loops.push_back({iteration, observe(iteration), own, waited_for[loop]});
    }
  }
  return loops;
}

/// A change that shortens a loop also shortens the other threads' wait for it.
Suggestion with_waiting(Suggestion suggestion, const HotLoop& loop) {
  const double factor = suggestion.rule == "waiting" ? 1 : 1 + loop.waited_for / loop.samples;
  const auto scaled = [&](double speedup) { return 1 / std::max(1 - factor * (1 - 1 / speedup), 1e-3); };
  suggestion.share = std::min(1.0, suggestion.share * factor);
  suggestion.speedup = scaled(suggestion.speedup);
  suggestion.uncapped = scaled(suggestion.uncapped);
  return suggestion;
}

/// A compiler makes several loops of one, such as a body and a remainder. One change mends them all.
void add_or_merge(std::vector<Suggestion>& found, const Suggestion& suggestion) {
  const auto same = std::find_if(found.begin(), found.end(), [&](const Suggestion& other) {
    return other.rule == suggestion.rule && other.place.file == suggestion.place.file &&
           std::count(other.lines.begin(), other.lines.end(), suggestion.place.line) > 0;
  });
  if (same == found.end()) return found.push_back(suggestion);
  const auto both = [](double a, double b) { return 1 / std::max(1 / a + 1 / b - 1, 1e-3); };
  Suggestion merged = suggestion.share > same->share ? suggestion : *same;
  merged.share = std::min(1.0, suggestion.share + same->share);
  merged.speedup = both(suggestion.speedup, same->speedup);
  merged.uncapped = both(suggestion.uncapped, same->uncapped);
  if (const std::string rest = " The rest of the share is in other loops on this line.";
      !contains(merged.evidence, rest))
    merged.evidence += rest;
  *same = merged;
}

}  // namespace

std::vector<Suggestion> apply_cpu_rules(const Profile& profile) {
  const std::vector<HotLoop> loops = hot_loops_of(profile);
  const std::map<const HotLoop*, Suggestion> shared = find_false_sharing(profile, loops);
  std::vector<Suggestion> found;
  for (const HotLoop& loop : loops) {
    if (shared.count(&loop) > 0) {
      add_or_merge(found, with_waiting(shared.at(&loop), loop));
      if (1 - 1 / shared.at(&loop).speedup > 0.2 * shared.at(&loop).share) continue;  // it explains the loop
    }
    const MemoryVerdict memory = judge_memory(profile, loop);
    for (const Suggestion& suggestion : memory.suggestions) add_or_merge(found, with_waiting(suggestion, loop));
    for (const Suggestion& suggestion : judge_instructions(profile, loop, memory))
      add_or_merge(found, with_waiting(suggestion, loop));
  }
  if (profile.figures("launch_share") > 0) found.push_back(judge_launches(profile));
  return found;
}

}  // namespace metrikos::advise
