// One model for what a profiler saw, on a CPU or a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "metrikos/io/text.hpp"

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
  std::string guard, opcode, operands;  ///< the guard is a GPU's predicate
  std::string encoding;                 ///< x86's machine code, which holds all operands but a call's name
  std::optional<std::uint64_t> target;  ///< of a branch
  bool falls_through = true;
  Place place;         ///< the innermost that is not in a library's header
  std::string header;  ///< the library's header that it was inlined from, if any
  double samples = 0;  ///< on a CPU, with those of any library that it called
  Figures figures;
  int loop = -1;  ///< the innermost
};

struct Loop {
  std::vector<int> body;  ///< instructions, in order of address
  int head = 0;
  bool innermost = true;

  bool contains(int instruction) const { return std::binary_search(body.begin(), body.end(), instruction); }
};

/// A thread's general registers just before an instruction, in x86-64's order, and then where its
/// binary was loaded.
struct Snapshot {
  int thread = 0, instruction = 0;
  double time = 0;
  bool follows = false;  ///< the thread's previous snapshot is the previous one of this routine
  std::array<std::uint64_t, 17> registers = {};
};

struct Routine {
  std::string name;
  std::vector<Instruction> code;
  std::vector<std::vector<int>> predecessors = {};
  std::vector<Loop> loops = {};
  std::vector<Snapshot> snapshots = {};  ///< by thread, then by time
  std::string flags = {};                ///< the compiler's, where it recorded them
  bool is_library_code = false;          ///< all of it is from libraries' headers; its place is its caller's
};

/// A program, a case of one of our suites, or a kernel launch.
struct Profile {
  std::string name;
  bool on_gpu = false;
  double samples = 0;
  std::vector<Routine> routines = {};
  Figures figures = {};
  Figures short_launches = {};               ///< how many each Kokkos label had
  std::map<Place, std::string> source = {};  ///< lines that the profiler kept
  std::vector<std::string> notes = {};       ///< what the reader should know, such as why there are no routines
};

/// Calls `make` for each name, and turns its InputError into a note. Throws the first if every call fails.
std::vector<Profile> profiles_or_notes(const std::vector<std::string>& names,
                                       const std::function<Profile(std::size_t)>& make);

/// Fills the predecessors and the natural loops, from the branches.
void find_loops(Routine& routine);

/// The first instruction at or after an address, or the number of them if there is none.
std::size_t first_from(const Routine& routine, std::uint64_t address);

/// The instructions that can come next.
std::vector<int> successors_of(const Routine& routine, int instruction);

/// The samples on each line.
std::map<Place, double> samples_by_line(const Profile& profile);

/// Whether a file is the system's, the compiler's, Kokkos's or CUDA's, and so not the user's to change.
bool is_library_header(const std::string& file);

/// Gives each instruction with no place that of the nearest one that has a place, in its own loop if possible.
void fill_places(Routine& routine);

/// Whether the whole text matches a regular expression.
bool matches(const std::string& text, const std::string& pattern);

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

using io::starts_with;

/// The first key with the largest value. The map must not be empty.
template <class Key>
const Key& most_voted(const std::map<Key, double>& votes) {
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(votes.begin(), votes.end(), fewer)->first;
}

}  // namespace metrikos::advise
