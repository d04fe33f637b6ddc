#include "metrikos/advise/cpu/disassembly.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "metrikos/os/process.hpp"

namespace metrikos::advise {
namespace {

Instruction parse_instruction(const std::string& line) {
  Instruction own;
  own.address = std::stoull(line, nullptr, 16);
  std::istringstream words(line.substr(line.find('\t')));
  words >> own.opcode;
  while (own.opcode == "lock" || own.opcode == "bnd" || own.opcode == "notrack" || own.opcode == "cs" ||
         own.opcode == "ds" || own.opcode == "data16" || starts_with(own.opcode, "rep")) {
    own.guard = own.opcode;
    if (!(words >> own.opcode)) break;
  }
  std::getline(words >> std::ws, own.operands);
  if (starts_with(own.opcode, "j") && !starts_with(own.operands, "*"))
    own.target = std::strtoull(own.operands.c_str(), nullptr, 16);
  own.falls_through = !starts_with(own.opcode, "jmp") && !starts_with(own.opcode, "ret") && own.opcode != "ud2";
  return own;
}

Routine read_routine(const std::string& file, const std::string& symbol) {
  Routine routine{symbol, {}};
  std::istringstream lines(
      os::output_of({"objdump", "--no-show-raw-insn", "--disassemble=" + symbol, "--", file}));
  for (std::string line; std::getline(lines, line);) {
    if (starts_with(line, "Disassembly") && !routine.code.empty()) break;
    if (line.find(":\t") != std::string::npos) routine.code.push_back(parse_instruction(line));
  }
  find_loops(routine);
  return routine;
}

/// The compiler's name and flags for each source file's name, from the debugging information.
std::map<std::string, std::string> producers_of(const std::string& file) {
  std::istringstream lines(os::output_of({"readelf", "--debug-dump=info", "--dwarf-depth=1", "--", file}));
  std::map<std::string, std::string> producers;
  std::string producer;
  for (std::string line; std::getline(lines, line);) {
    const std::string value = line.substr(std::min(line.rfind(": ") + 2, line.size()));
    if (contains(line, "DW_AT_producer")) producer = value;
    if (contains(line, "DW_AT_name") && contains(producer, " -"))
      producers[value.substr(value.rfind('/') + 1)] = producer + " ";
  }
  return producers;
}

/// Those of the source file that the routine is from. One from a header could be from any, so it gets them all.
void add_flags(const std::string& file, std::vector<Routine>& routines) {
  static std::map<std::string, std::map<std::string, std::string>> by_binary;
  if (by_binary.count(file) == 0) by_binary[file] = producers_of(file);
  const std::map<std::string, std::string>& producers = by_binary[file];
  for (Routine& routine : routines) {
    std::set<std::string> own, all;
    for (const auto& [name, producer] : producers) all.insert(producer);
    for (const Instruction& each : routine.code) {
      const auto found = producers.find(each.place.file.substr(each.place.file.rfind('/') + 1));
      if (found != producers.end()) own.insert(found->second);
    }
    for (const std::string& producer : own.empty() ? all : own) routine.flags += producer;
  }
}

/// addr2line gives an address, then a function and a place for each level of inlining, innermost first.
void add_places(const std::string& file, std::vector<Routine>& routines) {
  std::vector<Instruction*> all;
  std::string addresses;
  for (Routine& routine : routines) {
    for (Instruction& instruction : routine.code)
      addresses += fmt::format("{:#x}\n", all.emplace_back(&instruction)->address);
  }
  std::istringstream lines(os::output_of(
      {"addr2line", "--addresses", "--inlines", "--functions", "--demangle", "--exe=" + file}, addresses));
  std::size_t next = 0;
  Instruction* instruction = nullptr;
  for (std::string function, where; std::getline(lines, function);) {
    if (starts_with(function, "0x")) {
      instruction = all.at(next++);
    } else if (std::getline(lines, where) && instruction != nullptr && instruction->place.line == 0) {
      const std::size_t colon = where.rfind(':');
      const Place place{function, where.substr(0, colon), std::atoi(where.c_str() + colon + 1)};
      if (!is_library_header(place.file)) {
        instruction->place = place;
      } else if (instruction->header.empty()) {
        instruction->header = place.file;
      }
    }
  }
  for (Routine& routine : routines) {
    fill_places(routine);
    routine.is_library_code =
        !routine.code.empty() && routine.code[0].place.line == 0 && !routine.code[0].header.empty();
  }
}

}  // namespace

std::vector<Routine> disassemble(const std::string& file, const std::vector<std::string>& symbols) {
  std::vector<Routine> routines;
  routines.reserve(symbols.size());
  for (const std::string& symbol : symbols) routines.push_back(read_routine(file, symbol));
  add_places(file, routines);
  add_flags(file, routines);
  return routines;
}

}  // namespace metrikos::advise
