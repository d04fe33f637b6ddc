// From perf's samples to a profile.
#include <fmt/format.h>

#include <cmath>
#include <iomanip>
#include <sstream>

#include "metrikos/advise/cpu/recorder.hpp"
#include "metrikos/advise/cpu/x86.hpp"
#include "metrikos/advise/readers.hpp"
#include "metrikos/core/error.hpp"

namespace metrikos::advise {
namespace {

constexpr std::size_t fewest_samples = 100;
constexpr double short_launch_seconds = 100e-6;  // a launch on a whole node takes a tenth of this
constexpr double cold_start_seconds = 3e-6;      // by which other threads lag, as they fetch the functor

/// A caller's frame points at or just before the instruction after the call.
int instruction_at(const Routine& routine, const Frame& frame, bool is_caller) {
  const std::uint64_t offset = frame.offset - (is_caller && frame.offset > 0 ? 1 : 0);
  return static_cast<int>(first_from(routine, routine.code[0].address + offset + 1)) - 1;
}

bool is_unoptimised(const Routine& routine) {
  return !routine.flags.empty() && !matches(routine.flags, ".* -O[^0].*");
}

class ProfileBuilder {
 public:
  /// From the samples between each start and its end.
  ProfileBuilder(const std::string& name, const Recording& recording, const std::map<double, double>& rounds)
      : recording_(recording), profile_{name} {
    for (const Sample& own : recording.samples) {
      const auto later = rounds.upper_bound(own.time);
      if (later == rounds.begin() || own.time >= std::prev(later)->second) continue;
      (own.event != Sample::Event::stack ? others_ : own.in_tool ? in_tool_ : stacks_).push_back(&own);
    }
    if (stacks_.size() < fewest_samples) {
      throw InputError(
          fmt::format("{} gave {} samples, and advice needs {}; give it more work, half a second at least",
                      name, stacks_.size(), fewest_samples));
    }
    profile_.samples = static_cast<double>(stacks_.size());
    profile_.notes = recording.notes;
    double weight = 0;
    std::map<int, double> by_thread;
    for (const Sample* own : stacks_) {
      weight += own->weight;
      by_thread[own->thread] += own->weight;
    }
    mean_weight_ = weight / profile_.samples;
    profile_.figures["sample_seconds"] = mean_weight_ / recording.hertz;
    for (const auto& [thread, own] : by_thread)
      profile_.figures["threads"] += own > 0.1 * weight / static_cast<double>(by_thread.size()) ? 1 : 0;
  }

  Profile build() {
    if (recording_.rounds.empty()) add_launches();
    std::map<const Symbol*, std::vector<Blamed>> by_symbol;
    std::map<const Symbol*, double> totals;
    for (std::size_t k = 0; k < stacks_.size(); ++k) {
      const Sample& blamed = stacks_[k]->waiting ? awaited(k) : *stacks_[k];
      if (blamed.frames.empty()) continue;
      by_symbol[blamed.frames[0].symbol].push_back(
          {&blamed, stacks_[k]->weight / mean_weight_, stacks_[k]->waiting});
      totals[blamed.frames[0].symbol] += stacks_[k]->weight / mean_weight_;
    }
    for (const auto& [symbol, blamed] : by_symbol) {
      if (totals[symbol] < 0.01 * profile_.samples) continue;
      Routine routine = disassemble(symbol->file, symbol->name);
      if (routine.code.empty()) continue;
      add_time(routine, blamed);
      if (routine.is_library_code) place_at_caller(routine, blamed);
      add_labels(routine, blamed);
      add_registers_and_counts(routine, symbol);
      profile_.routines.push_back(std::move(routine));
    }
    if (std::any_of(profile_.routines.begin(), profile_.routines.end(), is_unoptimised))
      profile_.notes.emplace_back(
          "It was compiled without optimisation, which hides its loops. Add -O2 or -O3 first.");
    if (samples_by_line(profile_).empty()) {
      throw InputError(profile_.name +
                       " has no line information where it spends its time; compile it and the libraries that "
                       "do its work with -g, keep the optimisation, and do not strip them");
    }
    return profile_;
  }

 private:
  struct Blamed {
    const Sample* sample;
    double weight;
    bool waited;
  };

  /// The launching thread also waits in OpenMP for a thread that has more work, which fusing would not mend.
  void add_launches() {
    double seconds = 0, launches = 0, waits = 1e-9;
    for (const LabelledLaunch& own : recording_.launches) {
      if (own.end - own.start > short_launch_seconds) continue;
      profile_.short_launches[own.label] += own.count;
      launches += own.count;
      seconds += own.count * (own.end - own.start);
    }
    std::map<int, double> launching, working, all;
    for (const Sample* own : stacks_) {
      launching[own->thread] += own->launching && !own->frames.empty() ? own->weight : 0;
      working[own->thread] += own->launching || own->waiting ? 0 : own->weight;
      all[own->thread] += own->weight;
      waits += own->waiting ? own->weight / mean_weight_ : 0;
    }
    const int thread = most_voted(launching);
    const double imbalance = working[most_voted(working)] - working[thread];
    const double overhead =
        std::max(launching[thread] - imbalance,
                 std::min(launching[thread], launches * cold_start_seconds * recording_.hertz));
    const double share = std::min(overhead, seconds * recording_.hertz) / all[thread];
    profile_.figures["launch_seconds"] = seconds;
    profile_.figures["launch_share"] = share;
    const double for_tool = static_cast<double>(in_tool_.size()) * (profile_.figures("threads") - 1);
    waits_for_work_ = std::max(0.0, 1 - (share * (profile_.samples - for_tool) + for_tool) / waits);
  }

  /// A barrier is no fault of the thread that waits: the time goes to what another thread was doing just then.
  const Sample& awaited(std::size_t k) const {
    for (std::size_t step = 1; step < 512; ++step) {
      for (const std::size_t other : {k + step, k - step}) {
        if (other >= stacks_.size() || std::abs(stacks_[other]->time - stacks_[k]->time) > 2 / recording_.hertz)
          continue;
        const Sample& sample = *stacks_[other];
        if (sample.thread != stacks_[k]->thread && !sample.waiting && !sample.frames.empty()) return sample;
      }
    }
    return *stacks_[k];
  }

  static Instruction& instruction_of(Routine& routine, const Sample& sample) {
    return routine.code[instruction_at(routine, sample.frames[0], sample.in_library)];
  }

  void add_time(Routine& routine, const std::vector<Blamed>& all) const {
    for (const auto& [sample, weight, waited] : all) {
      Instruction& instruction = instruction_of(routine, *sample);
      (waited ? instruction.figures["waited_for"] : instruction.samples) +=
          weight * (waited ? waits_for_work_ : 1);
      if (!waited && (sample->in_library || sample->in_kernel))
        instruction.figures[sample->in_library ? "library" : "kernel"] += weight;
    }
  }

  /// A template of a library, such as a hash table's lookup, belongs to the user's line that calls it most.
  static void place_at_caller(Routine& routine, const std::vector<Blamed>& all) {
    std::map<const Symbol*, Routine> callers;
    std::map<Place, double> votes;
    for (const Blamed& own : all) {
      for (auto frame = own.sample->frames.begin() + 1; frame != own.sample->frames.end(); ++frame) {
        const auto [caller, is_new] = callers.try_emplace(frame->symbol);
        if (is_new) caller->second = disassemble(frame->symbol->file, frame->symbol->name);
        if (caller->second.code.empty() || caller->second.is_library_code) continue;
        votes[caller->second.code[instruction_at(caller->second, *frame, true)].place] += own.weight;
        break;
      }
    }
    if (votes.empty()) return;
    for (Instruction& own : routine.code) own.place = most_voted(votes);
  }

  /// A loop takes the label of the kernel that was running at most of its samples.
  void add_labels(Routine& routine, const std::vector<Blamed>& all) const {
    const std::vector<LabelledLaunch>& launches = recording_.launches;
    std::map<int, std::map<std::string, double>> votes;
    for (const Blamed& own : all) {
      const auto later =
          std::upper_bound(launches.begin(), launches.end(), own.sample->time,
                           [](double time, const LabelledLaunch& launch) { return time < launch.start; });
      if (later != launches.begin() && own.sample->time < later[-1].end)
        ++votes[instruction_of(routine, *own.sample).loop][later[-1].label];
    }
    const std::string written = launches.empty() ? label_in_source(routine) : "";
    for (Instruction& own : routine.code) {
      std::string& function = own.place.function;
      const bool is_body = contains(function, "operator()");
      const std::string label = votes.count(own.loop) > 0 ? most_voted(votes[own.loop])
                                : is_body                 ? written
                                                          : "";
      if (!label.empty()) function = is_body ? label : label + ", in " + function;
      if (label.empty() && is_body && contains(routine.name, "6Kokkos4Impl"))
        function = "a Kokkos kernel with no label";
      if (starts_with(function, "operator()")) function = "a lambda";
    }
  }

  void add_registers_and_counts(Routine& routine, const Symbol* symbol) const {
    std::map<int, double>
        last_here;  // the time of each thread's previous snapshot, if that was in this routine
    for (const Sample* sample : others_) {
      const bool here = !sample->frames.empty() && sample->frames[0].symbol == symbol;
      const int at = here ? instruction_at(routine, sample->frames[0], false) : 0;
      if (sample->event == Sample::Event::instructions) {
        if (here) routine.code[at].figures["executed"] += sample->weight * Recording::instructions_per_sample;
        continue;
      }
      if (here) {
        routine.snapshots.push_back({sample->thread, at, sample->time,
                                     sample->time - last_here[sample->thread] < 1e-3, sample->registers});
        routine.snapshots.back().registers.back() -= routine.code[at].address;
      }
      last_here[sample->thread] = here ? sample->time : 0;
    }
    std::stable_sort(routine.snapshots.begin(), routine.snapshots.end(),
                     [](const Snapshot& a, const Snapshot& b) { return a.thread < b.thread; });
  }

  const Recording& recording_;
  Profile profile_;
  std::vector<const Sample*> stacks_, others_, in_tool_;  ///< the last are no part of an ordinary run
  double mean_weight_ = 1;
  double waits_for_work_ = 1;  ///< the share of the waiting that is not for launches
};

/// The harness logs a line for each case: its name, its share of the ceiling, and each round's start and end.
std::vector<Profile> profiles_of_cases(const Recording& recording) {
  std::vector<std::string> names;
  std::map<std::string, std::string> lines;
  std::istringstream log(recording.rounds);
  for (std::string name, line; std::getline(log >> std::quoted(name), line);) {
    if (lines.emplace(name, line).second) names.push_back(name);  // a repeated one is another rank's
  }
  return profiles_or_notes(names, [&](std::size_t k) {
    std::istringstream words(lines[names[k]]);
    double fraction = 0;
    words >> fraction;
    std::map<double, double> rounds;
    for (double start = 0, end = 0; words >> start >> end;) rounds[start] = end;
    Profile profile = ProfileBuilder(names[k], recording, rounds).build();
    profile.figures["ceiling_fraction"] = fraction;
    return profile;
  });
}

}  // namespace

std::vector<Profile> profile_on_cpu(const os::Command& program, double most_bytes) {
  os::require_program("perf", "linux-perf (Debian) or linux-tools-generic (Ubuntu), or load its module");
  const Recording recording = record(program, most_bytes);
  if (!recording.rounds.empty()) return profiles_of_cases(recording);
  return {ProfileBuilder(program[0], recording, {{0.0, HUGE_VAL}}).build()};
}

}  // namespace metrikos::advise
