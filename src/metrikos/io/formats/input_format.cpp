#include "metrikos/io/formats/input_format.hpp"

#include <algorithm>
#include <array>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/text/expanded.hpp"
#include "metrikos/io/formats/text/file.hpp"
#include "metrikos/io/marked.hpp"
#include "metrikos/io/totals.hpp"

namespace metrikos::io {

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
  if (columns == sky_columns) check_sky_headings(array->headings, array->name);
  array->survey(ranks);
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
