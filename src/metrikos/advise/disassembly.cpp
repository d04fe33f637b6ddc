#include "metrikos/advise/disassembly.hpp"

#include <fmt/format.h>

#include <sstream>

#include "metrikos/io/process.hpp"

namespace metrikos::advise {
namespace {

Instruction parse_instruction(const std::string& line) {
  Instruction own;
  own.address = std::stoull(line, nullptr, 16);
  std::istringstream words(line.substr(line.find('\t')));
  words >> own.opcode;
  while (own.opcode == "lock" || own.opcode == "bnd" || own.opcode == "notrack" ||
         starts_with(own.opcode, "rep")) {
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
      io::output_of({"objdump", "--no-show-raw-insn", "--disassemble=" + symbol, "--", file}));
  for (std::string line; std::getline(lines, line);) {
    if (starts_with(line, "Disassembly") && !routine.code.empty()) break;
    if (line.find(":\t") != std::string::npos) routine.code.push_back(parse_instruction(line));
  }
  find_loops(routine);
  return routine;
}

bool is_library_header(const std::string& file) {
  return starts_with(file, "/usr/include/") || file.find("/include/c++/") != std::string::npos ||
         file.find("/lib/gcc/") != std::string::npos || file.find("/Kokkos_") != std::string::npos ||
         file.find("/hwy/") != std::string::npos;
}

/// addr2line gives an address, then a function and a place for each level of inlining, innermost first.
void add_places(const std::string& file, std::vector<Routine>& routines) {
  std::vector<Instruction*> all;
  std::string addresses;
  for (Routine& routine : routines) {
    for (Instruction& own : routine.code) addresses += fmt::format("{:#x}\n", all.emplace_back(&own)->address);
  }
  std::istringstream lines(io::output_of(
      {"addr2line", "--addresses", "--inlines", "--functions", "--demangle", "--exe=" + file}, addresses));
  std::size_t next = 0;
  Place* place = nullptr;
  for (std::string function, where; std::getline(lines, function);) {
    if (starts_with(function, "0x")) {
      place = &all.at(next++)->place;
    } else if (std::getline(lines, where) && place != nullptr &&
               (place->line == 0 || is_library_header(place->file))) {
      const std::size_t colon = where.rfind(':');
      *place = {function, where.substr(0, colon), std::atoi(where.c_str() + colon + 1)};
    }
  }
}

}  // namespace

std::vector<Routine> disassemble(const std::string& file, const std::vector<std::string>& symbols) {
  std::vector<Routine> routines;
  routines.reserve(symbols.size());
  for (const std::string& symbol : symbols) routines.push_back(read_routine(file, symbol));
  add_places(file, routines);
  return routines;
}

}  // namespace metrikos::advise
