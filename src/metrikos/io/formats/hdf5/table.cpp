// A table as `metrikos/importers/table.py` stores it: a dataset for each column, and their names in order.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/hdf5/array.hpp"
#include "metrikos/io/formats/hdf5/labels.hpp"
#include "metrikos/io/formats/hdf5/listing.hpp"
#include "metrikos/io/formats/hdf5/strings.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/totals.hpp"

namespace metrikos::io {
namespace {

constexpr const char* headings_attribute = "metrikos_columns";

/// What a sheet calls each row. A table from another format has none.
using RowNumbers = std::vector<double>;

std::string place_of(Index row, const RowNumbers& numbers) {
  return numbers.empty() ? fmt::format("at index {}", row) : fmt::format("in row {:.0f}", numbers[row]);
}

class HeldColumn : public Array {
 public:
  std::vector<double> values;

  void read(const Box& box, Target target) const override {
    std::visit([&](auto* place) { std::copy_n(values.begin() + box.start[0], box.count[0], place); }, target);
  }
};

/// A column whose nulls are read as NaN, for a caller that takes none.
class WithoutNulls : public Array {
 public:
  WithoutNulls(std::unique_ptr<Array> column, RowNumbers numbers)
      : Array(*column), column_(std::move(column)), numbers_(std::move(numbers)) {}

  void read(const Box& box, Target target) const override {
    column_->read(box, target);
    const Index count = element_count(box.count);
    const Index gap = std::visit(
        [&](auto* place) {
          return std::find_if(place, place + count, [](auto x) { return std::isnan(x); }) - place;
        },
        target);
    if (gap == count) return;
    throw InputError(fmt::format("{} has missing data {}; for a distribution, --nan omit leaves it out", name,
                                 place_of(box.start[0] + unflatten(box.count, gap)[0], numbers_)));
  }

 private:
  std::unique_ptr<Array> column_;
  RowNumbers numbers_;
};

class StoredTable {
 public:
  explicit StoredTable(const std::string& file)
      : name_(file), file_(open_hdf5(file)), headings_(text_attributes(file_, "/", headings_attribute)) {}

  const std::vector<std::string>& headings() const { return headings_; }

  /// A name that HDF5 cannot have, or has already, gave way to the column's number.
  std::string path_of(std::size_t k) const {
    const std::string numbered = fmt::format("/_column_{}", k + 1);
    return H5Lexists(file_, numbered.c_str(), H5P_DEFAULT) > 0 ? numbered : "/" + headings_[k];
  }

  /// What TableWriter.mark() has said of a column, or nothing.
  std::string mark(std::size_t k, const std::string& fact) const {
    return text_attribute(file_, path_of(k).c_str(), ("metrikos_" + fact).c_str());
  }

  /// The selector without the name of the sheet that the table came from.
  std::string without_sheet(const std::string& selector) const {
    const std::string sheet = text_attribute(file_, "/", "metrikos_sheet");
    return starts_with(selector, sheet) ? selector.substr(sheet.size()) : selector;
  }

  /// A name may have a comma in it, or start with a slash as a dataset's does.
  std::vector<std::size_t> named(const std::string& selector) const {
    const auto has = [&](const std::string& name) { return find_column(name, headings_, name_).has_value(); };
    std::vector<std::string> names = has(selector) ? std::vector{selector} : column_list(selector);
    for (std::string& name : names) name.erase(0, starts_with(name, "/") && !has(name) ? 1 : 0);
    return choose_columns(names, headings_, name_);
  }

  std::size_t one_named(const std::string& selector) const {
    const std::vector<std::size_t> chosen = named(selector);
    if (chosen.size() > 1) require_one_column(selector, name_);
    return chosen[0];
  }

  /// The columns of numbers for a table that was named without any. Those that label its rows are left out.
  std::vector<std::size_t> unnamed(int columns) const {
    std::vector<std::size_t> kept;
    std::vector<std::string> names;
    for (std::size_t k = 0; k < headings_.size(); ++k) {
      if (!mark(k, "labels").empty() && headings_.size() > 1) continue;
      kept.push_back(k);
      names.push_back(headings_[k]);
    }
    std::vector<std::size_t> chosen = selected_columns("", names, columns, name_);
    for (std::size_t& k : chosen) k = kept[k];
    return chosen;
  }

  std::size_t only_strings() const {
    std::vector<std::size_t> found;
    for (std::size_t k = 0; k < headings_.size(); ++k) {
      if (holds_strings(k)) found.push_back(k);
    }
    return found.size() == 1 ? found[0] : selected_columns("", headings_, 1, name_)[0];
  }

  Dataset open(std::size_t k) const {
    Dataset column(name_, path_of(k));
    const std::string shown = text_attribute(file_, "/", "metrikos_shown_as");
    column.name =
        input_name(shown.empty() ? name_ : shown, headings_[k].empty() ? std::to_string(k + 1) : headings_[k]);
    if (const std::string why = mark(k, "unreadable"); !why.empty()) throw InputError(column.name + " " + why);
    return column;
  }

  std::unique_ptr<Array> numbers(std::size_t k, InputSpec spec) const {
    Dataset column = open(k);
    const bool is_text = holds_strings(k), takes_nulls = std::exchange(spec.text.gaps_are_nan, true);
    const bool has_nulls = is_text || H5Aexists(column.id, "_FillValue") > 0;
    std::unique_ptr<Array> array =
        is_text ? parsed(std::move(column), spec.text) : dataset_array(std::move(column), spec);
    if (takes_nulls || !has_nulls) return array;
    return std::make_unique<WithoutNulls>(std::move(array), row_numbers());
  }

  std::vector<std::string> texts(std::size_t k) const {
    Dataset column = open(k);
    if (column.shape.size() != 1) throw InputError(column.name + " holds lists, not strings");
    return texts_of(std::move(column), {});
  }

  /// The rows that a column of strings names as totals, in order.
  std::vector<TotalRow> rows_named_as_totals() const {
    if (H5Lexists(file_, "_column_totals", H5P_DEFAULT) <= 0) return {};
    const RowNumbers numbers = row_numbers();
    const std::vector<std::string> rows = texts_of({name_, "/_column_totals/rows"}, {}),
                                   labels = texts_of({name_, "/_column_totals/labels"}, {});
    std::vector<TotalRow> named;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const Index row = std::stoll(rows[k]);
      if (names_a_total(labels.at(k)) && (named.empty() || named.back().row != row))
        named.push_back({row, numbers.empty() ? 0 : static_cast<Index>(numbers.at(row)), labels[k]});
    }
    return named;
  }

  /// Whether the source has nulls of its own, so that a string such as NA is text.
  bool has_nulls() const { return H5Aexists(file_, "metrikos_has_nulls") > 0; }

  bool holds_strings(std::size_t k) const {
    return H5Tget_class(Dataset(name_, path_of(k)).type) == H5T_STRING;
  }

  RowNumbers row_numbers() const { return attribute(file_, "/", "metrikos_row_numbers"); }

 private:
  /// A sheet may have markers among its numbers, or numbers that are stored as text.
  std::unique_ptr<Array> parsed(Dataset column, const TextOptions& options) const {
    auto array = std::make_unique<HeldColumn>();
    array->name = column.name;
    array->shape = column.shape;
    for (const std::string& text : texts_of(std::move(column), {})) {
      const std::optional<double> number = options.missing.has(trim(text))
                                               ? not_a_number
                                               : parse_number(trim(text), options.decimal.value_or('.'));
      if (!number) {
        throw InputError(fmt::format("{} has the text '{:.80}' {}, where a number is needed", array->name, text,
                                     place_of(static_cast<Index>(array->values.size()), row_numbers())));
      }
      array->values.push_back(*number);
    }
    return array;
  }

  std::string name_;
  Handle file_;
  std::vector<std::string> headings_;
};

std::unique_ptr<Array> open_stored_table(const std::string& file, const InputSpec& spec, int columns) {
  const StoredTable table(file);
  const std::string selector = table.without_sheet(spec.selector);
  if (spec.text.labels) {
    const std::size_t k =
        selector.empty() ? selected_columns("", table.headings(), 1, file)[0] : table.one_named(selector);
    return dataset_labels(table.open(k), spec, table.has_nulls());
  }
  const std::vector<std::size_t> chosen = selector.empty() ? table.unnamed(columns) : table.named(selector);
  std::vector<std::unique_ptr<Array>> parts;
  parts.reserve(chosen.size());
  for (const std::size_t k : chosen) parts.push_back(table.numbers(k, spec));
  std::unique_ptr<Array> array = stack_columns(input_name(file, spec.selector), std::move(parts));
  for (std::size_t k = 0; chosen.size() > 1 && k < chosen.size(); ++k)
    array->headings[k] = table.headings()[chosen[k]];
  if (columns == 0 || columns == 1)
    refuse_total_rows(*array, {0, array->shape[0]}, table.rows_named_as_totals(), file, Communicator(),
                      spec.text.kept);
  return array;
}

StringList read_stored_strings(const std::string& file, const InputSpec& spec, const std::string& id) {
  const StoredTable table(file);
  const std::string selector = table.without_sheet(spec.selector);
  StringList list;
  list.empty_is_missing = true;
  list.has_nulls = table.has_nulls();
  list.text = table.texts(selector.empty() ? table.only_strings() : table.one_named(selector));
  if (const RowNumbers rows = table.row_numbers(); !rows.empty())
    list.empty_rows = static_cast<Index>(rows.back() - rows[0]) + 1 - static_cast<Index>(rows.size());
  if (id.empty()) return list;
  list.ids = table.texts(table.one_named(id));
  list.ids_are_text = table.holds_strings(table.one_named(id));
  return list;
}

DisplayTable describe_stored_table(const std::string& file) {
  const StoredTable table(file);
  std::map<std::string, Entry> entries;
  for (const Entry& entry : list_datasets(file)) entries.emplace(entry.path, entry);
  DisplayTable shown{{"Column", "Name", "Rows", "Type"}};
  for (std::size_t k = 0; k < table.headings().size(); ++k) {
    const Entry& entry = entries.at(table.path_of(k));
    shown.rows.push_back({std::to_string(k + 1), table.headings()[k], std::to_string(entry.shape.at(0)),
                          entry.shape.size() == 1 ? entry.type
                          : entry.shape[1] == 0   ? "other"
                                                  : entry.type + " list"});
  }
  return shown;
}

bool is_stored_table(const std::string& file, const std::string& /*selector*/, std::string_view head) {
  return starts_with(head, "\x89HDF") && is_hdf5(file) && H5Aexists(open_hdf5(file), headings_attribute) > 0;
}

}  // namespace

const InputFormat stored_table_format = {false, is_stored_table, open_stored_table, read_stored_strings,
                                         describe_stored_table};

}  // namespace metrikos::io
