#include "metrikos/io/formats/text/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/text/rows.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

/// With `whole_lines`, a line that is not quoted keeps its padding.
StringList read_column(const TextFile& file, const Layout& layout, const TextOptions& options,
                       bool whole_lines = false) {
  if (!layout.question.empty()) throw InputError(file.name() + ", " + layout.question);
  StringList list;
  list.empty_is_missing = true;
  Occurrences headers;  // as where files were joined
  const auto is_heading = [](const std::string& name, const Cell& cell) { return name == cell.text; };
  Rows rows(file, layout, options, layout.start, layout.end);
  while (const Record* const row = rows.next()) {
    if (!whole_lines && std::equal(layout.header.begin(), layout.header.end(), row->cells.begin(),
                                   row->cells.end(), is_heading))
      headers.add(row->start.line);
    const Cell &cell = row->cells[layout.columns[0]], &id = row->cells[layout.columns.back()];
    list.text.emplace_back(whole_lines && !cell.quoted ? row->text : cell.text);
    list.is_quoted.push_back(cell.quoted);
    if (layout.columns.size() == 1) continue;
    list.ids.emplace_back(id.quoted ? id.padded : id.text);
    list.id_is_quoted.push_back(id.quoted);
    list.ids_are_text |= id.quoted && !id.text.empty();
  }
  check_count(layout, static_cast<Index>(list.text.size()), rows.other_lines(), file.name());
  list.empty_rows = rows.other_lines().empty.count;
  std::vector<std::string> notes = rows.other_lines().notes();
  if (headers.count > 0)
    notes.push_back("the header comes again, and is read as data, in " + headers.describe("row"));
  list.notes = notes_of(file.name(), layout, notes);
  return list;
}

/// Each line is a string as it stands. In a `.csv` it is a cell, which may be quoted.
Layout layout_of_lines(const TextFile& file, const TextOptions& options, bool is_table) {
  Layout layout;
  layout.dialect = {no_delimiter, options.quotes.value_or(is_table), options.comments.value_or(false)};
  layout.start = after_skipping(file, options.skip);
  layout.end = end_of_content(file.all());
  layout.header = {""};
  layout.columns = {0};
  layout.empty_rows_are_gaps = options.empty_rows_are_gaps.value_or(false);
  Rows rows(file, layout, options, layout.start, layout.end);
  if (const Record* const top = rows.next(); top != nullptr && options.header == true) {
    layout.start = top->end;
  } else if (top != nullptr && is_table && !options.header && top->end.offset < layout.end) {
    layout.notes.push_back(fmt::format(
        "the first row, '{:.40}', is read as data; if it is a header, give --header yes", (*top)[0]));
  }
  return layout;
}

bool is_named_as_table(const TextFile& file) {
  const std::string extension = extension_of(file.name());
  return extension == ".csv" || extension == ".tsv";
}

/// Of a file that was named without a column.
Layout layout_of_list(const TextFile& file, const TextOptions& options) {
  if (!is_named_as_table(file) || end_of_content(file.all()) == 0) return layout_of_lines(file, options, false);
  Layout layout = find_layout(file, {}, options);
  const std::size_t width = layout.header.size();
  // A list may have a comma in some of its lines, as in Smith, John.
  const bool has_columns =
      layout.even || width > 2 || !layout.header[0].empty() || layout.dialect.delimiter != ',';
  if (layout.dialect.delimiter == no_delimiter || layout.dialect.delimiter == ' ' || !has_columns)
    return layout_of_lines(file, options, true);
  if (layout.columns.size() == 1) return layout;
  throw InputError(fmt::format("{0} has {1} columns; choose one, as in {0}:{2}, or give --delimiter none",
                               file.name(), width, layout.header.back().empty() ? "1" : layout.header.back()));
}

StringList read_bare(const TextFile& file, const TextOptions& options) {
  const Layout layout = layout_of_list(file, options);
  StringList list = read_column(file, layout, options, layout.dialect.delimiter == no_delimiter);
  list.empty_is_missing = is_named_as_table(file);
  return list;
}

Layout layout_of_column(const TextFile& file, const InputSpec& spec, const std::string& id) {
  ColumnRequest wanted{{spec.selector}};
  if (!id.empty()) wanted.columns.push_back(id);
  try {
    return find_layout(file, wanted, spec.text);
  } catch (const InputError&) {
    require_one_column(spec.selector, file.name());  // a name may have a comma in it, so this comes second
    // A header is known by having every name, so an unknown key would be blamed on the strings' column.
    if (!id.empty()) choose_columns({id}, find_layout(file, {{spec.selector}}, spec.text).header, file.name());
    throw;
  }
}

}  // namespace

Layout layout_of_labels(const TextFile& file, const InputSpec& spec) {
  if (!spec.selector.empty()) {
    Layout layout = layout_of_column(file, spec, "");
    if (layout.dialect.delimiter == no_delimiter) require_one_column(spec.selector, file.name());
    return layout;
  }
  // Numbers are a table, which may have a header and comments. Words are a list of strings.
  Layout layout = find_layout(file, {}, spec.text);
  const auto is_numeric = [&](std::size_t column) { return layout.numeric[column]; };
  if (!std::all_of(layout.columns.begin(), layout.columns.end(), is_numeric))
    return layout_of_list(file, spec.text);
  if (layout.columns.size() > 1) layout.columns = default_columns(layout.header, 1, file.name());
  return layout;
}

StringList read_text_strings(const std::string& path, const InputSpec& spec, const std::string& id) {
  const TextFile file(path);
  file.require_utf8({0, file.size()});
  if (spec.selector.empty() && !id.empty())
    throw InputError(
        fmt::format("--id, --block or --where needs a table: name the strings' column as {}:COLUMN", path));
  try {
    if (spec.selector.empty()) return read_bare(file, spec.text);
    const Layout layout = layout_of_column(file, spec, id);
    // With no delimiter, the whole header would pass for the name of one column.
    if (layout.dialect.delimiter == no_delimiter && !spec.text.delimiter)
      require_one_column(spec.selector, path);
    return read_column(file, layout, spec.text);
  } catch (const BadLine& bad) {
    throw bad.in(path);
  }
}

}  // namespace metrikos::io
