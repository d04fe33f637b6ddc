// The two sources of profiles. Each throws InputError, saying what to do, when it cannot give one.
//
// A kernel or a case that cannot be advised on gives a profile with a note and no routines, unless none can.
#pragma once

#include "metrikos/advise/profile.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::advise {

/// Runs the program under Linux perf. Our own suites give a profile for each case, of its timed rounds alone.
///
/// An instruction's figures are `library`, its samples inside what it called; `kernel`, those in a page fault;
/// `waited_for`, those that other threads spent at a barrier meanwhile; and `executed`, a hardware counter's
/// instructions. A profile's are `threads`, `sample_seconds`, a case's `ceiling_fraction`, the `launch_seconds`
/// of short Kokkos kernels, and the `launch_share` of the time that goes to starting and ending them.
std::vector<Profile> profile_on_cpu(const os::Command& program, double most_bytes);

/// A profile for each costly kernel of an Nsight Compute report. Figures keep its names.
std::vector<Profile> read_ncu_report(const std::string& file);

/// Runs the program twice: to time every launch, and then to profile the costly kernels.
std::vector<Profile> profile_on_gpu(const os::Command& program);

/// From the text of `ncu --import` for the first launch of a kernel: its pages `source` and `raw`, as CSV.
Profile parse_ncu_pages(const std::string& source, const std::string& raw);

}  // namespace metrikos::advise
