#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>
#include <utility>

#include "metrikos/advise/labels.hpp"
#include "metrikos/advise/readers.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/io/formats/text/records.hpp"

namespace metrikos::advise {
namespace {

using Row = std::vector<std::string>;

std::vector<Row> csv_rows(std::string_view text) {
  std::vector<Row> rows;
  io::Records records(text, {}, {',', true, false});
  while (const io::Record* const record = records.next()) {
    if (record->text.empty()) continue;
    Row& row = rows.emplace_back();
    for (const io::Cell& cell : record->cells) row.emplace_back(cell.text);
  }
  return rows;
}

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

/// A page of a report, as CSV.
std::string page_of(const std::string& report, os::Command options) {
  options.insert(options.begin(),
                 {"ncu", "--import", std::filesystem::absolute(report), "--csv", "--print-units", "base"});
  return os::output_of(options);
}

/// The launches of one kernel. The longest stands for them all.
struct Launches {
  std::string symbol;
  double total = 0, longest = -1;
  std::size_t position = 0;  ///< of the longest in the report
  int invocation = 0;        ///< of the longest among those with its grid and block, from 1
};

/// In order of their total time.
std::vector<Launches> kernels_of(const std::string& report) {
  const std::vector<Row> rows = csv_rows(page_of(
      report, {"--page", "raw", "--print-kernel-base", "mangled", "--metrics", "gpu__time_duration.sum"}));
  std::map<std::string, Launches> by_symbol;
  std::map<Row, int> invocations;
  for (std::size_t k = 2; k < rows.size(); ++k) {  // after the headings and the units
    const auto cell = [&](const char* heading) {
      const std::size_t column = std::find(rows[0].begin(), rows[0].end(), heading) - rows[0].begin();
      return column < rows[k].size() ? rows[k][column] : "";
    };
    const std::string symbol = cell("Kernel Name");
    const int invocation = ++invocations[{symbol, cell("Grid Size"), cell("Block Size")}];
    const double time = figures_of(rows[0], rows[k])("gpu__time_duration.sum");
    Launches& own = by_symbol[symbol];
    own.total += time;
    if (time > own.longest) own = {symbol, own.total, time, k - 2, invocation};
  }
  if (by_symbol.empty()) throw InputError(report + " has no kernels");
  std::vector<Launches> kernels;
  kernels.reserve(by_symbol.size());
  for (const auto& [symbol, own] : by_symbol) kernels.push_back(own);
  std::sort(kernels.begin(), kernels.end(),
            [](const Launches& a, const Launches& b) { return a.total > b.total; });
  return kernels;
}

std::vector<Launches> costly_of(std::vector<Launches> kernels) {
  while (kernels.size() > most_kernels || kernels.back().total < 0.05 * kernels[0].total) kernels.pop_back();
  return kernels;
}

/// A profile for each of the `wanted` kernels, from its longest launch among those `in_report`.
std::vector<Profile> profiles_of(const std::string& report, const std::vector<Launches>& in_report,
                                 const std::vector<Launches>& wanted) {
  std::vector<std::string> names;
  names.reserve(wanted.size());
  for (const Launches& own : wanted) names.push_back(demangled(own.symbol).value_or(own.symbol));
  return profiles_or_notes(names, [&](std::size_t k) {
    const auto own = std::find_if(in_report.begin(), in_report.end(),
                                  [&](const Launches& other) { return other.symbol == wanted[k].symbol; });
    if (own == in_report.end())
      throw InputError("the program's second run did not launch this kernel as its first did");
    const std::string skip = std::to_string(own->position);
    return parse_ncu_pages(page_of(report, {"--launch-skip", skip, "--launch-count", "1", "--page", "source",
                                            "--print-source", "cuda,sass"}),
                           page_of(report, {"--launch-skip", skip, "--launch-count", "1", "--page", "raw"}));
  });
}

/// Returns the report. Newer versions of ncu compress it, and give it another extension.
std::string run_under_ncu(const os::Command& program, os::Command options, const std::string& stem) {
  // By default ncu locks the clocks, for everyone who shares the GPU.
  options.insert(options.begin(), {"ncu", "--export", stem, "--clock-control", "none"});
  options.insert(options.end(), program.begin(), program.end());
  if (const int status = os::run(options); status != 0) {
    throw InputError(fmt::format(
        "{} failed under ncu with status {}; see that it runs on its own, on a GPU whose counters you may read "
        "(ERR_NVGPUCTRPERM means that you may not)",
        program[0], status));
  }
  for (const char* extension : {".ncu-rep", ".ncu-repz"}) {
    if (std::filesystem::exists(stem + extension)) return stem + extension;
  }
  throw InputError(program[0] + " launched no kernel; --on cpu profiles the host");
}

}  // namespace

Profile parse_ncu_pages(const std::string& source, const std::string& raw) {
  Profile profile{"", true};
  std::map<std::uint64_t, Instruction> code;  // an inlined instruction is listed under each of its lines
  Row headings;
  Place place;
  for (const Row& row : csv_rows(source)) {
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
          !is_new && is_library_header(known->second.place.file))
        known->second = own;
    }
  }
  if (code.empty())
    throw InputError(
        "the kernel has no source lines; compile with -lineinfo, and profile with --set full --import-source "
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
  for (Instruction& own : routine.code) {
    if (is_library_header(own.place.file)) own.header = std::exchange(own.place, {}).file;
  }
  fill_places(routine);
  if (routine.code[0].place.line == 0) throw InputError("all of the kernel's lines are in a library's headers");
  if (const std::string label = label_in_source(routine); !label.empty()) {
    profile.name = label;
    for (Instruction& own : routine.code) own.place.function = label;
  }
  const std::vector<Row> metrics = csv_rows(raw);
  if (!metrics.empty()) profile.figures = figures_of(metrics[0], metrics.back());
  return profile;
}

std::vector<Profile> read_ncu_report(const std::string& file) {
  if (!std::filesystem::is_regular_file(file))
    throw InputError("there is no report " + file + "; to profile a program, put -- before it");
  os::require_program(
      "ncu",
      "Nsight Compute, from the CUDA toolkit or conda-forge's nsight-compute; reading a report needs no GPU");
  const std::vector<Launches> kernels = kernels_of(file);
  return profiles_of(file, kernels, costly_of(kernels));
}

std::vector<Profile> profile_on_gpu(const os::Command& program) {
  os::require_program("ncu", "Nsight Compute, from the CUDA toolkit");
  const os::TemporaryFolder folder;
  const std::vector<Launches> costly = costly_of(kernels_of(run_under_ncu(
      program, {"--metrics", "gpu__time_duration.sum", "--cache-control", "none", "--launch-count", "100000"},
      folder / "times")));
  std::set<std::string> symbols;
  std::set<int> invocations;
  for (const Launches& kernel : costly) {
    symbols.insert(kernel.symbol);
    invocations.insert(kernel.invocation);
  }
  const std::string chosen =
      fmt::format("::regex:^({})$:^({})$", fmt::join(symbols, "|"), fmt::join(invocations, "|"));
  const std::string report = run_under_ncu(
      program,
      {"--set", "full", "--import-source", "yes", "--kernel-name-base", "mangled", "--kernel-id", chosen},
      folder / "profile");
  return profiles_of(report, kernels_of(report), costly);
}

}  // namespace metrikos::advise
