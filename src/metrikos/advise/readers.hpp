// The two sources of profiles. Each throws InputError, saying what to do, when it cannot give one.
#pragma once

#include "metrikos/advise/profile.hpp"
#include "metrikos/io/process.hpp"

namespace metrikos::advise {

/// Runs the program under Linux perf. Our own suites give a profile for each case, of its timed rounds alone.
///
/// An instruction's figures are `library`, its samples inside what it called, and `waited_for`, those that
/// other threads spent at a barrier meanwhile. A profile's are `threads` and, for a case, `ceiling_fraction`.
std::vector<Profile> profile_on_cpu(const io::Command& program);

/// A profile for each kernel of an Nsight Compute report. Figures keep its names.
std::vector<Profile> read_ncu_report(const std::string& file);

std::vector<Profile> profile_on_gpu(const io::Command& program);

/// From the text of `ncu --import` for the first launch of a kernel: its pages `source` and `raw`, as CSV.
Profile parse_ncu_pages(const std::string& source, const std::string& raw);

}  // namespace metrikos::advise
