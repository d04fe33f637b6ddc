#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <regex>
#include <set>
#include <sstream>

#include "metrikos/advise/disassembly.hpp"
#include "metrikos/advise/readers.hpp"
#include "metrikos/core/error.hpp"

namespace metrikos::advise {
namespace {

constexpr int fewest_samples = 100, hertz = 997;

struct Symbol {
  std::string file, name;
  bool operator<(const Symbol& other) const { return std::tie(file, name) < std::tie(other.file, other.name); }
};

struct Sample {
  int thread = 0;
  double time = 0;
  const Symbol* symbol = nullptr;  ///< of the innermost frame in the user's code
  std::uint64_t offset = 0;
  bool in_library = false, waiting = false;
};

enum class Owner { user, library, runtime };

Owner owner_of(const std::string& file) {
  static const std::regex runtime("^(lib(gomp|i?omp|mpi|open-pal|open-rte|pmix|uc[pst]|fabric)|mca_)");
  static const std::regex library(
      R"(^(\[|ld-|lib(m|mvec|c|pthread|stdc\+\+|c\+\+|gcc_s|gfortran|imf|svml)[.-]))");
  static std::map<std::string, Owner> known;
  const auto [entry, is_new] = known.try_emplace(file);
  if (!is_new) return entry->second;
  const std::string name = file.substr(file.rfind('/') + 1);
  return entry->second = std::regex_search(name, runtime)   ? Owner::runtime
                         : std::regex_search(name, library) ? Owner::library
                                                            : Owner::user;
}

/// `perf script` gives "THREAD TIME:" and then a line "ADDRESS SYMBOL+OFFSET (FILE)" for each frame.
std::vector<Sample> parse_samples(std::istream& lines, std::set<Symbol>& symbols) {
  std::vector<Sample> samples;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    std::istringstream words(line);
    if (line[0] != '\t') {
      Sample& own = samples.emplace_back();
      words >> own.thread >> own.time;
      continue;
    }
    if (samples.empty() || samples.back().symbol != nullptr) continue;
    Sample& own = samples.back();
    std::string address, name, file;
    std::getline(words >> address >> name >> std::ws, file);
    file = file.size() > 2 ? file.substr(1, file.size() - 2) : "[unknown]";
    const std::size_t plus = name.rfind("+0x");
    const Owner owner = owner_of(file);
    if (owner == Owner::user && plus != std::string::npos && name.find("@plt") == std::string::npos) {
      own.symbol = &*symbols.insert({file, name.substr(0, plus)}).first;
      own.offset = std::stoull(name.substr(plus + 1), nullptr, 16);
    } else {
      own.waiting = own.waiting || owner == Owner::runtime;
      own.in_library = own.in_library || !starts_with(file, "[kernel");
    }
  }
  std::stable_sort(samples.begin(), samples.end(),
                   [](const Sample& a, const Sample& b) { return a.time < b.time; });
  return samples;
}

/// A barrier is no fault of the thread that waits: the time goes to what another thread was doing just then.
const Sample& awaited(const std::vector<Sample>& samples, std::size_t k) {
  for (std::size_t step = 1; step < 512; ++step) {
    for (const std::size_t other : {k + step, k - step}) {
      if (other >= samples.size() || std::abs(samples[other].time - samples[k].time) > 2.0 / hertz) continue;
      const Sample& own = samples[other];
      if (own.thread != samples[k].thread && !own.waiting && own.symbol != nullptr) return own;
    }
  }
  return samples[k];
}

Profile build_profile(const std::string& name, const std::vector<Sample>& samples) {
  Profile profile{name, false, static_cast<double>(samples.size())};
  if (samples.size() < fewest_samples) {
    throw InputError(
        fmt::format("{} gave {} samples, and advice needs {}; give it more work, half a second at least", name,
                    samples.size(), fewest_samples));
  }
  std::map<const Symbol*, std::vector<std::pair<const Sample*, bool>>> by_symbol;
  std::map<int, double> by_thread;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    const Sample& blamed = samples[k].waiting ? awaited(samples, k) : samples[k];
    if (blamed.symbol != nullptr) by_symbol[blamed.symbol].emplace_back(&blamed, samples[k].waiting);
    ++by_thread[samples[k].thread];
  }
  for (const auto& [thread, count] : by_thread)
    profile.figures["threads"] += count > 0.1 * profile.samples / static_cast<double>(by_thread.size()) ? 1 : 0;
  std::map<std::string, std::vector<const Symbol*>> hot;
  for (const auto& [symbol, own] : by_symbol) {
    if (static_cast<double>(own.size()) >= 0.01 * profile.samples) hot[symbol->file].push_back(symbol);
  }
  for (const auto& [file, symbols] : hot) {
    std::vector<std::string> names;
    for (const Symbol* symbol : symbols) names.push_back(symbol->name);
    std::vector<Routine> routines = disassemble(file, names);
    for (std::size_t k = 0; k < routines.size(); ++k) {
      std::vector<Instruction>& code = routines[k].code;
      if (code.empty()) continue;
      for (const auto& [sample, waited] : by_symbol[symbols[k]]) {
        // A caller's frame points at or just before the instruction after the call.
        const std::uint64_t address =
            code[0].address + sample->offset - (sample->in_library && sample->offset > 0 ? 1 : 0);
        Instruction& own = *--std::upper_bound(code.begin(), code.end(), address,
                                               [](auto at, const Instruction& i) { return at < i.address; });
        if (!waited) ++own.samples;
        if (waited || sample->in_library) ++own.figures[waited ? "waited_for" : "library"];
      }
      profile.routines.push_back(std::move(routines[k]));
    }
  }
  if (samples_by_line(profile).empty()) {
    throw InputError(name +
                     " has no line information where it spends its time; compile it with -g, keep the "
                     "optimisation, and do not strip it");
  }
  return profile;
}

/// The harness logs a line for each case: its name, its share of the ceiling, and each round's start and end.
std::vector<Profile> profiles_of_cases(std::istream& log, const std::vector<Sample>& samples) {
  std::vector<Profile> profiles;
  for (std::string line, name; std::getline(log, line);) {
    std::istringstream words(line);
    double fraction = 0;
    words >> std::quoted(name) >> fraction;
    if (std::any_of(profiles.begin(), profiles.end(), [&](const Profile& p) { return p.name == name; }))
      continue;  // another rank's
    std::vector<Sample> own;
    for (double start = 0, end = 0; words >> start >> end;) {
      std::copy_if(samples.begin(), samples.end(), std::back_inserter(own),
                   [&](const Sample& s) { return s.time >= start && s.time < end; });
    }
    profiles.push_back(build_profile(name, own));
    profiles.back().figures["ceiling_fraction"] = fraction;
  }
  return profiles;
}

}  // namespace

std::vector<Profile> profile_on_cpu(const io::Command& program) {
  io::require_program("perf", "linux-perf (Debian) or linux-tools-generic (Ubuntu), or load its module");
  for (const char* tool : {"objdump", "addr2line"}) io::require_program(tool, "binutils");
  const io::TemporaryFolder folder;
  io::Command record = {"perf",
                        "record",
                        "--quiet",
                        "--no-buildid",
                        "--event=cpu-clock",
                        "--freq=" + std::to_string(hertz),
                        "--clockid=monotonic",
                        "--call-graph=dwarf,4096",
                        "--output=" + folder / "perf.data",
                        "--",
                        "true"};
  if (io::run(record, {"/dev/null", "/dev/null", "/dev/null"}) != 0) {
    throw InputError(
        "perf may not sample here; ask for `sysctl kernel.perf_event_paranoid=2` or lower, and in a container "
        "for CAP_PERFMON");
  }
  record.pop_back();
  record.insert(record.end(), program.begin(), program.end());
  setenv("OMP_WAIT_POLICY", "active", 0);  // a thread that slept at a barrier would leave no samples
  setenv("METRIKOS_ROUNDS_LOG", (folder / "rounds").c_str(), 1);
  if (const int status = io::run(record); status != 0) {
    throw InputError(fmt::format("{} failed with status {}; make it run on its own first", program[0], status));
  }
  std::istringstream script(io::output_of({"perf", "script", "--input=" + folder / "perf.data", "--no-inline",
                                           "--no-demangle", "--fields=tid,time,ip,sym,symoff,dso"}));
  std::set<Symbol> symbols;
  const std::vector<Sample> samples = parse_samples(script, symbols);
  std::ifstream rounds(folder / "rounds");
  return rounds ? profiles_of_cases(rounds, samples) : std::vector<Profile>{build_profile(program[0], samples)};
}

}  // namespace metrikos::advise
