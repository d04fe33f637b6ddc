#include "metrikos/io/units.hpp"

#include <algorithm>
#include <cmath>

#include "metrikos/io/text.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

struct Unit {
  enum class Kind { length, angle };
  Kind kind;
  double size;         ///< in metres or degrees
  bool per_h = false;  ///< divided by the Hubble parameter
};

struct NamedUnit {
  std::string_view names;
  Unit::Kind kind;
  double size;
};

constexpr double parsec = 3.0856775814913673e16;

/// In lower case, since catalogues write MPC and DEG.
constexpr NamedUnit known_units[] = {
    {"fm", Unit::Kind::length, 1e-15},
    {"pm picometer", Unit::Kind::length, 1e-12},
    {"bohr a0", Unit::Kind::length, 5.29177210903e-11},
    {"angstrom ang aa a å ångström", Unit::Kind::length, 1e-10},
    {"nm nanometer nanometre", Unit::Kind::length, 1e-9},
    {"um μm micron micrometer", Unit::Kind::length, 1e-6},
    {"mm", Unit::Kind::length, 1e-3},
    {"cm", Unit::Kind::length, 1e-2},
    {"m meter metre", Unit::Kind::length, 1},
    {"km", Unit::Kind::length, 1e3},
    {"au", Unit::Kind::length, 1.495978707e11},
    {"lyr ly", Unit::Kind::length, 9.4607304725808e15},
    {"pc parsec", Unit::Kind::length, parsec},
    {"kpc ckpc", Unit::Kind::length, 1e3 * parsec},
    {"mpc cmpc", Unit::Kind::length, 1e6 * parsec},
    {"gpc", Unit::Kind::length, 1e9 * parsec},
    {"deg degree degrees_east degrees_north degree_east degree_north", Unit::Kind::angle, 1},
    {"rad radian", Unit::Kind::angle, 180 / M_PI},
    {"mrad", Unit::Kind::angle, 0.18 / M_PI},
    {"hourangle hour hr h", Unit::Kind::angle, 15},
    {"arcmin arcminute", Unit::Kind::angle, 1.0 / 60},
    {"arcsec arcsecond", Unit::Kind::angle, 1.0 / 3600},
    {"mas", Unit::Kind::angle, 1e-3 / 3600},
    {"uas", Unit::Kind::angle, 1e-6 / 3600},
};

bool is_among(std::string_view word, std::string_view list) {
  const std::vector<std::string_view> words = words_of(list);
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Factors between blanks, with powers as H5MD writes them: "10**3 [pc]/h" becomes "10+3 pc /h".
std::string as_factors(const std::string& unit) {
  constexpr std::pair<std::string_view, std::string_view> rewrites[] = {
      {"(", ""},   {")", ""},   {"[", ""},  {"]", ""},  {"{", ""},   {"}", ""},  {"**", "^"},
      {"^-", "-"}, {"^+", "+"}, {"^", "+"}, {"*", " "}, {"/ ", "/"}, {"/", " /"}};
  std::string text = strings::folded(unit);
  for (const auto& [from, to] : rewrites) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
  }
  return text;
}

std::optional<double> numeric_factor(std::string_view word) {
  if (!starts_with(word, "10+") && !starts_with(word, "10-")) return parse_number(word);
  return parse_number("1e" + std::string(word.substr(2)));
}

std::optional<Unit> parse_unit(const std::string& text) {
  const std::string factors = as_factors(text);
  const NamedUnit* named = nullptr;
  double scale = 1;
  bool per_h = false;
  for (const std::string_view word : words_of(factors)) {
    if (is_among(word, "/h h-1 /littleh littleh-1")) {
      per_h = true;
    } else if (const std::optional<double> factor = numeric_factor(word)) {
      scale *= *factor;
    } else if (!is_among(word, "comoving decimal")) {
      if (named != nullptr) return std::nullopt;
      const std::string_view singular =
          word.substr(0, word.size() - (word.size() > 3 && word.back() == 's' ? 1 : 0));
      named = std::find_if(std::begin(known_units), std::end(known_units), [&](const NamedUnit& unit) {
        return is_among(word, unit.names) || is_among(singular, unit.names);
      });
      if (named == std::end(known_units)) return std::nullopt;
    }
  }
  if (named == nullptr || !(scale > 0 && scale < infinity)) return std::nullopt;
  return Unit{named->kind, scale * named->size, per_h};
}

}  // namespace

bool names_a_unit(const std::string& text) {
  return text.find_first_not_of(" -?") != std::string::npos &&
         !is_among(trim(strings::folded(text)), "none null n/a na unknown");
}

bool is_angle(const std::string& unit) {
  const std::optional<Unit> parsed = parse_unit(unit);
  return parsed && parsed->kind == Unit::Kind::angle;
}

std::optional<double> unit_ratio(const std::string& from, const std::string& to) {
  const std::optional<Unit> a = parse_unit(from), b = parse_unit(to);
  if (!a || !b)
    return words_of(as_factors(from)) == words_of(as_factors(to)) ? std::optional(1.0) : std::nullopt;
  if (a->kind != b->kind || a->per_h != b->per_h) return std::nullopt;
  // Simulation codes give a kiloparsec in centimetres, to as few as four digits.
  const double ratio = a->size / b->size, power_of_ten = std::pow(10.0, std::round(std::log10(ratio)));
  return std::fabs(ratio / power_of_ten - 1) < 2e-4 ? power_of_ten : ratio;
}

}  // namespace metrikos::io
