// The labels of Kokkos kernels, which a profiler knows only as `operator()`.
#pragma once

#include "metrikos/advise/profile.hpp"

namespace metrikos::advise {

struct LabelledLaunch {
  double start = 0, end = 0;  ///< on the monotonic clock
  double count = 1;           ///< of the launches that it stands for
  std::string label;          ///< empty if it has none
};

/// Has the programs that are started from now on load labels_tool.cpp, which logs launches to the file. A tool
/// that the user has chosen is left in place.
void ask_for_labels(const std::string& program, const std::string& log);

/// In order of time.
std::vector<LabelledLaunch> read_launches(const std::string& log);

/// The literal label of the `parallel_for` or its kin that is written around the routine's busiest line, or
/// around any other of its lines. Empty if there is none.
std::string label_in_source(const Routine& routine);

/// Nothing unless the text is a mangled name.
std::optional<std::string> demangled(const std::string& symbol);

}  // namespace metrikos::advise
