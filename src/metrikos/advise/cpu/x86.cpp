#include "metrikos/advise/cpu/x86.hpp"

#include <algorithm>
#include <numeric>

namespace metrikos::advise {
namespace {

using Operation = Decoded::Operation;

Operand register_operand(int number, int bytes) { return {Operand::Kind::in_register, number, bytes}; }

/// From a name such as "eax", "r10d" or "ymm3". One that is not followed, such as "st", has the number -1.
Operand register_named(const std::string& name) {
  if (matches(name, "[xyz]mm\\d+"))
    return register_operand(first_vector + std::stoi(name.substr(3)), 16 << (name[0] - 'x'));
  if (matches(name, "k\\d")) return register_operand(first_mask + name[1] - '0', 8);
  if (matches(name, "r\\d+[dwb]?")) {
    return register_operand(std::stoi(name.substr(1)), name.back() == 'd'   ? 4
                                                       : name.back() == 'w' ? 2
                                                       : name.back() == 'b' ? 1
                                                                            : 8);
  }
  constexpr std::array stems = {"a[xlh]", "c[xlh]", "d[xlh]", "b[xlh]", "spl?", "bpl?", "sil?", "dil?"};
  for (int k = 0; k < 8; ++k) {
    if (matches(name, std::string("[re]?") + stems[k]))
      return register_operand(k, name[0] == 'r' ? 8 : name[0] == 'e' ? 4 : matches(name, ".*[lh]") ? 1 : 2);
  }
  return register_operand(-1, 8);
}

/// Splits at the commas that are outside parentheses, and drops masks in braces.
std::vector<std::string> split_operands(const std::string& text) {
  std::vector<std::string> parts(text.empty() ? 0 : 1);
  int parentheses = 0, braces = 0;
  for (const char c : text) {
    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    braces += c == '{' ? 1 : 0;
    if (c == ',' && parentheses == 0) {
      parts.emplace_back();
    } else if (braces == 0 && c != ' ' && c != '*') {
      parts.back() += c;
    }
    braces -= c == '}' ? 1 : 0;
  }
  return parts;
}

/// objdump's `comment` has the address that one relative to the instruction pointer stands for.
Operand parse_operand(const std::string& text, const std::string& comment) {
  const auto number = [](const char* digits) {
    return static_cast<std::int64_t>(std::strtoull(digits, nullptr, 16));
  };
  const std::size_t open = text.find('(');
  Operand operand;
  if (text.empty() || text[0] == '$' ||
      contains(text, "%fs:")) {  // a thread's own storage is taken as constant
    operand.value = text.empty() ? 0 : number(text.c_str() + 1);
    return operand;
  }
  if (text[0] == '%' && !contains(text, ":")) return register_named(text.substr(1, open - 1));
  operand.kind = Operand::Kind::in_memory;
  operand.value = number(contains(text, "%rip") ? comment.c_str() : text.c_str());
  if (open == std::string::npos) return operand;
  const std::vector<std::string> parts = split_operands(text.substr(open + 1, text.find(')') - open - 1));
  if (!parts.empty() && !parts[0].empty()) operand.base = register_named(parts[0].substr(1)).number;
  if (parts.size() > 1 && !parts[1].empty()) operand.index = register_named(parts[1].substr(1)).number;
  if (contains(text, "%rip")) operand.base = image_base;
  if (parts.size() > 2) operand.scale = std::atoi(parts[2].c_str());
  return operand;
}

int bytes_of_letter(char letter) { return letter == 'b' ? 1 : letter == 'w' ? 2 : letter == 'l' ? 4 : 8; }

int bytes_accessed(const Instruction& instruction, const std::vector<Operand>& operands) {
  const std::string& opcode = instruction.opcode;
  int widest = 0;
  for (const Operand& operand : operands) widest = std::max(widest, operand.bytes);
  if (matches(opcode, "mov[sz][bwl][wlq]")) return bytes_of_letter(opcode[4]);
  if (widest < 16) return widest > 0 ? widest : bytes_of_letter(opcode.back());
  if (contains(instruction.operands, "{1to")) return matches(opcode, ".*(pd|q)") ? 8 : 4;
  if (matches(opcode, "v?(mov[lh]p.|movq|p(insr|extr|broadcast)q|cvtt?sd2.*|cvtsi2s.q)") ||
      (opcode == "vmovddup" && widest == 16))
    return 8;
  if (matches(opcode, "v?(movd|p(insr|extr|broadcast)d|(insert|extract)ps|cvtt?ss2.*|cvtsi2s.l?)")) return 4;
  if (matches(opcode, "[^p][^p].*s[sd]|v?(p?gather|p?scatter).*"))
    return matches(opcode, ".*([sp]d|q)") ? 8 : 4;
  if (matches(opcode, "v(insert|extract|broadcast)[fi](128|64x2|32x4)")) return 16;
  if (matches(opcode, "v?(cvt(ps|dq)2pd|pmov[sz]x(bw|wd|dq)|(insert|extract)[fi](64x4|32x8))"))
    return widest / 2;
  return matches(opcode, "v?pmov[sz]x(bd|wq)") ? widest / 4 : widest;
}

Operation operation_of(const std::string& opcode) {
  static const std::vector<std::pair<std::string, Operation>> table = {
      {"j.*|nop.*|ret.*|endbr64|vzeroupper|prefetch.*|[lms]fence|pause|ud2|push.*|pop|leave", Operation::none},
      {"mov(abs)?[bwlq]?|movz[bw][wlq]", Operation::move},
      {"movs[bwl][wlq]|cltq", Operation::extend},
      {"lea[lq]?", Operation::address},
      {"(add|inc)[bwlq]?", Operation::add},
      {"(sub|dec|cmp)[bwlq]?", Operation::subtract},
      {"imul[lq]?", Operation::multiply},
      {"(shl|sal)[lqx]?", Operation::shift_left},
      {"shr[lqx]?", Operation::shift_right},
      {"sar[lqx]?", Operation::shift_signed},
      {"(and|test)[bwlq]?", Operation::bit_and},
      {"or[bwlq]?", Operation::bit_or},
      {"xor[bwlq]?", Operation::bit_xor},
      {"neg[lq]?", Operation::negate},
      {"call.*", Operation::call}};
  for (const auto& [pattern, operation] : table) {
    if (matches(opcode, pattern)) return operation;
  }
  return Operation::opaque;
}

/// A function of libm takes and gives its value in the first vector register.
Decoded decode_call(const Instruction& instruction) {
  Decoded decoded{Operation::call};
  for (const int number : {first_vector, rax, 1, rdx, 6, 7, 8, 9, 10, 11})
    decoded.results.push_back(register_operand(number, 8));
  for (int k = 1; k < 32; ++k) decoded.results.push_back(register_operand(first_vector + k, 8));
  if (matches(callee_of(instruction), math_functions + "|powf?")) decoded.sources = {decoded.results[0]};
  return decoded;
}

}  // namespace

bool Decoded::overwrites(int number) const {
  return number >= 0 && std::any_of(results.begin(), results.end(),
                                    [&](const Operand& operand) { return operand.number == number; });
}

Decoded decode(const Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  Decoded decoded{operation_of(opcode)};
  if (decoded.operation == Operation::none) return decoded;
  if (decoded.operation == Operation::call) return decode_call(instruction);
  const std::size_t hash = std::min(instruction.operands.find('#'), instruction.operands.size());
  const std::string comment = hash < instruction.operands.size() ? instruction.operands.substr(hash + 1) : "";
  std::vector<Operand> operands;
  for (const std::string& text : split_operands(instruction.operands.substr(0, hash)))
    operands.push_back(parse_operand(text, comment));
  if (opcode == "cltq")
    return {Operation::extend, {register_operand(rax, 4)}, {register_operand(rax, 8)}, {}, false, 4};
  if (matches(opcode, "cltd|cqto"))
    return {Operation::opaque, {register_operand(rax, 8)}, {register_operand(rdx, 8)}};
  if (operands.empty()) return {};
  decoded.bytes = bytes_accessed(instruction, operands);
  for (const Operand& operand : operands) {
    if (operand.kind == Operand::Kind::in_memory && decoded.operation != Operation::address)
      decoded.memory = operand;
  }
  decoded.sources = operands;
  decoded.results = {operands.back()};
  const bool is_vex =
      opcode[0] == 'v' || opcode[0] == 'k' || matches(opcode, "(shl|shr|sar|ror|mul)x|andn|bzhi|pdep|pext");
  if (matches(opcode, "(i?div|i?mul)[bwlq]?") && operands.size() == 1) {
    decoded.operation = Operation::opaque;
    decoded.sources.push_back(register_operand(rax, 8));
    decoded.results = {register_operand(rax, 8), register_operand(rdx, 8)};
  } else if (matches(opcode, "(cmp|test|bt)[bwlq]?|v?u?comis.|v?ptest|k(or)?test.")) {
    decoded.results = {register_operand(flags_register, decoded.bytes)};
  } else if (matches(opcode, "v?p?xor.*") && operands[0].number >= 0 &&
             operands[0].number == operands.at(1).number) {
    decoded.operation = Operation::move;
    decoded.sources = {Operand()};
  } else if (matches(opcode, "(inc|dec|shl|sal|shr|sar)[bwlq]?") && operands.size() == 1) {
    decoded.sources.insert(decoded.sources.begin(), Operand())->value = 1;
  } else if (matches(opcode, "set.*")) {
    decoded.sources = {register_operand(flags_register, 8)};
  } else if (matches(opcode, "(cmov|adc|sbb).*")) {
    decoded.sources.insert(decoded.sources.begin(), register_operand(flags_register, 8));
  } else if (matches(opcode, "v?(cvt|sqrt|rcp|rsqrt).*|v?movs[sd]|(mov|lea|popcnt|[lt]zcnt|bs[fr]).*") &&
             !matches(opcode, "mov[lh].*")) {
    decoded.sources.resize(
        1);  // what a scalar keeps of its destination's upper part is no input to the program
  } else if ((is_vex && !matches(opcode, "vfn?m.*")) ||
             (decoded.operation == Operation::multiply && operands.size() == 3)) {
    decoded.sources.pop_back();
  }
  decoded.stores =
      decoded.results[0].kind == Operand::Kind::in_memory || (decoded.memory && starts_with(opcode, "xchg"));
  return decoded;
}

std::string callee_of(const Instruction& instruction) {
  const std::string& text = instruction.operands;
  const std::size_t open = text.find('<');
  if (!starts_with(instruction.opcode, "call") || open == std::string::npos) return "";
  return text.substr(open + 1, text.find_first_of("@>", open) - open - 1);
}

double stall_samples(const Routine& routine, int instruction, int following) {
  const int last = std::min(instruction + following, static_cast<int>(routine.code.size()) - 1);
  std::vector<int> after(last - instruction);
  std::iota(after.begin(), after.end(), instruction + 1);
  if (last > instruction && routine.code[last].target &&
      matches(routine.code[last - 1].opcode, "(cmp|test).?")) {
    for (const int next : successors_of(routine, last))
      after.push_back(next);  // macro-fusion makes the two one operation
  }
  double samples = 0;
  for (const int k : after)
    samples += routine.code[k].samples - routine.code[k].figures("library") - routine.code[k].figures("kernel");
  return samples;
}

}  // namespace metrikos::advise
