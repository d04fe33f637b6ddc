#include "metrikos/advise/cpu/iteration.hpp"

#include "metrikos/advise/cpu/costs.hpp"

namespace metrikos::advise {
namespace {

constexpr std::size_t longest_path = 2000;

/// The samples from an instruction to the next branch. A call that has none is an error's path, such as sqrt's.
double block_samples(const Routine& routine, int first) {
  double samples = 0;
  for (std::size_t k = first; k < routine.code.size(); ++k) {
    const Instruction& instruction = routine.code[k];
    samples += instruction.opcode == "call" && instruction.samples == 0 ? -0.5 : instruction.samples;
    if (instruction.target || !instruction.falls_through) break;
  }
  return samples;
}

bool extend_to_head(const Routine& routine, const Loop& loop, std::vector<int>& path, std::set<int>& tried) {
  std::vector<int> next = successors_of(routine, path.back());
  const auto is_atomic = [&](int own) { return decode(routine.code[own]).is_atomic; };
  const bool retries = path.size() > 2 && std::any_of(path.end() - 3, path.end(), is_atomic);  // which is rare
  if (next.size() == 2 && !retries && block_samples(routine, next[1]) > block_samples(routine, next[0]))
    std::swap(next[0], next[1]);
  for (const int own : next) {
    if (own == loop.head) return true;
    if (!loop.contains(own) || path.size() == longest_path || !tried.insert(own).second) continue;
    path.push_back(own);
    if (extend_to_head(routine, loop, path, tried)) return true;
    path.pop_back();
  }
  return false;
}

/// Those that are not measured are typical of processors since 2015, as are the ports in issue_cycles().
double latency_of(const std::string& opcode) {
  if (matches(opcode, "v?(div|sqrt)[sp][sd]|i?div")) return 14;
  if (matches(opcode, "v?(add|sub|min|max)[sp][sd]")) return core_speed().sum;
  if (matches(opcode, "v?mul[sp][sd]")) return core_speed().product;
  if (matches(opcode, "v?(fn?m\\w+[sp][sd]|cvt.*)")) return 4;
  return matches(opcode, "i?mul.?") ? 3 : matches(opcode, "v?mov.*") ? 0 : 1;
}

}  // namespace

Iteration::Iteration(const Routine& routine, int loop) : routine_(routine), loop_(loop) {
  if (loop < 0) return;
  std::vector<int> path = {routine.loops[loop].head};
  std::set<int> tried;
  if (!extend_to_head(routine, routine.loops[loop], path, tried)) return;
  for (const int own : path) {
    positions_[own] = path_.size();
    path_.push_back({own, decode(routine.code[own]), routine.code[own].loop != loop});
  }
  const auto on_path = std::find_if(routine.snapshots.begin(), routine.snapshots.end(),
                                    [&](const Snapshot& own) { return positions_.count(own.instruction) > 0; });
  const bool sampled = on_path != routine.snapshots.end();
  steps_ =
      emulate(path_, sampled ? positions_[on_path->instruction] : 0, sampled ? *on_path : Snapshot(), 4, 1);
}

std::optional<std::size_t> Iteration::position_of(int instruction) const {
  const auto found = positions_.find(instruction);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<int> Iteration::sources_of(int step) const {
  std::vector<int> sources(steps_[step].address_sources.begin(), steps_[step].address_sources.end());
  for (const TracedValue& input : steps_[step].inputs) sources.push_back(input.source);
  sources.erase(std::remove(sources.begin(), sources.end(), -1), sources.end());
  return sources;
}

bool Iteration::depends(const std::vector<int>& steps, int on) const {
  std::set<int> open(steps.begin(), steps.end());
  while (!open.empty() && *open.rbegin() > on) {
    const std::vector<int> sources = sources_of(*open.rbegin());
    open.erase(*open.rbegin());
    open.insert(sources.begin(), sources.end());
  }
  return open.count(on) > 0;
}

bool Iteration::has_constant_source(std::size_t position) const {
  return steps_[step_of(2, position)].inputs.at(0).bits == steps_[step_of(3, position)].inputs.at(0).bits;
}

bool Iteration::carries(std::size_t position) const {
  return depends({step_of(3, position)}, step_of(2, position));
}

bool Iteration::chases(std::size_t position) const {
  const auto [base, index] = steps_[step_of(3, position)].address_sources;
  return depends({base, index}, step_of(2, position));
}

bool Iteration::is_indirect(std::size_t position) const {
  const auto [base, index] = steps_[step_of(3, position)].address_sources;
  for (std::size_t k = 0; k < position; ++k) {
    if (moves(k) && depends({base, index}, step_of(3, k))) return true;
  }
  return false;
}

bool Iteration::only_feeds(std::size_t position, const std::string& opcodes) const {
  std::set<int> copies = {step_of(2, position)};
  for (int step = step_of(2, position) + 1; step < static_cast<int>(steps_.size()); ++step) {
    const std::vector<int> sources = sources_of(step);
    if (std::none_of(sources.begin(), sources.end(), [&](int own) { return copies.count(own) > 0; })) continue;
    const std::size_t user = step % path_.size();
    const Decoded& decoded = path_[user].decoded;
    if (matches(at(user).opcode, "v?(mov|cvts.2s).*") && (!decoded.stores || decoded.memory->base == rsp)) {
      copies.insert(step);
    } else if (!matches(at(user).opcode, opcodes)) {
      return false;
    }
  }
  return true;
}

bool Iteration::has_recurrence() const {
  for (std::size_t k = 0; k < path_.size(); ++k) {
    if (!carries(k)) continue;
    const std::string& opcode = at(k).opcode;
    const std::vector<TracedValue>& inputs = steps_[step_of(3, k)].inputs;
    if (matches(opcode, "vfn?m(add|sub)\\d+..")) {  // a sum only if neither factor is carried
      const std::size_t addend = contains(opcode, "231") ? 2 : contains(opcode, "213") ? 0 : 1;
      if (depends({inputs.at((addend + 1) % 3).source, inputs.at((addend + 2) % 3).source}, step_of(2, k)))
        return true;
    } else if (!matches(opcode, "v?p?(add|sub|min|max|mov|inc|dec|lea|cdqe).*")) {
      return true;
    }
    if (!matches(opcode, "v?(add|sub|min|max|fn?m).*[sp][sd]")) continue;
    for (std::size_t store = 0; store < path_.size(); ++store) {  // a running sum that is kept at every step
      if (path_[store].decoded.stores && moves(store) && depends({step_of(3, store)}, step_of(2, k)))
        return true;
    }
  }
  return false;
}

bool Iteration::has_calls(bool counting_libraries) const {
  return std::any_of(path_.begin(), path_.end(), [&](const PathEntry& entry) {
    const Instruction& own = routine_.code[entry.instruction];
    return own.opcode == "call" && (counting_libraries || own.figures("library") == 0);
  });
}

bool Iteration::has_reduction() const {
  for (std::size_t k = 0; k < path_.size(); ++k) {
    if (matches(at(k).opcode, "v?(add|sub|min|max|fn?m).*[sp][sd]") && carries(k)) return true;
  }
  return false;
}

Iteration::Flow Iteration::flow() const {
  std::vector<int> loaded_in(steps_.size(), 4);  // the iteration of the oldest element behind each result
  Flow flow;
  for (int step = step_of(2, 0); step < step_of(4, 0); ++step) {
    const std::size_t k = step % path_.size();
    const Decoded& decoded = path_[k].decoded;
    if (decoded.memory && !decoded.stores && moves(k)) loaded_in[step] = step < step_of(3, 0) ? 2 : 3;
    for (const int source : sources_of(step)) loaded_in[step] = std::min(loaded_in[step], loaded_in[source]);
    if (step < step_of(3, 0) || loaded_in[step] == 4) continue;
    if (loaded_in[step] == 2 && (!decoded.stores || moves(k)))
      (carries(k) ? flow.reduces : flow.looks_back) = true;
    for (std::size_t j = 0; j < decoded.sources.size(); ++j) {
      const Operand& source = decoded.sources[j];
      if (source.kind != Operand::Kind::immediate &&
          steps_[step].inputs[j].bits == steps_[step_of(2, k)].inputs[j].bits)
        flow.takes_scalar = true;
    }
  }
  return flow;
}

std::vector<std::size_t> Iteration::exit_tests() const {
  std::vector<std::size_t> tests;
  std::size_t last_test = 0;
  for (std::size_t k = 0; k < path_.size(); ++k) {
    if (matches(at(k).opcode, "cmp|test|add|sub|inc|dec|and|v?u?comis.")) last_test = k;
    const std::vector<int> next = successors_of(routine_, path_[k].instruction);
    if (std::any_of(next.begin(), next.end(), [&](int own) { return !covers(own); }))
      tests.push_back(last_test);
  }
  return tests;
}

void Iteration::repeat(const Iteration& nested, double trips) {
  for (const auto& [instruction, inner] : nested.positions_) {
    if (positions_.count(instruction) == 0) continue;
    path_[positions_[instruction]].issued *= trips;
    path_[positions_[instruction]].chained *= nested.carries(inner) ? trips : 1;
  }
}

double Iteration::chain_cycles(const Replaced& replaced) const {
  constexpr double load_latency = 5, libm_latency = 50;
  std::vector<double> ready(steps_.size());
  for (std::size_t k = 0; k < steps_.size(); ++k) {
    const std::size_t position = k % path_.size();
    const bool loads = path_[position].decoded.memory.has_value();
    for (const int source : steps_[k].address_sources) {
      if (source >= 0) ready[k] = std::max(ready[k], ready[source] + (loads ? load_latency : 0));
    }
    for (const TracedValue& input : steps_[k].inputs) {
      if (input.source < 0) continue;
      const Decoded& source = path_[input.source % path_.size()].decoded;  // a spill goes with its call
      const bool is_forwarded = source.stores && (replaced.empty() || source.memory->base != rsp);
      ready[k] = std::max(ready[k], ready[input.source] + (is_forwarded ? load_latency : 0));
    }
    const double latency = callee_of(at(position)).empty() ? latency_of(at(position).opcode) : libm_latency;
    ready[k] += path_[position].chained * (replaced.count(position) > 0 ? 4 : latency);
    if (replaced.count(position) > 0 && path_[position].decoded.stores) ready[k] = 0;  // a register will do
  }
  double longest = 0;
  for (std::size_t k = 0; k < path_.size(); ++k) {
    if (carries(k)) longest = std::max(longest, ready[step_of(3, k)] - ready[step_of(2, k)]);
  }
  return longest;
}

double Iteration::divider_cycles(const Replaced& replaced) const {
  double cycles = 0;
  for (std::size_t k = 0; k < path_.size(); ++k) {
    if (latency_of(at(k).opcode) <= 4 || replaced.count(k) > 0) continue;
    const double width = std::max(1.0, path_[k].decoded.width / 16.0);
    const double each = at(k).opcode.back() == 's' ? 3 : matches(at(k).opcode, "v?div.d") ? 4 : 6;
    cycles += path_[k].issued * width * each;
  }
  return cycles;
}

double Iteration::issue_cycles() const {
  double all = 0, loads = 0, stores = 0, arithmetic = 0;
  for (std::size_t k = 0; k < path_.size(); ++k) {
    const Decoded& decoded = path_[k].decoded;
    all += path_[k].issued;
    (decoded.stores ? stores : loads) += path_[k].issued * (decoded.gathers() ? 8 : decoded.memory ? 1 : 0);
    arithmetic += latency_of(at(k).opcode) > 1 ? path_[k].issued : 0;
  }
  return std::max(1.0, std::max({all, 2 * loads, 4 * stores, 2 * arithmetic}) / core_speed().width);
}

}  // namespace metrikos::advise
