// Text inputs: a delimited table, or one string on each line.
#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/strings.hpp"
#include "metrikos/io/formats/text/table.hpp"

namespace metrikos::io {
namespace {

void keep_default_columns(Layout& layout, int columns, const std::string& path) {
  std::vector<std::string> names;
  for (const std::size_t column : layout.columns) names.push_back(layout.header[column]);
  if (columns == 1 && layout.dialect.delimiter == ',' && layout.header == std::vector<std::string>(2)) {
    throw InputError(path + " has 2 columns (1, 2) where one is needed; choose as " + path +
                     ":COLUMN, or give --decimal comma if its commas are decimal marks");
  }
  const std::size_t left_out = layout.columns[0];
  layout.columns = default_columns(names, columns, path);
  for (std::size_t& column : layout.columns) column += left_out;
  if (columns == 3 && layout.columns.size() == 2)
    layout.notes.emplace_back("its two columns are read as points in a plane");
}

std::unique_ptr<Array> open_text_array(const std::string& path, const InputSpec& spec, int columns) {
  const auto file = std::make_shared<TextFile>(path, spec.text.expanded);
  Layout layout = spec.text.labels ? layout_of_labels(*file, spec)
                                   : find_layout(*file, {column_list(spec.selector), true}, spec.text);
  if (spec.selector.empty() && !spec.text.labels) keep_default_columns(layout, columns, path);
  if (!layout.question.empty()) throw InputError(path + ", " + layout.question);
  return table_array(file, std::move(layout), spec.text, input_name(path, spec.selector));
}

DisplayTable describe_columns(const std::string& path) {
  return column_table(find_layout(TextFile(path), {}, {}).header);
}

bool is_any_file(const std::string& /*file*/, const std::string& /*selector*/, std::string_view /*head*/) {
  return true;
}

}  // namespace

const InputFormat text_format = {true, is_any_file, open_text_array, read_text_strings, describe_columns};

}  // namespace metrikos::io
