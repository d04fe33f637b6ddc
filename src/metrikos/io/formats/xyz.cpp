// XYZ files: for each frame a count, a comment and a row for each atom. The comment of the extended form gives
// the box and the columns.
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/formats/text/frames.hpp"
#include "metrikos/io/formats/text/strings.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

/// The value of `key=value` or `key="value"`, with the key in any letter case; empty if it is absent.
std::string setting(std::string_view comment, const std::string& key) {
  std::string line = " " + std::string(comment), lowered = line;
  for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const std::size_t at = lowered.find(" " + key + "=");
  if (at == std::string::npos) return "";
  line.erase(0, at + key.size() + 2);
  return starts_with(line, "\"") ? line.substr(1, line.find('"', 1) - 1)
                                 : line.substr(0, line.find_first_of(" \t"));
}

class XyzFrames : public TextFrames {
 public:
  XyzFrames(const std::string& path, const InputSpec& spec) : TextFrames(path, spec, 2) {}

 private:
  bool starts_frame(std::string_view line) const override { return is_digits(trim(line)); }

  Heading read_heading(Lines& lines) const override {
    Heading heading;
    heading.count = count_in(next_line(lines), lines);
    const std::string_view comment = next_line(lines);
    heading.positions = {"x", "y", "z"};
    heading.columns = columns_in(setting(comment, "properties"), lines);
    if (heading.columns.empty()) {
      heading.columns = {"species", "x", "y", "z"};
      heading.columns.resize(greater<std::size_t>(4, words_of(Lines(lines.rest()).next().value_or("")).size()));
    }
    heading.edges = numbers_in(setting(comment, "lattice"), lines);
    if (!heading.edges.empty() && heading.edges.size() != 9)
      throw BadLine(lines.number(), "Lattice needs 9 numbers");
    const std::string flags = strings::folded(setting(comment, "pbc"));
    for (const std::string_view flag : words_of(flags))
      heading.periodic.push_back(flag[0] == 't' || flag == "1");
    heading.periodic.resize(3, heading.periodic.empty() || heading.periodic[0]);
    return heading;
  }

  /// From triples such as species:S:1:pos:R:3. Only the first column of any other vector gets its name.
  static std::vector<std::string> columns_in(const std::string& properties, const Lines& lines) {
    const std::vector<std::string> parts = split(properties, ':');
    std::vector<std::string> columns;
    for (std::size_t k = 0; k + 2 < parts.size(); k += 3) {
      if (!is_digits(parts[k + 2]) || parts[k + 2].size() > 4)
        throw BadLine(lines.number(), "Properties must be triples such as pos:R:3");
      const std::size_t end = columns.size() + std::stoul(parts[k + 2]);
      strings::folded(parts[k]) == "pos" ? void(columns.insert(columns.end(), {"x", "y", "z"}))
                                         : columns.push_back(parts[k]);
      columns.resize(end);
    }
    return columns;
  }
};

/// Tables of bare coordinates are called .xyz too, and a table under a count line is not an XYZ file.
bool is_xyz(const std::string& file, const std::string& /*selector*/, std::string_view head) {
  Lines lines(head);
  const auto count = lines.next(), comment = lines.next(), atom = lines.next();
  if (!atom || !is_digits(trim(*count))) return false;
  if (!setting(*comment, "properties").empty()) return true;
  const auto is_atom = [](const std::vector<std::string_view>& words) {
    return words.size() >= 4 && std::all_of(words.begin() + 1, words.begin() + 4, is_number);
  };
  const std::vector<std::string_view> first = words_of(*atom), above = words_of(*comment);
  const std::string extension = extension_of(file);
  const bool is_element =
      is_atom(first) && first[0].size() <= 2 && is_word(first[0]) && above.size() != first.size();
  return is_atom(first) && !(is_atom(above) && above.size() == first.size()) &&
         (extension == ".xyz" || extension == ".extxyz" || is_element);
}

std::unique_ptr<Frames> open_xyz(const std::string& file, const InputSpec& spec) {
  return std::make_unique<XyzFrames>(file, spec);
}

}  // namespace

const InputFormat xyz_format = {true,
                                is_xyz,
                                [](const std::string& file, const InputSpec& spec, int /*columns*/) {
                                  return only_frame(open_xyz(file, spec));
                                },
                                read_text_strings,
                                [](const std::string& file) { return XyzFrames(file, {}).describe(); },
                                open_xyz};

}  // namespace metrikos::io
