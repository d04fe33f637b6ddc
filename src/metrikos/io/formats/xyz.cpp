// XYZ files: for each frame a count, a comment and a row for each atom. The comment of the extended form gives
// the box and the columns.
#include <fmt/format.h>

#include <map>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/formats/text/frames.hpp"
#include "metrikos/io/formats/text/strings.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

/// Takes a key or a value off the front of `text`: a word, or all that lies between quotes or brackets.
std::string_view take_item(std::string_view& text) {
  constexpr std::string_view opening = "\"'[{", closing = "\"']}";
  const std::size_t kind = text.empty() ? std::string::npos : opening.find(text[0]);
  std::size_t end = 0;
  for (int depth = 1; kind != std::string::npos && depth > 0 && ++end < text.size();) {
    if (text[end] == '\\') {
      ++end;
    } else if (text[end] == closing[kind] || text[end] == opening[kind]) {
      depth += text[end] == closing[kind] ? -1 : 1;
    }
  }
  const bool is_enclosed = kind != std::string::npos && end < text.size();
  if (!is_enclosed) end = lesser(text.find_first_of(" \t=", 1), text.size());
  const std::string_view item = is_enclosed ? text.substr(1, end - 1) : text.substr(0, end);
  text = trim(text.substr(is_enclosed ? end + 1 : end));
  return item;
}

/// The `key=value` pairs of a comment, with the keys in lower case.
std::map<std::string, std::string> settings_in(std::string_view comment) {
  std::map<std::string, std::string> settings;
  for (comment = trim(comment); !comment.empty();) {
    std::string key(take_item(comment));
    for (char& c : key) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    const bool has_sign = starts_with(comment, "=");
    if (has_sign) comment = trim(comment.substr(1));
    // LAMMPS writes "Atoms. Timestep: 100".
    if (has_sign || key == "timestep:") settings.emplace(has_sign ? key : "timestep", take_item(comment));
  }
  return settings;
}

/// The elements of a vector or a matrix in any of its forms, between blanks.
std::string elements_of(std::string array) {
  std::replace_if(
      array.begin(), array.end(), [](char c) { return c == ',' || c == '[' || c == ']'; }, ' ');
  return array;
}

class XyzFrames : public TextFrames {
 public:
  XyzFrames(const std::string& path, const InputSpec& spec) : TextFrames(path, spec, 2) {}

 private:
  bool starts_frame(std::string_view line) const override { return is_digits(trim(line)); }

  Heading read_heading(Lines& lines) const override {
    Heading heading;
    heading.count = count_in(next_line(lines), lines);
    std::map<std::string, std::string> settings = settings_in(next_line(lines));
    heading.step = step_in(settings["timestep"]);
    heading.positions = {"x", "y", "z"};
    heading.columns = columns_in(settings["properties"], lines);
    if (heading.columns.empty()) {
      heading.columns = {"species", "x", "y", "z"};
      heading.columns.resize(greater<std::size_t>(4, words_of(Lines(lines.rest()).next().value_or("")).size()));
    } else if (std::count(heading.columns.begin(), heading.columns.end(), "z") == 0) {
      heading.positions.pop_back();
    }
    const std::vector<double> lattice = numbers_in(elements_of(settings["lattice"]), lines);
    if (!lattice.empty() && lattice.size() != 9 && lattice.size() != 3)
      throw BadLine(lines.number(), "Lattice needs 9 numbers, or the 3 sides of an upright box");
    if (!lattice.empty()) heading.edges.emplace();
    for (std::size_t k = 0; k < lattice.size(); ++k)
      (*heading.edges)[lattice.size() == 3 ? k : k / 3][k % 3] = lattice[k];
    heading.periodic = periodic_sides(settings["pbc"], !lattice.empty(), lines);
    heading.states_periodicity = true;
    return heading;
  }

  /// Without flags, a lattice is periodic.
  static std::array<bool, 3> periodic_sides(const std::string& pbc, bool has_lattice, const Lines& lines) {
    const std::string text = strings::folded(elements_of(pbc));
    const std::vector<std::string_view> flags = words_of(text);
    std::array<bool, 3> periodic = {has_lattice, has_lattice, has_lattice};
    for (std::size_t axis = 0; axis < 3 && !flags.empty(); ++axis) {
      const std::string_view flag = flags.size() == 3 ? flags[axis] : flags.size() == 1 ? flags[0] : "";
      periodic[axis] = flag == "t" || flag == "true" || flag == ".true." || flag == "1";
      if (!periodic[axis] && flag != "f" && flag != "false" && flag != ".false." && flag != "0")
        throw BadLine(lines.number(),
                      fmt::format("pbc needs one flag or three, each T or F, not '{:.40}'", pbc));
    }
    return periodic;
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
  const std::string extension = extension_of(file);
  const bool is_named = extension == ".xyz" || extension == ".extxyz";
  std::optional<std::string_view> count = lines.next(), comment = lines.next(), atom = lines.next();
  const auto is_extended = [&] { return settings_in(*comment).count("properties") > 0; };
  for (; atom && trim(*count) == "0" && is_digits(trim(*atom)) && !is_extended(); atom = lines.next()) {
    count = atom;  // a frame may be empty
    comment = lines.next();
  }
  if (!atom || !is_digits(trim(*count))) return false;
  if (is_extended()) return true;
  const auto is_atom = [](const std::vector<std::string_view>& words) {
    return words.size() >= 4 && std::all_of(words.begin() + 1, words.begin() + 4, is_number);
  };
  const std::vector<std::string_view> first = words_of(*atom), above = words_of(*comment);
  const bool is_element =
      is_atom(first) && first[0].size() <= 2 && is_word(first[0]) && above.size() != first.size();
  return is_atom(first) && !(is_atom(above) && above.size() == first.size()) && (is_named || is_element);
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
