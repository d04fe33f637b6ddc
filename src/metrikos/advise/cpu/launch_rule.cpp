// Many short Kokkos kernels or fences.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "metrikos/advise/cpu/rules.hpp"

namespace metrikos::advise {

Suggestion judge_launches(const Profile& profile) {
  Figures kernels = profile.short_launches;
  const double fences = kernels("Kokkos::fence");
  kernels.erase("Kokkos::fence");
  const double most = kernels.empty() ? 1 : kernels(most_voted(kernels));
  double launches = 0;
  std::vector<std::string> labels;
  for (const auto& [label, count] : kernels) {
    launches += count;
    if (count >= 0.1 * most) labels.push_back(label.empty() ? "a kernel with no label" : label);
  }
  if (labels.empty()) labels = {"Kokkos::fence"};
  // Samples do not tell a kernel's prologue from its work. Fused kernels also share their loop and their loads.
  const bool fuses = launches >= 1.5 * most;
  const double share = profile.figures("launch_share"), unseen = (fuses ? 0.4 : 0.2) * share;
  Finding finding;
  finding.add({}, (share + std::min(unseen, (1 - share) / 2)) * profile.samples);
  for (const Routine& routine : profile.routines) {
    for (const Instruction& own : routine.code)
      finding.add(own, 0, (own.samples + 0.01) * (1 + kernels(own.place.function)));
  }
  Suggestion suggestion = finding.suggest(
      profile, "launch-overhead", fuses ? most / launches : 0.1,
      fmt::format(
          "{} goes to starting and ending about {:.0f} kernels{}, which take {:.1f} microseconds each: {}.",
          share_of_time(profile, share * profile.samples), launches,
          fences > 0 ? fmt::format(" and {:.0f} fences", fences) : "",
          1e6 * profile.figures("launch_seconds") / (launches + fences), fmt::join(labels, ", ")),
      fuses ? "Fuse these kernels into one. Where one needs all of another's results, run both in one team, "
              "with a barrier between them."
            : "Give each launch the work of ten or more: move the loop around it into the kernel.");
  if (fences > 0) suggestion.change += " Keep a fence only where the host reads a result.";
  suggestion.place.function = fmt::to_string(fmt::join(labels, ", "));
  return suggestion;
}

}  // namespace metrikos::advise
