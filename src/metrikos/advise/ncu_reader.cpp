#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "metrikos/advise/readers.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/io/formats/csv.hpp"

namespace metrikos::advise {
namespace {

using Row = std::vector<std::string>;
constexpr std::size_t most_kernels = 10;

/// Cells are taken by their headings, which differ between versions. Numbers may have commas between thousands.
Figures figures_of(const Row& headings, const Row& row) {
  Figures figures;
  for (std::size_t k = 0; k < std::min(headings.size(), row.size()); ++k) {
    std::string digits = row[k];
    digits.erase(std::remove(digits.begin(), digits.end(), ','), digits.end());
    if (const double value = std::atof(digits.c_str()); value != 0) figures[headings[k]] = value;
  }
  return figures;
}

Instruction parse_sass(const std::string& address, const std::string& text) {
  Instruction own;
  own.address = std::strtoull(address.c_str(), nullptr, 16);
  std::istringstream words(text);
  words >> own.opcode;
  if (starts_with(own.opcode, "@")) {
    own.guard = own.opcode;
    words >> own.opcode;
  }
  std::getline(words >> std::ws, own.operands);
  const bool branches = starts_with(own.opcode, "BRA");
  if (const std::size_t at = own.operands.rfind("0x"); branches && at != std::string::npos) {
    own.target = std::strtoull(own.operands.c_str() + at, nullptr, 16);
  }
  const bool conditional = !own.guard.empty() || own.operands.find('P') != std::string::npos;
  own.falls_through = conditional || !(branches || own.opcode == "EXIT" || starts_with(own.opcode, "RET"));
  return own;
}

/// The compiler's own subroutines, such as a division's slow path, carry the kernel's last line. They belong to
/// the line that calls them most.
void place_subroutines(std::map<std::uint64_t, Instruction>& code) {
  std::map<std::uint64_t, const Instruction*> callers;
  for (const auto& [address, own] : code) {
    const std::size_t at = own.operands.rfind("0x");
    if (!starts_with(own.opcode, "CALL.REL") || at == std::string::npos) continue;
    const Instruction*& caller = callers[std::strtoull(own.operands.c_str() + at, nullptr, 16)];
    if (caller == nullptr || own.figures("Instructions Executed") > caller->figures("Instructions Executed"))
      caller = &own;
  }
  for (const auto& [entry, caller] : callers) {
    auto own = code.find(entry);
    for (const int line = own == code.end() ? 0 : own->second.place.line;
         own != code.end() && own->second.place.line == line; ++own) {
      if (own->first != entry && callers.count(own->first) > 0) break;
      own->second.place = caller->place;
    }
  }
}

bool is_toolkit_header(const std::string& file) {
  return file.find("/include/") != std::string::npos &&
         (file.find("cuda") != std::string::npos || file.find("Kokkos") != std::string::npos);
}

}  // namespace

Profile parse_ncu_pages(const std::string& source, const std::string& raw) {
  Profile profile{"", true};
  std::map<std::uint64_t, Instruction> code;  // an inlined instruction is listed under each of its lines
  Row headings;
  Place place;
  for (const Row& row : io::csv_rows(source)) {
    if (row.size() < 2) continue;
    if (row[0] == "File Path" || row[0] == "File Name") place.file = row[1];
    if (row[0] == "Function Name" || row[0] == "Kernel Name") place.function = row[1];
    if (row[0] == "Line No") headings = row;
    if (row.size() < 5 || row[0] == "Line No") continue;
    if (!row[0].empty()) {
      place.line = std::atoi(row[0].c_str());
      profile.source[place] = row[1];
    } else if (starts_with(row[2], "0x")) {  // the second column named Source is the SASS
      Instruction own = parse_sass(row[2], row[3]);
      own.place = place;
      own.figures = figures_of(headings, row);
      own.samples = own.figures("# Samples");
      if (const auto [known, is_new] = code.emplace(own.address, own);
          !is_new && is_toolkit_header(known->second.place.file))
        known->second = own;
    }
  }
  if (code.empty())
    throw InputError(
        "the report has no source lines; compile with -lineinfo, and profile with --set full --import-source "
        "yes");
  place_subroutines(code);
  profile.name = code.begin()->second.place.function;
  Routine& routine = profile.routines.emplace_back(Routine{profile.name, {}});
  for (const auto& [address, own] : code) profile.samples += routine.code.emplace_back(own).samples;
  if (profile.samples < 100) {
    throw InputError(
        fmt::format("{} has {} samples, and advice needs 100; profile with --set full, on a larger input",
                    profile.name, profile.samples));
  }
  find_loops(routine);
  const std::vector<Row> metrics = io::csv_rows(raw);
  if (!metrics.empty()) profile.figures = figures_of(metrics[0], metrics.back());
  return profile;
}

std::vector<Profile> read_ncu_report(const std::string& file) {
  if (!std::filesystem::is_regular_file(file))
    throw InputError("there is no report " + file + "; to profile a program, put -- before it");
  io::require_program(
      "ncu",
      "Nsight Compute, from the CUDA toolkit or conda-forge's nsight-compute; reading a report needs no GPU");
  const auto page = [&](io::Command options) {
    options.insert(options.begin(),
                   {"ncu", "--import", std::filesystem::absolute(file), "--csv", "--print-units", "base"});
    return io::output_of(options);
  };
  // Each kernel's longest launch stands for it, and the kernels come in order of their total time.
  struct Kernel {
    double total = 0, longest = -1;
    std::size_t launch = 0;
  };
  const std::vector<Row> launches = io::csv_rows(page({"--page", "raw"}));
  std::map<std::string, Kernel> by_name;
  for (std::size_t k = 2; k < launches.size(); ++k) {
    Kernel& own = by_name[launches[k].at(std::find(launches[0].begin(), launches[0].end(), "Kernel Name") -
                                         launches[0].begin())];
    const double time = figures_of(launches[0], launches[k])("gpu__time_duration.sum");
    own = {own.total + time, std::max(own.longest, time), time > own.longest ? k - 2 : own.launch};
  }
  std::vector<Kernel> kernels;
  kernels.reserve(by_name.size());
  for (const auto& [name, own] : by_name) kernels.push_back(own);
  if (kernels.empty()) throw InputError(file + " has no kernels");
  std::sort(kernels.begin(), kernels.end(), [](const Kernel& a, const Kernel& b) { return a.total > b.total; });
  std::vector<Profile> profiles;
  for (const Kernel& own : kernels) {
    if (profiles.size() == most_kernels || own.total < 0.05 * kernels[0].total) break;
    const std::string skip = std::to_string(own.launch);
    profiles.push_back(parse_ncu_pages(
        page({"--launch-skip", skip, "--launch-count", "1", "--page", "source", "--print-source", "cuda,sass"}),
        page({"--launch-skip", skip, "--launch-count", "1", "--page", "raw"})));
  }
  return profiles;
}

std::vector<Profile> profile_on_gpu(const io::Command& program) {
  io::require_program("ncu", "Nsight Compute, from the CUDA toolkit");
  const io::TemporaryFolder folder;
  io::Command command = {
      "ncu", "--set", "full", "--import-source", "yes", "--launch-count", "50", "--export", folder / "profile"};
  command.insert(command.end(), program.begin(), program.end());
  if (const int status = io::run(command); status != 0) {
    throw InputError(fmt::format(
        "{} failed under ncu with status {}; see that it runs on its own, on a GPU whose counters you may read "
        "(ERR_NVGPUCTRPERM means that you may not)",
        program[0], status));
  }
  if (!std::filesystem::exists(folder / "profile.ncu-rep"))
    throw InputError(program[0] + " launched no kernel; --on cpu profiles the host");
  return read_ncu_report(folder / "profile.ncu-rep");
}

}  // namespace metrikos::advise
