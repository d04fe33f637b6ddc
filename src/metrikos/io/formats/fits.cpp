// Tables in FITS, binary or ASCII, through CFITSIO.
#include <fitsio.h>
#include <fmt/format.h>

#include <cmath>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/fits.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/keys.hpp"
#include "metrikos/io/labels.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/tiles.hpp"
#include "metrikos/io/units.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

/// An open file, at one of its tables. Columns count from 0.
class FitsTable {
 public:
  struct Column {
    int type;  ///< after any scaling
    LONGLONG repeat, width;
  };

  explicit FitsTable(std::string file_path) : path(std::move(file_path)) {
    fitsfile* opened = nullptr;
    // Unlike fits_open_file, it takes no part of the name for a filter or an address.
    call([&](int* status) { fits_open_diskfile(&opened, path.c_str(), READONLY, status); });
    file_.reset(opened);
  }

  /// Returns false when there are no more.
  bool move_to_next() {
    for (int kind = IMAGE_HDU, status = 0; kind == IMAGE_HDU;) {
      if (fits_movrel_hdu(file(), 1, &kind, &status) == END_OF_FILE) return false;
      call([&](int* failure) { *failure = status; });
    }
    int count = 0;
    LONGLONG length = 0;
    call([&](int* status) {
      fits_get_num_cols(file(), &count, status);
      fits_get_num_rowsll(file(), &length, status);
    });
    rows = length;
    names.clear();
    for (int k = 1; k <= count; ++k) names.push_back(keyword("TTYPE" + std::to_string(k)));
    fits_get_hdu_num(file(), &number);
    --number;
    title = keyword("EXTNAME");
    return true;
  }

  Column column(std::size_t k) const {
    Column found{};
    call([&](int* status) {
      fits_get_eqcoltypell(file(), static_cast<int>(k) + 1, &found.type, &found.repeat, &found.width, status);
    });
    return found;
  }

  /// Throws InputError if `work` sets the status.
  template <class Work>
  void call(const Work& work) const {
    int status = 0;
    work(&status);
    if (status == 0) return;
    std::array<char, FLEN_STATUS> why = {};
    fits_get_errstatus(status, why.data());
    throw InputError(
        fmt::format("cannot read {} as FITS: {}", path,
                    status == END_OF_FILE || status == READ_ERROR ? "it is cut short" : why.data()));
  }

  /// Empty if the table has none.
  std::string keyword(const std::string& key) const {
    std::array<char, FLEN_VALUE> text = {};
    int absent = 0;
    fits_read_key(file(), TSTRING, key.c_str(), text.data(), nullptr, &absent);
    return text.data();
  }

  /// The reference system of RA and Dec, or nothing. FK5 at J2000 is within 0.1 arcsec of the ICRS.
  std::string sky_frame() const {
    std::string system = keyword("RADESYS").empty() ? keyword("RADECSYS") : keyword("RADESYS");
    const std::optional<double> equinox = parse_number(keyword("EQUINOX"));
    if (system.empty() && equinox) system = *equinox < 1984 ? "FK4" : "FK5";  // the standard's defaults
    if (system.empty() || system == "ICRS") return system;
    const double year = equinox.value_or(system == "FK5" ? 2000 : 1950);
    return system == "FK5" && year == 2000 ? "ICRS" : fmt::format("{} of {}", system, year);
  }

  fitsfile* file() const { return file_.get(); }

  std::string path, title;
  int number = 0;  ///< of the extension; the first is 1
  Index rows = 0;
  std::vector<std::string> names;

 private:
  struct Close {
    void operator()(fitsfile* file) const {
      int ignored = 0;
      fits_close_file(file, &ignored);
    }
  };
  std::unique_ptr<fitsfile, Close> file_;
};

/// A selector is COLUMNS, for the first table, or EXTENSION:COLUMNS. The extension is taken off it.
std::shared_ptr<FitsTable> open_table(const std::string& path, std::string& selector) {
  const std::size_t colon = selector.find(':');
  const std::string wanted = colon == std::string::npos ? "" : selector.substr(0, colon);
  selector.erase(0, colon + 1);
  auto table = std::make_shared<FitsTable>(path);
  while (table->move_to_next()) {
    if (wanted.empty() || strings::folded(wanted) == strings::folded(table->title) ||
        wanted == std::to_string(table->number))
      return table;
  }
  throw InputError(wanted.empty()
                       ? path + " has no table, and the images of a FITS file are not read"
                       : fmt::format("{} has no table '{}'; metrikos info FILE lists them", path, wanted));
}

class FitsColumn : public Array {
 public:
  FitsColumn(std::shared_ptr<const FitsTable> table, std::size_t k, bool gaps_are_nan)
      : table_(std::move(table)), number_(static_cast<int>(k) + 1), gaps_are_nan_(gaps_are_nan) {
    name = input_name(table_->path, table_->names[k]);
    const FitsTable::Column column = table_->column(k);
    if (column.type == TSTRING) throw InputError(name + " holds strings, not numbers");
    if (column.type <= TBIT || column.type == TLOGICAL || column.type >= TCOMPLEX)
      throw InputError(name + " does not hold a fixed count of real numbers in each row");
    int stored = 0, kind = 0;
    table_->call([&](int* status) {
      fits_get_coltype(table_->file(), number_, &stored, nullptr, nullptr, status);
      fits_get_hdu_type(table_->file(), &kind, status);
    });
    has_nulls_ = kind == ASCII_TBL || (stored != TFLOAT && stored != TDOUBLE);
    const bool is_scaled = number_in("TSCAL").value_or(1) != 1 || number_in("TZERO").value_or(0) != 0;
    if (stored == TFLOAT && kind == BINARY_TBL && !is_scaled) precision = Precision::f32;
    // A pixel list's columns are mapped to the sky by a projection.
    const std::string unit = names_a_unit(keyword("TUNIT")) ? keyword("TUNIT")
                             : number_in("TCDLT")           ? "pixel"
                                                            : "";
    units = {unit};
    sky_frame = table_->sky_frame();
    shape = cell_shape(column.repeat);
    shape.insert(shape.begin(), table_->rows);
    element_count(shape);
    (chunk = shape)[0] = 1;
  }

  void read(const Box& box, Target target) const override {
    Box rows = whole_box(shape);
    rows.start[0] = box.start[0];
    rows.count[0] = box.count[0];
    std::vector<double> values;
    for_each_tile(rows, chunk, greater<Index>(1 << 16, element_count(chunk)), [&](const Box& part) {
      values.resize(element_count(part.count));
      int any_null = 0;
      // With no value for nulls, floats are read as they are. With one, infinities would count as null too.
      table_->call([&](int* status) {
        fits_read_col_dbl(table_->file(), number_, part.start[0] + 1, 1, static_cast<LONGLONG>(values.size()),
                          has_nulls_ ? not_a_number : 0, values.data(), &any_null, status);
      });
      if (any_null != 0 && !gaps_are_nan_) {
        const auto gap = std::find_if(values.begin(), values.end(), [](double x) { return std::isnan(x); });
        throw InputError(fmt::format(
            "{} has missing data: a null is at index {}; for a distribution, --nan omit leaves it out", name,
            part.start[0] + (gap - values.begin()) / element_count(chunk)));
      }
      std::visit([&](auto* place) { copy_overlap(values.data(), part, place, box); }, target);
    });
  }

 private:
  std::string keyword(const char* stem) const { return table_->keyword(stem + std::to_string(number_)); }
  std::optional<double> number_in(const char* stem) const { return parse_number(keyword(stem)); }

  /// From TDIM, whose first axis varies fastest. Axes of one element are left out.
  Shape cell_shape(Index repeat) const {
    Shape extents = {repeat};
    if (const std::string text = keyword("TDIM"); text.size() > 2) {
      extents.clear();
      for (const std::string& extent : column_list(text.substr(1, text.size() - 2)))
        extents.insert(extents.begin(), is_digits(extent) && extent.size() < 10 ? std::stol(extent) : 0);
      if (element_count(extents) != repeat)
        throw InputError(fmt::format("{} has {} numbers in each row, but its TDIM is {}", name, repeat, text));
    }
    extents.erase(std::remove(extents.begin(), extents.end(), 1), extents.end());
    return extents;
  }

  std::shared_ptr<const FitsTable> table_;
  int number_;
  bool gaps_are_nan_, has_nulls_;
};

std::vector<std::string> fits_strings(const FitsTable& table, std::size_t k, Range rows) {
  const std::string name = input_name(table.path, table.names[k]);
  const FitsTable::Column column = table.column(k);
  if (column.type != TSTRING || column.repeat > column.width)
    throw InputError(name + " does not hold a string in each row");
  require_memory(static_cast<double>(rows.size()) * static_cast<double>(column.width + 32), name);
  std::vector<std::string> strings;
  std::vector<char> text(column.width + 2);
  for (Index row = rows.begin + 1; row <= rows.end; ++row) {
    char* place = text.data();
    table.call([&](int* status) {
      fits_read_col_str(table.file(), static_cast<int>(k) + 1, row, 1, 1, nullptr, &place, nullptr, status);
    });
    std::string& string = strings.emplace_back(place);
    string.erase(string.find_last_not_of(' ') + 1);
  }
  require_utf8_strings(strings, name, rows.begin);
  return strings;
}

std::string fits_digits(const FitsTable& table, std::size_t k, Index row) {
  const bool is_unsigned = table.column(k).type == TULONGLONG;
  ULONGLONG bits = 0;
  table.call([&](int* status) {
    fits_read_col(table.file(), is_unsigned ? TULONGLONG : TLONGLONG, static_cast<int>(k) + 1, row + 1, 1, 1,
                  nullptr, &bits, nullptr, status);
  });
  return is_unsigned ? std::to_string(bits) : std::to_string(static_cast<LONGLONG>(bits));
}

std::vector<std::string> fits_keys(const std::shared_ptr<FitsTable>& table, std::size_t k) {
  const int type = table->column(k).type;
  if (type == TSTRING) return fits_strings(*table, k, {0, table->rows});
  const FitsColumn numbers(table, k, true);
  if (type == TFLOAT || type == TDOUBLE) return numbers_as_keys(numbers);
  return numbers_as_keys(numbers, [&](Index row) { return fits_digits(*table, k, row); });
}

std::unique_ptr<Array> fits_labels(const std::string& path, const InputSpec& spec) {
  std::string selector = spec.beside.value_or(spec.selector);
  const std::shared_ptr<FitsTable> table = open_table(path, selector);
  if (spec.beside) selector = spec.selector;
  require_one_column(selector, path);
  const std::size_t k = selected_columns(selector, table->names, 1, path)[0];
  const FitsTable::Column column = table->column(k);
  if (column.type == TLOGICAL && column.repeat == 1) {
    const auto flag = [table, k](Index row) -> std::string {
      constexpr char null = 2;
      char value = 0;
      int any_null = 0;
      table->call([&](int* status) {
        fits_read_col_log(table->file(), static_cast<int>(k) + 1, row + 1, 1, 1, null, &value, &any_null,
                          status);
      });
      return value == null ? "" : value != 0 ? "T" : "F";
    };
    return labels_of_texts(input_name(path, table->names[k]), {table->rows}, each_cell(flag), spec.text);
  }
  if (column.type == TSTRING) {
    return labels_of_texts(
        input_name(path, table->names[k]), {table->rows},
        [table, k](Range rows) { return fits_strings(*table, k, rows); }, spec.text);
  }
  const bool holds_integers = column.type != TFLOAT && column.type != TDOUBLE && column.repeat == 1;
  return labels_of_numbers(
      std::make_unique<FitsColumn>(table, k, true),
      holds_integers ? each_cell([table, k](Index row) { return fits_digits(*table, k, row); }) : nullptr,
      spec.text);
}

std::unique_ptr<Array> open_fits(const std::string& path, const InputSpec& spec, int columns) {
  if (spec.text.labels) return fits_labels(path, spec);
  std::string selector = spec.selector;
  const std::shared_ptr<FitsTable> table = open_table(path, selector);
  std::vector<std::unique_ptr<Array>> parts;
  for (const std::size_t k : selected_columns(selector, table->names, columns, path))
    parts.push_back(std::make_unique<FitsColumn>(table, k, spec.text.gaps_are_nan));
  return stack_columns(input_name(path, spec.selector), std::move(parts));
}

StringList read_fits_list(const std::string& path, const InputSpec& spec, const std::string& id) {
  std::string selector = spec.selector;
  const std::shared_ptr<FitsTable> table = open_table(path, selector);
  require_one_column(selector, path);
  StringList list;
  list.empty_is_missing = true;
  list.text = fits_strings(*table, selected_columns(selector, table->names, 1, path)[0], {0, table->rows});
  if (id.empty()) return list;
  const std::size_t keys = choose_columns({id}, table->names, path)[0];
  list.ids = fits_keys(table, keys);
  list.ids_are_text = table->column(keys).type == TSTRING;
  return list;
}

DisplayTable describe_fits(const std::string& path) {
  DisplayTable listed{{"Column", "Shape", "Type"}};
  for (FitsTable table(path); table.move_to_next();) {
    for (std::size_t k = 0; k < table.names.size(); ++k) {
      const FitsTable::Column column = table.column(k);
      const bool is_list = column.repeat == 1 || column.type == TSTRING;
      listed.rows.push_back(
          {fmt::format("{}:{}", table.title.empty() ? std::to_string(table.number) : table.title,
                       table.names[k]),
           describe(is_list ? Shape{table.rows} : Shape{table.rows, column.repeat}),
           column.type == TSTRING                                                    ? "string"
           : column.type == TFLOAT                                                   ? "float32"
           : column.type == TDOUBLE                                                  ? "float64"
           : column.type > TBIT && column.type != TLOGICAL && column.type < TCOMPLEX ? "integer"
                                                                                     : "other"});
    }
  }
  return listed;
}

}  // namespace

const InputFormat fits_format = {false, is_fits, open_fits, read_fits_list, describe_fits};

}  // namespace metrikos::io
