#include "metrikos/io/missing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

constexpr std::array<std::string_view, 18> markers_of_pandas = {
    "NA",   "nan",  "NaN",  "N/A", "n/a",      "NULL",   "null",    "None",    "<NA>",
    "-nan", "-NaN", "#N/A", "#NA", "#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"};

/// #N/A in the spreadsheets' languages. It is the one error that ends in neither ! nor ?.
constexpr std::array<std::string_view, 7> not_available = {"#N/A", "#NV",  "#N/D",   "#N/B",
                                                           "#NA",  "#I/T", "#SAKNAS"};

template <class Texts>
bool is_among(const Texts& texts, std::string_view cell) {
  return std::find(texts.begin(), texts.end(), cell) != texts.end();
}

}  // namespace

bool is_spreadsheet_error(std::string_view cell) {
  if (cell.size() < 3 || cell[0] != '#') return false;
  const bool is_upper_case =
      std::none_of(cell.begin(), cell.end(), [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); });
  return is_among(not_available, cell) ||
         (is_upper_case && cell.size() > 4 && cell[1] != '#' && (cell.back() == '!' || cell.back() == '?'));
}

MissingMarkers::MissingMarkers(const std::string& list) : given_(column_list(list == "none" ? "" : list)) {}

bool MissingMarkers::has(std::string_view cell) const {
  return cell.empty() ||
         (given_ ? is_among(*given_, cell) : is_among(markers_of_pandas, cell) || is_spreadsheet_error(cell));
}

std::vector<double> MissingMarkers::numbers() const {
  std::vector<double> all;
  for (const std::string& marker : given_.value_or(std::vector<std::string>())) {
    if (const std::optional<double> number = parse_number(marker); number && !std::isnan(*number))
      all.push_back(*number);
  }
  return all;
}

}  // namespace metrikos::io
