// The text dumps of LAMMPS: `dump atom` and `dump custom`.
#include <cmath>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/frames.hpp"

namespace metrikos::io {
namespace {

bool starts_dump(std::string_view line) {
  return starts_with(line, "ITEM: TIME") || starts_with(line, "ITEM: UNITS");
}

class LammpsFrames : public TextFrames {
 public:
  LammpsFrames(const std::string& path, const InputSpec& spec) : TextFrames(path, spec, 9) {
    may_be_pieces = true;
  }

 private:
  bool starts_frame(std::string_view line) const override { return starts_dump(line); }

  Heading read_heading(Lines& lines) const override {
    Heading heading;
    std::string_view item;
    while (!starts_with(item = next_line(lines), "ITEM: ATOMS")) {
      if (starts_with(item, "ITEM: BOX BOUNDS")) {
        read_box(words_of(item), lines, heading);
      } else if (starts_with(item, "ITEM: NUMBER OF ATOMS")) {
        heading.count = count_in(next_line(lines), lines);
      } else if (starts_with(item, "ITEM: TIMESTEP")) {
        heading.step = step_in(next_line(lines));
      } else if (starts_with(item, "ITEM: UNITS")) {
        heading.unit = length_unit(next_line(lines));
      } else if (starts_dump(item)) {
        next_line(lines);
      } else {
        throw BadLine(lines.number(), "this is not part of the heading of a dump of atoms");
      }
    }
    const std::vector<std::string_view> words = words_of(item);
    heading.columns.assign(words.begin() + 2, words.end());
    if (!heading.edges || heading.count.line == 0 || heading.columns.empty())
      throw BadLine(lines.number(),
                    "the heading needs the number of atoms, the box and the names of the columns");
    choose_positions(heading);
    return heading;
  }

  /// That of a style of the `units` command. Lennard-Jones units have none.
  static std::string length_unit(std::string_view style) {
    constexpr std::pair<std::string_view, const char*> units[] = {
        {"real", "Angstrom"}, {"metal", "Angstrom"}, {"si", "m"},   {"cgs", "cm"},
        {"electron", "bohr"}, {"micro", "um"},       {"nano", "nm"}};
    for (const auto& [known, unit] : units) {
      if (style == known) return unit;
    }
    return "";
  }

  /// Wrapped or unwrapped coordinates, or either as fractions of the box. A dump in two dimensions may have no
  /// z.
  static void choose_positions(Heading& heading) {
    for (const std::string kind : {"su", "s", "u", ""}) {
      std::vector<std::string> names;
      for (const char axis : {'x', 'y', 'z'}) {
        if (std::count(heading.columns.begin(), heading.columns.end(), axis + kind) == 0) break;
        names.push_back(axis + kind);
      }
      if (names.size() >= greater<std::size_t>(heading.positions.size(), 2)) heading.positions = names;
    }
    if (heading.positions.empty()) heading.positions = {"x", "y", "z"};
  }

  static void read_box(const std::vector<std::string_view>& words, Lines& lines, Heading& heading) {
    const std::string_view style = words.size() > 3 ? words[3] : "";
    const std::size_t width = style == "abc" ? 4 : style == "xy" ? 3 : 2;
    // Old dumps do not give their boundaries, and periodic is the default.
    const bool has_boundaries =
        words.size() >= 6 && words.back().find_first_not_of("pfsm") == std::string::npos;
    std::array<std::vector<double>, 3> rows;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      rows[axis] = numbers_in(next_line(lines), lines);
      if (rows[axis].size() != width)
        throw BadLine(lines.number(), "a line of this box needs " + std::to_string(width) + " numbers");
      heading.periodic[axis] = !has_boundaries || words[words.size() - 3 + axis][0] == 'p';
    }
    heading.states_periodicity = has_boundaries;
    const auto& [x, y, z] = rows;
    if (style == "abc") {
      heading.edges = points::Lattice{{{x[0], x[1], x[2]}, {y[0], y[1], y[2]}, {z[0], z[1], z[2]}}};
      heading.origin = {x[3], y[3], z[3]};
    } else {
      // The bounds of a tilted box are those of the upright one around it.
      const double xy = width > 2 ? x[2] : 0, xz = width > 2 ? y[2] : 0, yz = width > 2 ? z[2] : 0;
      heading.edges = points::Lattice{{{x[1] - x[0] - std::abs(xy) - std::abs(xz), 0, 0},
                                       {xy, y[1] - y[0] - std::abs(yz), 0},
                                       {xz, yz, z[1] - z[0]}}};
      heading.origin = {x[0] - lesser(xy, 0.0) - lesser(xz, 0.0), y[0] - lesser(yz, 0.0), z[0]};
    }
    // A dump does not give its dimension. In two, z is periodic and its side is a thin one around 0.
    const auto& [a, b, c] = *heading.edges;
    heading.may_be_planar = heading.periodic[2] && c[0] == 0 && c[1] == 0 && heading.origin[2] <= 0 &&
                            heading.origin[2] + c[2] >= 0 &&
                            2 * c[2] <= lesser(std::hypot(a[0], a[1]), std::hypot(b[0], b[1]));
  }
};

std::unique_ptr<Frames> open_dump(const std::string& file, const InputSpec& spec) {
  return std::make_unique<LammpsFrames>(file, spec);
}

}  // namespace

const InputFormat lammps_format = {true,
                                   [](const std::string& /*file*/, const std::string& /*selector*/,
                                      std::string_view head) { return starts_dump(head); },
                                   [](const std::string& file, const InputSpec& spec, int /*columns*/) {
                                     return only_frame(open_dump(file, spec));
                                   },
                                   nullptr,
                                   [](const std::string& file) { return LammpsFrames(file, {}).describe(); },
                                   open_dump};

}  // namespace metrikos::io
