// Text inputs: a delimited table, or one string on each line.
#include <fmt/format.h>

#include <filesystem>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/layout.hpp"
#include "metrikos/io/formats/text/table.hpp"

namespace metrikos::io {
namespace {

class TextArray : public Array {
 public:
  TextArray(const std::string& file, const InputSpec& spec, int columns) {
    NumberTable table = parse_numbers(read_text(file), file, spec.selector, spec.text, columns);
    name = spec.selector.empty() ? file : file + ":" + spec.selector;
    shape = {static_cast<Index>(table.values.size()) / table.columns};
    if (table.columns > 1) shape.push_back(table.columns);
    values_ = std::move(table.values);
  }

  void read(const Box& box, Target target) const override { copy_box(values_.data(), shape, box, target); }

 private:
  std::vector<double> values_;
};

std::unique_ptr<Array> open_text_array(const std::string& file, const InputSpec& spec, int columns) {
  return std::make_unique<TextArray>(file, spec, columns);
}

std::vector<std::string> lines_of(const std::string& text, const std::string& file,
                                  const TextOptions& options) {
  if (const auto extension = std::filesystem::path(file).extension();
      extension == ".csv" || extension == ".tsv") {
    if (const Layout layout = find_layout(text, file, {}, options);
        layout.width > 1 && layout.delimiter != ' ') {
      throw InputError(fmt::format("{0} has {1} columns; choose one, as in {0}:{2}", file, layout.width,
                                   layout.header.empty() ? "1" : layout.header.back()));
    }
  }
  std::vector<std::string> strings;
  Lines lines(text);
  while (const auto line = lines.next()) {
    if (!trim(*line).empty()) strings.emplace_back(*line);
  }
  return strings;
}

StringList read_text_list(const std::string& file, const InputSpec& spec, const std::string& id) {
  const std::string text = read_text(file);
  StringList list;
  if (spec.selector.empty()) {
    if (!id.empty())
      throw InputError(fmt::format("--id needs a table: name the strings' column as {}:COLUMN", file));
    list.text = lines_of(text, file, spec.text);
    return list;
  }
  std::vector<std::string> wanted = {spec.selector};
  if (!id.empty()) wanted.push_back(id);
  std::vector<std::vector<std::string>> columns = parse_columns(text, file, wanted, spec.text);
  columns.resize(2);
  return {"", std::move(columns[0]), std::move(columns[1]), true};
}

DisplayTable describe_columns(const std::string& file) {
  const Layout layout = find_layout(read_text(file), file, {}, {});
  DisplayTable table{{"Column", "Name"}};
  for (const std::size_t k : layout.columns)
    table.rows.push_back({std::to_string(k + 1), layout.header.empty() ? "" : layout.header[k]});
  return table;
}

bool is_any_file(const std::string& /*file*/, const std::string& /*selector*/) { return true; }

}  // namespace

const InputFormat text_format = {is_any_file, open_text_array, read_text_list, describe_columns};

}  // namespace metrikos::io
