#include "metrikos/advise/gpu/sass.hpp"

#include <numeric>
#include <regex>
#include <set>

namespace metrikos::advise {
namespace {

using Registers = std::set<std::string>;

/// By its opcode without the modifiers.
bool is_among(const Instruction& instruction, const std::string& names) {
  return matches(instruction.opcode.substr(0, instruction.opcode.find('.')), names);
}

/// A wide operand is named by the first of `width` registers.
void add_registers(const std::string& text, int width, Registers& all) {
  static const std::regex name(R"(\b(U?[RP])(\d+)(\.64)?)");
  for (std::sregex_iterator found(text.begin(), text.end(), name), end; found != end; ++found) {
    const int count = found->str(1).back() == 'P' ? 1 : (*found)[3].matched ? 2 : width;
    for (int k = 0; k < count; ++k) all.insert(found->str(1) + std::to_string(std::stoi(found->str(2)) + k));
  }
}

struct RegisterUse {
  Registers written, read;
};

RegisterUse register_use_of(const Instruction& instruction) {
  const bool doubles = is_among(instruction, "DADD|DMUL|DFMA|DSETP|DMNMX");
  const bool to_double =
      starts_with(instruction.opcode, "I2F.F64") || starts_with(instruction.opcode, "F2F.F64");
  const int data = contains(instruction.opcode, ".128")             ? 4
                   : contains(instruction.opcode, ".64") || doubles ? 2
                                                                    : 1;
  const bool stores = is_among(instruction, "ST|STG|STS|STL|RED|REDG|LDGSTS");
  const bool no_result = stores || is_among(instruction, "BRA|EXIT|RET|CALL|BAR|WARPSYNC");
  // These write a predicate and then a second result.
  const bool two_results = contains(instruction.opcode, "SETP") ||
                           (is_among(instruction, "SHFL|ATOM|ATOMG") && starts_with(instruction.operands, "P"));
  std::size_t split = no_result ? 0 : instruction.operands.find(',');
  if (two_results && split != std::string::npos) split = instruction.operands.find(',', split + 1);
  split = std::min(split, instruction.operands.size());
  RegisterUse use;
  add_registers(instruction.operands.substr(0, split),
                contains(instruction.opcode, ".WIDE") || to_double || instruction.opcode == "CS2R" ? 2 : data,
                use.written);
  const std::string sources = instruction.operands.substr(split);
  const std::size_t address_end = stores ? sources.rfind(']') + 1 : 0;
  add_registers(instruction.guard + " " + sources.substr(0, address_end), 1, use.read);
  add_registers(sources.substr(address_end),
                stores || doubles                                   ? data
                : contains(instruction.opcode, "F64") && !to_double ? 2
                                                                    : 1,
                use.read);
  return use;
}

/// The instructions whose results `consumer` may read, along every path that leads to it.
std::vector<int> producers_of(const Routine& routine, const std::vector<RegisterUse>& uses, int consumer) {
  std::set<int> producers;
  for (const std::string& wanted : uses[consumer].read) {
    std::set<int> seen;
    for (std::vector<int> open = routine.predecessors[consumer]; !open.empty();) {
      const int i = open.back();
      open.pop_back();
      if (!seen.insert(i).second) continue;
      const bool writes = uses[i].written.count(wanted) > 0;
      if (writes) producers.insert(i);
      // A write under a predicate may not have happened.
      if (!writes || !routine.code[i].guard.empty())
        open.insert(open.end(), routine.predecessors[i].begin(), routine.predecessors[i].end());
    }
  }
  return {producers.begin(), producers.end()};
}

/// What an instruction puts through its unit.
double load_of(const Instruction& instruction) {
  return std::max({instruction.figures("Instructions Executed"), instruction.figures("L1 Wavefronts Shared"),
                   instruction.figures("L2 Theoretical Sectors Global") / 4});
}

Unit unit_of(const Instruction& own) {
  if (is_among(own, "LDG|STG|LD|ST|ATOM|ATOMG|RED|REDG|LDGSTS")) {
    return own.figures("L1 Wavefronts Shared") > own.figures("L2 Theoretical Sectors Global") ? Unit::shared
                                                                                              : Unit::global;
  }
  if (is_among(own, "LDL|STL")) return Unit::local;
  if (is_among(own, "LDS|STS|ATOMS|LDSM")) return Unit::shared;
  if (is_among(own, "TEX|TLD|TLD4|SULD|SUST")) return Unit::texture;
  if (is_among(own, "DADD|DMUL|DFMA|DSETP|DMNMX") || contains(own.opcode, "F64") || contains(own.opcode, "64H"))
    return Unit::fp64;
  if (is_among(own, "MUFU|S2R|I2F|F2I|F2F|SHFL|POPC|FLO|LDC")) return Unit::special;
  return is_among(own, "BAR") ? Unit::barrier : Unit::other;
}

}  // namespace

std::vector<Blame> blame_stalls(const Routine& routine) {
  using Units = std::set<Unit>;
  const std::vector<Instruction>& code = routine.code;
  std::vector<Blame> blames;
  std::vector<RegisterUse> uses;
  for (const Instruction& own : code) {
    blames.push_back({unit_of(own)});
    uses.push_back(register_use_of(own));
  }
  const auto of_units = [&](std::vector<int> list, const Units& units) {
    const auto is_other = [&](int i) { return units.count(blames[i].unit) == 0 || load_of(code[i]) == 0; };
    list.erase(std::remove_if(list.begin(), list.end(), is_other), list.end());
    return list;
  };
  // With no producer on these units, the stall was a write-after-read hazard on their last earlier instruction.
  const auto or_earlier = [&](const std::vector<int>& producers, int i, const Units& units) {
    std::vector<int> found = of_units(producers, units);
    while (found.empty() && i > 0) found = of_units({--i}, units);
    return found;
  };
  const auto move = [&](double samples, const std::vector<int>& causes, double Blame::*kind) {
    double total = 0;
    for (const int i : causes) total += load_of(code[i]);
    for (const int i : causes) blames[i].*kind += samples * load_of(code[i]) / total;
    return causes.empty() ? 0 : samples;
  };

  Figures queues;
  for (int i = 0; i < static_cast<int>(code.size()); ++i) {
    if (code[i].samples == 0) continue;
    const Figures& figures = code[i].figures;
    const std::vector<int> producers = producers_of(routine, uses, i);
    blames[i].active = figures("stall_selected") + figures("stall_not_selected");
    double moved = blames[i].active;
    moved += move(figures("stall_long_sb"),
                  or_earlier(producers, i, {Unit::global, Unit::local, Unit::texture}), &Blame::dependency);
    moved += move(figures("stall_short_sb"),
                  or_earlier(producers, i, {Unit::shared, Unit::special, Unit::fp64}), &Blame::dependency);
    moved += move(figures("stall_wait"), of_units(producers, {Unit::other, Unit::fp64}), &Blame::dependency);
    moved += move(figures("stall_barrier"), or_earlier({}, i, {Unit::barrier}), &Blame::other);
    for (const char* queue : {"stall_mio", "stall_lg", "stall_tex", "stall_drain"}) {
      queues[queue] += figures(queue);
      moved += figures(queue);
    }
    blames[i].other += std::max(0.0, code[i].samples - moved);
  }
  // A full queue stalls whichever instruction comes next, so its users share the blame by what they put
  // through it.
  std::vector<int> all(code.size());
  std::iota(all.begin(), all.end(), 0);
  move(queues("stall_mio"), of_units(all, {Unit::shared, Unit::special, Unit::global, Unit::local}),
       &Blame::other);
  move(queues("stall_lg") + queues("stall_drain"), of_units(all, {Unit::global, Unit::local}), &Blame::other);
  move(queues("stall_tex"), of_units(all, {Unit::texture, Unit::fp64}), &Blame::other);
  return blames;
}

}  // namespace metrikos::advise
