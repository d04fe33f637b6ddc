#include "metrikos/advise/cpu/recorder.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <chrono>
#include <cmath>
#include <fstream>
#include <future>
#include <sstream>

#include "metrikos/core/error.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::advise {
namespace {

/// Frequent enough to see a pointer move through a few MB. These samples have no stack, so they are small.
constexpr int register_hertz = 3989;

/// Patterns for the names of libraries, and for the symbols of Kokkos that are no kernel's.
const std::string
    openmp = "lib(gomp|i?omp).*",
    mpi = "(lib(mpi|open-pal|open-rte|pmix|uc[pst]|fabric)|mca_).*",
    other_libraries =
        R"((\[|ld-|lib(m|mvec|c|pthread|stdc\+\+|c\+\+|gcc_s|gfortran|imf|svml|kokkos\w*)[.-]).*)",
    kokkos_runtime = R"(_ZNK?6Kokkos(4Impl)?\d+(Tools|OpenMP|Serial|SharedAlloc|HostThreadTeamData|fence).*)",
    tool_calls = R"(_ZN6Kokkos5Tools\d+(begin|end)[A-Z].*)";

/// From "ADDRESS SYMBOL+OFFSET (FILE)".
void add_frame(const std::string& text, Sample& sample, std::set<Symbol>& symbols) {
  std::istringstream words(text);
  std::string address, name, file;
  std::getline(words >> address >> name >> std::ws, file);
  if (file.size() <= 2) return;
  file = file.substr(1, file.rfind(')') - 1);
  const std::size_t plus = name.rfind("+0x");
  const std::string library = file.substr(file.rfind('/') + 1);
  const bool is_runtime = matches(library, openmp + "|" + mpi);
  sample.in_tool |= library == "libmetrikos_labels.so" || matches(name, tool_calls);
  sample.launching |= sample.frames.empty() && (matches(library, openmp) || matches(name, kokkos_runtime));
  if (!is_runtime && !matches(library, other_libraries) && plus != std::string::npos &&
      !contains(name, "@plt")) {
    sample.frames.push_back({&*symbols.insert({file, name.substr(0, plus)}).first,
                             std::stoull(name.substr(plus + 1), nullptr, 16)});
  } else if (sample.frames.empty()) {
    sample.waiting |= is_runtime;
    (starts_with(address, "ffff") && address.size() == 16 ? sample.in_kernel : sample.in_library) = true;
  }
}

void add_registers(const std::string& text, Sample& sample) {
  constexpr std::array names = {"AX", "CX",  "DX",  "BX",  "SP",  "BP",  "SI",  "DI", "R8",
                                "R9", "R10", "R11", "R12", "R13", "R14", "R15", "IP"};
  for (std::size_t k = 0; k < names.size(); ++k) {
    const std::string key = fmt::format(" {}:", names[k]);
    if (const std::size_t at = text.find(key); at != std::string::npos)
      sample.registers[k] = std::strtoull(text.c_str() + at + key.size(), nullptr, 16);
  }
}

/// `perf script` gives "THREAD TIME: EVENT:". Then come a frame and the registers on the same line, or a stack
/// with an indented line for each frame.
void parse_samples(std::istream& lines, Recording& recording) {
  std::vector<Sample>& samples = recording.samples;
  for (std::string line; std::getline(lines, line);) {
    if (starts_with(line, "\t") && !samples.empty()) add_frame(line, samples.back(), recording.symbols);
    std::istringstream words(line);
    Sample own;
    char colon = 0;
    std::string event, rest;
    if (starts_with(line, "\t") || !(words >> own.thread >> own.time >> colon >> event)) continue;
    std::getline(words, rest);
    own.event = starts_with(event, "stack")       ? Sample::Event::stack
                : starts_with(event, "registers") ? Sample::Event::registers
                                                  : Sample::Event::instructions;
    add_frame(rest.substr(0, rest.rfind(" ABI:")), own, recording.symbols);
    if (own.event == Sample::Event::registers) add_registers(rest, own);
    samples.push_back(std::move(own));
  }
  std::stable_sort(samples.begin(), samples.end(),
                   [](const Sample& a, const Sample& b) { return a.time < b.time; });
}

/// Keeps the file under a size until the program has `ended`. From a quarter of that size on, perf records in
/// short windows, and the pauses between them double with each further sixteenth.
/// Returns each window's weight, by the start of the pause before it.
std::map<double, double> limit_recording(const std::string& file, const std::string& control, double most_bytes,
                                         const std::future<int>& ended) {
  const auto still_runs = [&](double seconds) {
    return ended.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::timeout;
  };
  const auto filled = [&] {
    struct stat status = {};
    return stat(file.c_str(), &status) == 0 ? static_cast<double>(status.st_size) / most_bytes : 0;
  };
  std::fstream commands(control);  // for reading too, so that opening does not wait for perf
  const auto tell = [&](const char* verb) {
    commands << fmt::format("{0} stack\n{0} registers\n{0} executed\n", verb) << std::flush;
  };
  std::map<double, double> weights;
  while (filled() < 0.25) {
    if (!still_runs(0.01)) return weights;
  }
  for (double window = 0.05;;) {
    tell("disable");
    const double paused = Stopwatch().start(), before = filled();
    if (!still_runs(before > 0.9 ? 1e8 : window * std::exp2(16 * (before - 0.25)))) return weights;
    tell("enable");
    const double resumed = Stopwatch().start();
    bool runs = true;
    do {
      runs = still_runs(0.005);
      window = Stopwatch().start() - resumed;
    } while (runs && window < 0.05 && filled() < before + 1.0 / 32);
    weights[(paused + resumed) / 2] = 1 + (resumed - paused) / window;
    if (!runs) return weights;
  }
}

/// Many threads give enough stacks at a lower rate.
int stack_hertz() {
  const char* const threads = std::getenv("OMP_NUM_THREADS");
  return std::clamp(8 * 997 / std::max(1, threads == nullptr ? 1 : std::atoi(threads)), 101, 997);
}

/// Adds the options if this perf, kernel and processor take them.
bool add_if_accepted(os::Command& perf, const os::Command& options) {
  os::Command longer = perf;
  longer.insert(longer.end(), options.begin(), options.end());
  os::Command trial = longer;
  trial.insert(trial.end(), {"--", "true"});
  const bool accepted = os::run(trial, {"/dev/null", "/dev/null", "/dev/null"}) == 0;
  if (accepted) perf = longer;
  return accepted;
}

}  // namespace

Recording record(const os::Command& program, double most_bytes) {
  const os::TemporaryFolder folder;
  const std::string data = folder / "perf.data", control = folder / "control";
  mkfifo(control.c_str(), 0600);
  Recording recording;
  recording.hertz = stack_hertz();
  os::Command perf = {"perf", "record", "--quiet", "--no-buildid", "--clockid=monotonic", "--output=" + data};
  // The dummy event is never paused, so perf still learns of new processes and libraries.
  const bool can_pause =
      add_if_accepted(perf, {"--no-bpf-event", "--control=fifo:" + control, "--event=dummy"});
  // --data makes perf note the mappings that unwinding needs.
  if (!add_if_accepted(perf,
                       {"--user-regs", "--data",
                        fmt::format("--event=cpu-clock/freq={},call-graph=dwarf,stack-size=4096,name=stack/",
                                    recording.hertz),
                        fmt::format("--event=cpu-clock/freq={},name=registers/", register_hertz)})) {
    throw InputError(
        "perf may not sample here; ask for `sysctl kernel.perf_event_paranoid=2` or lower, and in a container "
        "for CAP_PERFMON");
  }
  add_if_accepted(perf, {fmt::format("--event=instructions/period={:.0f},name=executed/u",
                                     Recording::instructions_per_sample)});
  std::filesystem::remove(data);
  perf.emplace_back("--");
  perf.insert(perf.end(), program.begin(), program.end());
  setenv("OMP_WAIT_POLICY", "active", 0);  // a thread that slept at a barrier would leave no samples
  setenv("METRIKOS_ROUNDS_LOG", (folder / "rounds").c_str(), 1);
  ask_for_labels(program[0], folder / "labels");

  std::future<int> ended = std::async(std::launch::async, [&] { return os::run(perf); });
  const std::map<double, double> weights =
      can_pause ? limit_recording(data, control, most_bytes, ended) : std::map<double, double>();
  if (const int status = ended.get(); status != 0)
    throw InputError(fmt::format("{} failed with status {}; make it run on its own first", program[0], status));

  std::istringstream script(
      os::output_of({"perf", "script", "--input=" + data, "--ns", "--no-inline", "--no-demangle",
                     "--fields=tid,time,event,ip,sym,symoff,dso,uregs"}));
  parse_samples(script, recording);
  for (Sample& sample : recording.samples) {
    if (auto later = weights.upper_bound(sample.time); later != weights.begin())
      sample.weight = (--later)->second;
  }
  recording.rounds = os::contents_of(folder / "rounds");
  recording.launches = read_launches(folder / "labels");
  if (!weights.empty()) {
    recording.notes.push_back(
        fmt::format("The later part of the run was sampled in short windows, to keep the recording under "
                    "{:.0f} MB (--max-recording).",
                    most_bytes / 1e6));
  } else if (!can_pause && static_cast<double>(std::filesystem::file_size(data)) > most_bytes) {
    recording.notes.emplace_back(
        "This perf cannot pause, so the recording grew past --max-recording. Version 5.12 can.");
  }
  return recording;
}

}  // namespace metrikos::advise
