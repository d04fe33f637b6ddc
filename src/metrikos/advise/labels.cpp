#include "metrikos/advise/labels.hpp"

#include <cxxabi.h>

#include <fstream>
#include <iomanip>
#include <memory>
#include <regex>

#include "metrikos/os/process.hpp"

namespace metrikos::advise {
namespace {

/// The lines on which each labelled launch of a source file is written.
std::map<int, std::string> labels_by_line(const std::string& file) {
  static const std::regex launch(R"re(parallel_(?:for|reduce|scan)\s*\(\s*"([^"\n]{1,200})")re");
  const std::string text = os::contents_of(file);
  std::map<int, std::string> labels;
  for (std::sregex_iterator found(text.begin(), text.end(), launch), none; found != none; ++found) {
    int line = 1 + static_cast<int>(std::count(text.begin(), text.begin() + found->position(), '\n'));
    int depth = 0;
    for (std::size_t at = found->position(); at < text.size() && (text[at] != ')' || --depth > 0); ++at) {
      depth += text[at] == '(' ? 1 : 0;
      line += text[at] == '\n' ? 1 : 0;
      labels[line] = found->str(1);
    }
  }
  return labels;
}

}  // namespace

void ask_for_labels(const std::string& program, const std::string& log) {
  // In pieces, or this program's own bytes would match below.
  const std::string variable = std::string("KOKKOS_TOOLS") + "_LIBS",
                    older = std::string("KOKKOS_PROFILE") + "_LIBRARY";
  const std::filesystem::path tool =
      std::filesystem::path(os::own_executable()).parent_path().parent_path() / "lib/libmetrikos_labels.so";
  if (std::getenv(variable.c_str()) != nullptr || std::getenv(older.c_str()) != nullptr ||
      !std::filesystem::exists(tool))
    return;
  setenv("METRIKOS_LABELS_LOG", log.c_str(), 1);
  // Kokkos before 3.7 knows only the older name, and later ones warn of it.
  const std::string bytes = os::contents_of(os::find_program(program));
  setenv((contains(bytes, older) && !contains(bytes, variable) ? older : variable).c_str(), tool.c_str(), 1);
}

std::vector<LabelledLaunch> read_launches(const std::string& log) {
  std::vector<LabelledLaunch> launches;
  std::ifstream lines(log);
  for (LabelledLaunch own; lines >> own.start >> own.end >> own.count >> std::quoted(own.label);) {
    // In place of a missing label Kokkos gives the functor's mangled type.
    if (matches(own.label, "[ZN\\d].*") && demangled(own.label.substr(0, own.label.find('/')))) own.label = "";
    launches.push_back(own);
  }
  std::sort(launches.begin(), launches.end(), [](const auto& a, const auto& b) { return a.start < b.start; });
  return launches;
}

std::string label_in_source(const Routine& routine) {
  std::map<std::string, std::map<int, std::string>> files;
  std::map<std::string, double> votes = {{"", 0}};
  for (const Instruction& instruction : routine.code) {
    const auto [file, is_new] = files.try_emplace(instruction.place.file);
    if (is_new) file->second = labels_by_line(instruction.place.file);
    if (file->second.count(instruction.place.line) > 0)
      votes[file->second[instruction.place.line]] += instruction.samples + 1e-3;
  }
  return most_voted(votes);
}

std::optional<std::string> demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? std::optional<std::string>(name.get()) : std::nullopt;
}

}  // namespace metrikos::advise
