#include "metrikos/io/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "metrikos/core/error.hpp"
#include "metrikos/io/spec.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

std::string without_number(const std::string& name) {
  const std::size_t open = name.rfind('(');
  const bool numbered = open != std::string::npos && name.back() == ')' &&
                        is_digits(std::string_view(name).substr(open + 1, name.size() - open - 2));
  return strings::folded(numbered ? name.substr(0, open) : name);
}

std::string column_labels(const std::vector<std::string>& header) {
  constexpr std::size_t most = 30;
  std::string text;
  for (std::size_t k = 0; k < lesser(header.size(), most); ++k)
    text += (k > 0 ? ", " : "") + column_label(header, k);
  return header.size() > most ? fmt::format("{} and {} more", text, header.size() - most) : text;
}

/// Those of these names that the table has.
std::vector<std::size_t> named(const std::vector<std::string>& names, const std::vector<std::string>& header,
                               const std::string& file) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    if (const auto found = find_column(name, header, file)) columns.push_back(*found);
  }
  return columns;
}

/// The words of a heading in lower case, without any unit or number in brackets at its end.
std::vector<std::string> words_in(const std::string& heading) {
  std::string text = strings::folded(heading.substr(0, heading.find_first_of("([", 1)));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '_' || c == '.' || c == '-'; }, ' ');
  const std::vector<std::string_view> words = words_of(text);
  return {words.begin(), words.end()};
}

bool has_word(const std::string& heading, std::initializer_list<std::string_view> wanted) {
  const std::vector<std::string> words = words_in(heading);
  return std::find_first_of(words.begin(), words.end(), wanted.begin(), wanted.end()) != words.end();
}

bool is_redshift(const std::string& heading) {
  return has_word(heading, {"z", "redshift", "zspec", "zphot", "specz", "photoz", "zobs", "zcos", "zcosmo",
                            "zcmb", "zhelio", "zred", "ztrue"}) &&
         !has_word(heading, {"distance", "dist", "comoving", "r", "chi", "mpc"});
}

/// The numbers that pandas gives to columns are no names.
bool has_no_names(const std::vector<std::string>& header) {
  return std::all_of(header.begin(), header.end(),
                     [](const std::string& name) { return name.empty() || is_column_number(name); });
}

/// The header with `pos_x`, `X [nm]` and their like as `x`.
std::vector<std::string> as_axes(std::vector<std::string> header) {
  for (std::string& heading : header) {
    std::string joined;
    for (const std::string& word : words_in(heading)) joined += word;
    for (const std::string axis : {"x", "y", "z"}) {
      for (const std::string word : {"", "pos", "position", "coord", "coordinate"})
        heading = joined == word + axis || joined == axis + word ? axis : heading;
    }
  }
  return header;
}

/// x and y are a plane only if no other column could be the third axis.
std::vector<std::size_t> default_point_columns(const std::vector<std::string>& header,
                                               const std::string& file) {
  std::vector<std::size_t> chosen = named({"x", "y", "z"}, header, file);
  if (chosen.size() == 3) return chosen;
  const std::vector<std::string> axes = as_axes(header);
  if ((chosen = named({"x", "y", "z"}, axes, file)).size() == 3) return chosen;
  const std::size_t labels = std::count_if(header.begin(), header.end(), [](const std::string& heading) {
    return has_word(heading, {"id", "index", "name", "label", "type"});
  });
  if ((chosen = named({"x", "y"}, axes, file)).size() == 2 && labels + 2 == header.size()) return chosen;
  throw InputError(fmt::format(
      "{0} has the columns {1}, which are not x, y and z; {2}choose as {0}:COLUMN,COLUMN,...", file,
      column_labels(header), named({"ra", "dec"}, header, file).size() == 2 ? "give --sky, or " : ""));
}

/// A third column could be a weight or a redshift, so it counts only if it is called a distance.
std::vector<std::size_t> default_sky_columns(const std::vector<std::string>& header, const std::string& file) {
  if (has_no_names(header)) return default_columns(header, 3, file);
  std::vector<std::size_t> chosen = named({"ra", "dec"}, header, file);
  const std::vector<std::size_t> distances = named({"distance", "dist"}, header, file);
  if (chosen.size() == 2 && (header.size() == 2 || distances.size() == 1)) {
    chosen.insert(chosen.end(), distances.begin(), distances.end());
    return chosen;
  }
  throw InputError(fmt::format(
      "{0} has the columns {1}; choose as {0}:RA,DEC for angles, or {0}:RA,DEC,DISTANCE{2}", file,
      column_labels(header),
      std::any_of(header.begin(), header.end(), is_redshift) ? ". A redshift is not a distance: give --omega-m"
                                                             : ""));
}

/// Among several redshifts, such as z and z_err, the plain name is meant.
std::vector<std::size_t> default_redshift_columns(const std::vector<std::string>& header,
                                                  const std::string& file) {
  if (has_no_names(header)) return default_columns(header, 3, file);
  std::vector<std::size_t> chosen = named({"ra", "dec"}, header, file),
                           redshifts = named({"redshift"}, header, file);
  // Beside x and y, z is a coordinate.
  const bool has_axes = named({"x", "y"}, header, file).size() == 2;
  if (redshifts.empty() && !has_axes) redshifts = named({"z"}, header, file);
  if (redshifts.empty() && header.size() == 3 && is_redshift(header[2])) redshifts = {2};
  if (chosen.size() == 2 && redshifts.size() == 1) return {chosen[0], chosen[1], redshifts[0]};
  throw InputError(
      fmt::format("{0} has the columns {1}; choose as {0}:RA,DEC,REDSHIFT", file, column_labels(header)));
}

}  // namespace

std::vector<std::string> column_list(const std::string& selector) {
  std::vector<std::string> names = selector.empty() ? std::vector<std::string>{} : split(selector, ',');
  for (std::string& name : names) name = std::string(trim(name));
  return names;
}

bool is_column_number(const std::string& name) { return name.size() < 4 && is_digits(name); }

std::optional<std::size_t> find_column(const std::string& name, const std::vector<std::string>& header,
                                       const std::string& file) {
  const std::string wanted = strings::folded(name);
  for (int leniency = 0; leniency < 3; ++leniency) {
    const auto fits = [&](const std::string& heading) {
      return leniency == 0 ? heading == name
                           : (leniency == 1 ? strings::folded(heading) : without_number(heading)) == wanted;
    };
    const auto count = std::count_if(header.begin(), header.end(), fits);
    if (count > 1)
      throw InputError(
          fmt::format("{} has {} columns named '{}'; choose one by its number", file, count, name));
    if (count == 1) return std::find_if(header.begin(), header.end(), fits) - header.begin();
  }
  return std::nullopt;
}

std::vector<std::size_t> choose_columns(const std::vector<std::string>& wanted,
                                        const std::vector<std::string>& header, const std::string& file) {
  const bool by_number = std::all_of(wanted.begin(), wanted.end(), is_column_number);
  std::vector<std::size_t> columns;
  for (const std::string& name : wanted) {
    const bool in_range = is_digits(name) && name.size() < 10 && std::stoul(name) - 1 < header.size();
    std::optional<std::size_t> found = by_number && in_range ? std::nullopt : find_column(name, header, file);
    if (!found && in_range) found = std::stoul(name) - 1;
    if (!found)
      throw InputError(
          fmt::format("{} has no column '{}'; its columns are {}", file, name, column_labels(header)));
    columns.push_back(*found);
  }
  return columns;
}

std::vector<std::size_t> default_columns(const std::vector<std::string>& header, int columns,
                                         const std::string& file) {
  if (columns == sky_columns) return default_sky_columns(header, file);
  if (columns == redshift_columns) return default_redshift_columns(header, file);
  if (columns == 3 && !has_no_names(header)) return default_point_columns(header, file);
  std::vector<std::size_t> chosen(header.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  const auto count = static_cast<int>(header.size());
  if (columns == 0 || count == columns || (columns == 3 && count == 2)) return chosen;
  throw InputError(fmt::format("{0} has {1} column{2} ({3}) where {4} needed; choose as {0}:COLUMN{5}", file,
                               count, count == 1 ? "" : "s", column_labels(header),
                               columns == 1 ? "one is" : fmt::format("{} are", columns),
                               columns == 1 ? "" : ",COLUMN,..."));
}

std::vector<std::size_t> selected_columns(const std::string& selector, const std::vector<std::string>& header,
                                          int columns, const std::string& file) {
  if (header.empty()) throw InputError(file + " has no columns");
  if (!selector.empty()) return choose_columns(column_list(selector), header, file);
  return default_columns(header, header.size() == 1 ? 1 : columns, file);
}

void check_sky_headings(const std::vector<std::string>& headings, int columns, const std::string& name) {
  if (headings.size() > 1 && has_word(headings[0], {"dec"}) && has_word(headings[1], {"ra"}))
    throw InputError(name + " has Dec before RA, but --sky takes RA first");
  if (headings.size() != 3) return;
  if (columns == redshift_columns && !is_redshift(headings[2]) &&
      has_word(headings[2], {"distance", "dist", "comoving", "chi", "mpc", "cz", "velocity"}))
    throw InputError(
        fmt::format("{}: '{}' does not name a redshift, which --omega-m takes", name, headings[2]));
  if (columns == sky_columns && is_redshift(headings[2])) {
    throw InputError(
        fmt::format("{}: '{}' names a redshift, but --sky takes a distance; give --omega-m, or leave it out to "
                    "count by angle",
                    name, headings[2]));
  }
}

void require_one_column(const std::string& selector, const std::string& file) {
  const std::vector<std::string> names = column_list(selector);
  if (names.size() < 2) return;
  throw InputError(
      fmt::format("{0}:{1} names {2} columns, but this metric takes one from each input, as in {0}:{3} {0}:{4}",
                  file, selector, names.size(), names[0], names[1]));
}

std::string column_label(const std::vector<std::string>& header, std::size_t column) {
  return column < header.size() && !header[column].empty() ? fmt::format("'{:.80}'", header[column])
                                                           : std::to_string(column + 1);
}

}  // namespace metrikos::io
