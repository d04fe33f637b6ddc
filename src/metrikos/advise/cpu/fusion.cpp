// Loop fusion: loops that follow each other over the same arrays, each of which fetches them from memory again.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "metrikos/advise/cpu/memory_model.hpp"
#include "metrikos/advise/cpu/rules.hpp"

namespace metrikos::advise {
namespace {

/// An array, as one pass uses it. One whose addresses are unknown has no bytes, and could be any.
struct ArrayUse {
  bool stores = true;
  Extent extent = all_addresses;
  double bytes = 0;
  bool elementwise = false;  ///< each iteration touches its own element and no other
};

/// One run of a loop nest from its start to its end. A function such as axpy has other arrays in each.
struct Pass {
  const HotLoop* nest = nullptr;
  double snapshots = 0, end = 0;
  std::map<const Walk*, Extent> seen = {};
  std::vector<ArrayUse> arrays = {};
  Iteration::Flow flow = {};
  const Instruction* access = nullptr;  ///< the first, which names it
};

const HotLoop* nest_of(const HotLoop& loop) {
  return loop.outer != nullptr && loop.outer->is_hot ? nest_of(*loop.outer) : &loop;
}

/// The passes of one thread, in order of time. One with no nest stands for other code.
std::vector<Pass> passes_of(const std::vector<const HotLoop*>& loops, int thread) {
  double until = HUGE_VAL;
  std::map<double, Pass> snapshots;
  for (const HotLoop* loop : loops) {
    until = std::min(until, loop->data.complete_until);
    for (const Walk& walk : loop->data.walks) {
      if (walk.pattern != Walk::Pattern::dense || walk.footprint < private_cache_bytes()) continue;
      for (const SampledAddress& sampled : walk.accesses[0].seen) {
        if (const Snapshot& own = *sampled.snapshot; own.thread == thread)
          snapshots.try_emplace(own.time, Pass{nest_of(*loop)}).first->second.seen[&walk].add(sampled.address);
      }
    }
  }
  std::vector<Pass> passes(1);
  for (auto now = snapshots.begin(); now != snapshots.lower_bound(until); ++now) {
    const double gap = now->first - passes.back().end;
    if (gap > 1e-3) passes.emplace_back();
    bool is_new = now->second.nest != passes.back().nest;
    for (const auto& [walk, at] : now->second.seen) {  // a move back wraps around, so it is a jump too
      const auto before = passes.back().seen.find(walk);
      is_new |= before != passes.back().seen.end() &&
                static_cast<double>(at.last - before->second.last) > 4 * gap * walk->rate.value_or(1e12);
    }
    if (is_new) passes.push_back({now->second.nest});
    for (const auto& [walk, at] : now->second.seen) passes.back().seen[walk].add(at.last);
    ++passes.back().snapshots;
    passes.back().end = now->first;
  }
  return passes;
}

void add_arrays(Pass& pass, const HotLoop& loop, const Iteration::Flow& flow) {
  for (const Walk& walk : loop.data.walks) {
    Extent touched;
    for (const Access& access : walk.accesses) {
      if (!access.position || walk.pattern == Walk::Pattern::fixed) continue;
      touched.add(loop.iteration.address(*access.position));
      if (pass.access == nullptr || access.instruction < pass.access) pass.access = access.instruction;
    }
    if (touched.first > touched.last) continue;
    ArrayUse use{walk.stores, walk.extent, walk.footprint / loop.data.threads};
    const auto step = static_cast<double>(walk.step());
    const auto seen = pass.seen.find(&walk);
    const bool is_several = seen != pass.seen.end() && use.bytes > 1.5 * loop.data.trips * step;
    if (is_several)
      use = {use.stores, seen->second, static_cast<double>(seen->second.last - seen->second.first + 1)};
    use.elementwise = seen != pass.seen.end() && static_cast<double>(touched.last - touched.first) < step &&
                      (use.stores || !flow.looks_back);
    pass.arrays.push_back(
        walk.pattern == Walk::Pattern::unknown || (is_several && !walk.rate) ? ArrayUse{use.stores} : use);
  }
  if (&loop == pass.nest) pass.flow = flow;
}

/// Whether a pass cannot start before an earlier one has ended: it belongs to the next time step, it may need
/// the other's sum, or one of them writes an element that the other uses in another iteration.
bool must_follow(const Pass& earlier, const Pass& later) {
  // A loop that writes no array can only be a reduction, even if its usual path does not show one.
  bool repeats = earlier.nest == later.nest, writes = false;
  for (const ArrayUse& a : earlier.arrays) {
    bool is_used = false;
    for (const ArrayUse& b : later.arrays) {
      if (!a.extent.overlaps(b.extent)) continue;
      if ((a.stores || b.stores) && !(a.elementwise && b.elementwise)) return true;
      is_used = true;
    }
    repeats = repeats && is_used;
    writes = writes || a.stores;
  }
  const bool goes_back = later.nest->outer != nullptr && later.nest->outer == earlier.nest->outer &&
                         later.access->place.function == earlier.access->place.function &&
                         later.access->place < earlier.access->place;
  return repeats || goes_back || ((earlier.flow.reduces || !writes) && later.flow.takes_scalar);
}

/// The share of a pass's bytes that are in arrays which any other of these uses too.
double shared_with(const Pass& pass, const Pass* first, const Pass* last) {
  double shared = 0, all = 1;
  for (const ArrayUse& use : pass.arrays) {
    const auto is_same = [&](const ArrayUse& own) { return own.bytes > 0 && own.extent.overlaps(use.extent); };
    const auto has_it = [&](const Pass& own) {
      return &own != &pass && std::any_of(own.arrays.begin(), own.arrays.end(), is_same);
    };
    shared += std::any_of(first, last, has_it) ? use.bytes : 0;
    all += use.bytes;
  }
  return shared / all;
}

}  // namespace

std::vector<Suggestion> find_fusion(const Profile& profile, const std::deque<HotLoop>& all) {
  std::vector<const HotLoop*> loops;
  std::map<const HotLoop*, double> samples, snapshots, fused;
  for (const HotLoop& loop : all) {
    if (!loop.is_hot || loop.iteration.path().empty() || loop.iteration.routine().snapshots.empty()) continue;
    loops.push_back(&loop);
    samples[nest_of(loop)] += loop.samples + loop.waited_for;
  }
  if (loops.empty()) return {};
  std::vector<Pass> passes = passes_of(loops, most_voted(samples)->iteration.routine().snapshots[0].thread);
  for (const HotLoop* loop : loops) {
    const Iteration::Flow flow = loop->iteration.flow();
    for (Pass& pass : passes) {
      if (pass.nest == nest_of(*loop)) add_arrays(pass, *loop, flow);
    }
  }
  for (const Pass& pass : passes) snapshots[pass.nest] += pass.snapshots;
  passes.emplace_back();

  Finding finding;
  double memory = 0, ports = 0;
  std::map<std::multiset<std::string>, double> groups;
  for (const Pass *first = passes.data(), *last = first + 1; first != &passes.back(); first = last++) {
    while (first->access != nullptr && last->access != nullptr &&
           std::none_of(first, last, [&](const Pass& own) { return must_follow(own, *last); }))
      ++last;
    std::multiset<std::string> names;
    for (const Pass* pass = first; pass != last; ++pass) {
      if (shared_with(*pass, first, last) == 0) continue;
      const double own = samples[pass->nest] * pass->snapshots / snapshots[pass->nest];
      finding.add(*pass->access, own, 1 / static_cast<double>(last - first));
      fused[pass->nest] += own;
      memory += own * (1 - shared_with(*pass, first, pass));
      names.insert(fmt::format("line {} in {}", pass->access->place.line, pass->access->place.function));
    }
    if (!names.empty()) ++groups[names];
  }
  if (groups.empty()) return {};
  for (const auto& [nest, own] : fused) {  // all stays but the waits, and about two instructions of each loop
    const MemoryModel model(profile, *nest);
    const double issue = model.issue * (1 - 2 / static_cast<double>(nest->iteration.path().size() + 1));
    ports += own * std::max(issue, model.seconds - 2 * model.streaming - model.core) / model.seconds;
  }
  std::vector<std::string> usual;
  for (const auto& [names, count] : groups) {  // a rare group had a short loop in it that the snapshots missed
    if (count > 0.3 * groups.at(most_voted(groups)))
      usual.push_back(fmt::format("{}", fmt::join(names, " with ")));
  }
  return {finding.suggest(
      profile, "loop-fusion", std::min(1.0, overlapped(memory, ports) / finding.samples()),
      "Loops that follow each other pass over the same arrays, which outgrow a core's own cache.",
      fmt::format(
          "Fuse {}. No dependence that forbids it shows in the samples, but check the code between them.",
          fmt::join(usual, ". Fuse ")))};
}

}  // namespace metrikos::advise
