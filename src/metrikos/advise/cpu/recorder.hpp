// Running a program under Linux perf, and reading its samples.
#pragma once

#include <set>

#include "metrikos/advise/labels.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::advise {

struct Symbol {
  std::string file, name;
  bool operator<(const Symbol& other) const { return std::tie(file, name) < std::tie(other.file, other.name); }
};

struct Frame {
  const Symbol* symbol = nullptr;
  std::uint64_t offset = 0;
};

struct Sample {
  enum class Event { stack, registers, instructions };

  Event event = Event::stack;
  int thread = 0;
  double time = 0;
  double weight = 1;          ///< more where it also stands for a pause in the recording
  std::vector<Frame> frames;  ///< those in the user's binaries, innermost first
  bool in_library = false, in_kernel = false, waiting = false;
  bool launching = false, in_tool = false;       ///< in Kokkos's or OpenMP's own code; in our Kokkos tool
  std::array<std::uint64_t, 17> registers = {};  ///< the last is the instruction pointer
};

struct Recording {
  static constexpr double instructions_per_sample = 2'000'003;

  std::set<Symbol> symbols;
  std::vector<Sample> samples;  ///< in order of time
  double hertz = 0;             ///< of the stacks
  std::string rounds;           ///< the log of our own harness, if that is what ran
  std::vector<LabelledLaunch> launches;
  std::vector<std::string> notes;
};

/// Throws InputError if perf or the program fails.
Recording record(const os::Command& program, double most_bytes);

}  // namespace metrikos::advise
