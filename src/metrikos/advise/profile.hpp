// One model for what a profiler saw, on a CPU or a GPU.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace metrikos::advise {

struct Place {
  std::string function, file;
  int line = 0;

  bool operator<(const Place& other) const { return std::tie(file, line) < std::tie(other.file, other.line); }
};

/// Numbers by name. One that the profiler did not give is 0.
struct Figures : std::map<std::string, double> {
  double operator()(const std::string& name) const {
    const auto found = find(name);
    return found == end() ? 0 : found->second;
  }
};

struct Instruction {
  std::uint64_t address = 0;
  std::string guard, opcode, operands;  ///< the guard is a GPU's predicate, or x86's `lock`
  std::optional<std::uint64_t> target;  ///< of a branch
  bool falls_through = true;
  Place place;         ///< the innermost that is not in a library's header
  double samples = 0;  ///< on a CPU, with those of any library that it called
  Figures figures;
  int loop = -1;  ///< the innermost
};

struct Loop {
  std::vector<int> body;  ///< instructions, in order of address
  bool innermost = true;
};

struct Routine {
  std::string name;
  std::vector<Instruction> code;
  std::vector<std::vector<int>> predecessors = {};
  std::vector<Loop> loops = {};
};

/// A program, a case of one of our suites, or a kernel launch.
struct Profile {
  std::string name;
  bool on_gpu = false;
  double samples = 0;
  std::vector<Routine> routines = {};
  Figures figures = {};
  std::map<Place, std::string> source = {};  ///< lines that the profiler kept
};

/// Fills the predecessors and the natural loops, from the branches.
void find_loops(Routine& routine);

/// The samples on each line.
std::map<Place, double> samples_by_line(const Profile& profile);

inline bool starts_with(const std::string& text, const std::string& prefix) {
  return text.rfind(prefix, 0) == 0;
}

}  // namespace metrikos::advise
