// Finds a profile's hot loops, applies the CPU rules to each, and merges what they find.
#include "metrikos/advise/cpu/rules.hpp"

#include "metrikos/advise/cpu/costs.hpp"

namespace metrikos::advise {
namespace {

constexpr double least_share = 0.02;

/// A loop that is too short for its own counter to show takes its time from the loop around it.
double iteration_seconds(const HotLoop& loop) {
  const HotLoop* const outer = loop.outer;
  const double own =
      loop.data.pace > 0 ? (loop.iteration.has_calls(false) ? loop.presence() : 1) / loop.data.pace : 0;
  const double inherited = outer != nullptr && loop.data.trips > 0
                               ? outer->seconds * loop.inclusive / outer->inclusive / loop.data.trips
                               : 0;
  const double least = loop.iteration.issue_cycles() * cycle_seconds() / 2;
  return inherited > least && (own < least || own > 3 * inherited) ? inherited : own > least ? own : 0;
}

/// Outer loops come first.
void add_hot_loops(const Profile& profile, const Routine& routine, std::deque<HotLoop>& loops) {
  const std::size_t first = loops.size();
  for (int loop = -1; loop < static_cast<int>(routine.loops.size()); ++loop) {
    double samples = 0, waited_for = 0, inclusive = 0, library = 0;
    for (int k = 0; k < static_cast<int>(routine.code.size()); ++k) {
      const Instruction& own = routine.code[k];
      if (own.loop != loop && (loop < 0 || !routine.loops[loop].contains(k))) continue;
      inclusive += own.samples - own.figures("kernel");
      library += own.figures("library");
      samples += own.loop == loop ? own.samples - own.figures("kernel") : 0;
      waited_for += own.loop == loop ? own.figures("waited_for") : 0;
    }
    if (inclusive < 1 || inclusive + waited_for < least_share * profile.samples) continue;
    const Iteration iteration(routine, loop);
    const bool is_hot = samples >= 1 && samples + waited_for >= least_share * profile.samples;
    HotLoop own{iteration, observe(iteration), samples, waited_for, is_hot, inclusive, library};
    for (std::size_t k = first; k < loops.size(); ++k) {
      const int outer = loops[k].iteration.loop();
      if (outer < 0 || !routine.loops[outer].contains(routine.loops[loop].head)) continue;
      own.outer = &loops[k];
      loops[k].iteration.repeat(iteration, std::max(1.0, own.data.trips));
    }
    own.seconds = iteration_seconds(own);
    loops.push_back(std::move(own));
  }
}

std::deque<HotLoop> hot_loops_of(const Profile& profile) {
  std::deque<HotLoop> loops;
  for (const Routine& routine : profile.routines) add_hot_loops(profile, routine, loops);
  std::vector<SampledAddress> seen;
  for (const HotLoop& loop : loops) {
    for (const Walk& walk : loop.data.walks) {
      if (walk.footprint > private_cache_bytes())
        seen.insert(seen.end(), walk.accesses[0].seen.begin(), walk.accesses[0].seen.end());
    }
  }
  const double working_set = footprint_of(seen);
  for (HotLoop& loop : loops) loop.working_set = working_set;
  return loops;
}

/// A change that shortens a loop also shortens the other threads' wait for it.
Suggestion with_waiting(Suggestion suggestion, const HotLoop& loop) {
  const double factor = suggestion.rule == "waiting" ? 1 : 1 + loop.waited_for / loop.samples;
  const auto scaled = [&](double speedup) { return 1 / std::max(1 - factor * (1 - 1 / speedup), 1e-3); };
  suggestion.share = std::min(1.0, suggestion.share * factor);
  for (double* own : {&suggestion.speedup, &suggestion.most}) *own = scaled(*own);
  return suggestion;
}

/// One change mends all the loops that a compiler makes of one, and all that use a rearranged array.
void add_or_merge(std::vector<Suggestion>& found, const Suggestion& suggestion) {
  const auto same = std::find_if(found.begin(), found.end(), [&](const Suggestion& other) {
    const bool on_line = other.place.file == suggestion.place.file &&
                         std::count(other.lines.begin(), other.lines.end(), suggestion.place.line) > 0;
    return other.rule == suggestion.rule && (on_line || other.array.overlaps(suggestion.array));
  });
  if (same == found.end()) return found.push_back(suggestion);
  const auto both = [](double a, double b) { return 1 / std::max(1 / a + 1 / b - 1, 1e-3); };
  const double advantage = suggestion.place < same->place ? 1 / tie : tie;
  Suggestion merged = advantage * suggestion.share > same->share ? suggestion : *same;
  merged.share = std::min(1.0, suggestion.share + same->share);
  merged.speedup = both(suggestion.speedup, same->speedup);
  merged.most = both(suggestion.most, same->most);
  if (suggestion.place.file == same->place.file) {
    merged.lines.clear();
    std::set_union(suggestion.lines.begin(), suggestion.lines.end(), same->lines.begin(), same->lines.end(),
                   std::back_inserter(merged.lines));
  }
  if (const std::string rest = " The rest of the share is in other loops of which the same holds.";
      !contains(merged.evidence, rest))
    merged.evidence += rest;
  *same = merged;
}

}  // namespace

std::vector<Suggestion> apply_cpu_rules(const Profile& profile) {
  const std::deque<HotLoop> loops = hot_loops_of(profile);
  const std::map<const HotLoop*, Suggestion> shared = find_false_sharing(profile, loops);
  std::vector<Suggestion> found = find_fusion(profile, loops);
  for (const HotLoop& loop : loops) {
    if (!loop.is_hot) continue;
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
