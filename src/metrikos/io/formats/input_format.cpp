#include "metrikos/io/formats/input_format.hpp"

#include <algorithm>
#include <array>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/text/expanded.hpp"
#include "metrikos/io/formats/text/file.hpp"
#include "metrikos/io/marked.hpp"
#include "metrikos/io/totals.hpp"
#include "metrikos/io/units.hpp"

namespace metrikos::io {
namespace {

/// A column with no unit of its own takes the length or angle in its heading, as in `x [nm]` or `RA (rad)`.
void take_units_from_headings(Array& array) {
  for (std::size_t k = 0; k < array.headings.size(); ++k) {
    const std::string& heading = array.headings[k];
    const std::size_t open = heading.find_first_of("([", 1);
    if (open == std::string::npos || (heading.back() != ')' && heading.back() != ']')) continue;
    const std::string unit = heading.substr(open + 1, heading.size() - open - 2);
    if (!is_angle(unit) && !unit_ratio(unit, "m") && !unit_ratio(unit, "m/h")) continue;
    array.units.resize(array.headings.size());
    if (array.units[k].empty()) array.units[k] = unit;
  }
}

}  // namespace

const InputFormat& format_of(const std::string& file, const std::string& selector) {
  // Text has no signature, so it comes last and accepts any file.
  constexpr std::array formats = {&imported_format, &npy_format,    &fits_format, &stored_table_format,
                                  &hdf5_format,     &lammps_format, &xyz_format,  &text_format};
  const std::string head = head_of(file);
  return **std::find_if(formats.begin(), formats.end(),
                        [&](const InputFormat* format) { return format->recognises(file, selector, head); });
}

std::unique_ptr<Array> open_file(const std::string& file, const InputSpec& spec, int columns,
                                 const Communicator& ranks) {
  std::unique_ptr<Array> array;
  const ExpandedText text(file, spec, ranks);
  ranks.together([&] { array = format_of(file, spec.selector).open_array(file, text.spec(), columns); });
  if (is_on_sky(columns)) check_sky_headings(array->headings, columns, array->name);
  array->survey(ranks);
  if (spec.text.labels) return array;
  if (columns == 3 || is_on_sky(columns)) take_units_from_headings(*array);
  array = with_marked_gaps(std::move(array), spec.text);
  if (columns == 0 || columns == 1) refuse_total_columns(*array, ranks);
  return array;
}

DisplayTable column_table(const std::vector<std::string>& header) {
  DisplayTable table{{"Column", "Name"}};
  for (const std::string& name : header) table.rows.push_back({std::to_string(table.rows.size() + 1), name});
  return table;
}

}  // namespace metrikos::io
