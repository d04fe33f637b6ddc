#include "metrikos/io/formats/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/hdf5/array.hpp"
#include "metrikos/io/formats/hdf5/h5md.hpp"
#include "metrikos/io/formats/hdf5/labels.hpp"
#include "metrikos/io/formats/hdf5/listing.hpp"
#include "metrikos/io/formats/hdf5/snapshot.hpp"
#include "metrikos/io/formats/hdf5/sparse.hpp"
#include "metrikos/io/formats/hdf5/strings.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

/// For points, an N x 3 dataset comes first, then fields or datasets named x, y and z, and then N x 2.
std::string default_selector(const std::string& file, int columns) {
  if (std::filesystem::path(file).extension() == ".h5ad") return "/X";
  if (starts_with(text_attribute(open_hdf5(file), "/", "encoding-type"), "cs")) return "/";  // CSR or CSC
  const auto has_width = [](Index width) {
    return [width](const Entry& entry) {
      return entry.kind == Entry::Kind::number &&
             (width <= 1 || (entry.shape.size() == 2 && entry.shape[1] == width));
    };
  };
  if (is_on_sky(columns)) return only_match(file, {has_width(3), has_width(2)});
  if (columns != 3) return only_match(file, {has_width(columns)});
  const auto is_z = [](const Entry& entry) {
    return entry.path.substr(entry.path.find_last_of("/:") + 1) == "z" && entry.shape.size() == 1;
  };
  const std::string path = only_match(file, {has_width(3), is_z, has_width(2)});
  const std::size_t last = path.find_last_of("/:");
  return path.substr(last + 1) == "z" && Dataset(file, path).shape.size() == 1
             ? path.substr(0, greater<std::size_t>(last, 1)) + ":x,y,z"
             : path;
}

/// The selector of each column that `/table:x,y`, `/group:x,y` or `/x,/y` names. For points, a group or a table
/// alone stands for its x, y and z.
std::vector<std::string> column_selectors(const std::string& file, const std::string& selector, int columns) {
  const Handle source = open_hdf5(file);
  const auto kind_of = [&](const std::string& path) {
    const hid_t id = H5Oopen(source, path.c_str(), H5P_DEFAULT);
    if (id < 0) return H5I_BADID;
    const Handle object(id);
    const bool is_table =
        H5Iget_type(id) == H5I_DATASET && H5Tget_class(Handle(H5Dget_type(id))) == H5T_COMPOUND;
    return is_table ? H5I_DATATYPE : H5Iget_type(id);
  };
  std::string parent = selector, names = "x,y,z";
  if (const H5I_type_t kind = kind_of(selector); kind == H5I_BADID) {
    const std::size_t colon = selector.rfind(':');
    if (colon == std::string::npos) return column_list(selector);
    parent = selector.substr(0, colon);
    names = selector.substr(colon + 1);
  } else if (columns != 3 || kind == H5I_DATASET ||
             (kind == H5I_GROUP && kind_of(selector + "/x") == H5I_BADID)) {
    return {selector};
  }
  const char* const joint = kind_of(parent) != H5I_GROUP ? ":" : parent.back() == '/' ? "" : "/";
  std::vector<std::string> selectors = column_list(names);
  for (std::string& name : selectors) name.insert(0, parent + joint);
  return selectors.empty() ? std::vector{parent} : selectors;
}

/// A column beside other data is a field of the same table, or a dataset of the same group.
std::string selector_of_labels(const std::string& file, const InputSpec& spec) {
  const std::string& column = spec.selector;
  if (column.empty())
    return only_match(file, {[](const Entry& entry) {
                        return entry.kind == Entry::Kind::number || entry.kind == Entry::Kind::string;
                      }});
  if (!spec.beside || starts_with(column, "/")) return column;
  if (!spec.beside->empty()) {
    const std::string data = column_selectors(file, *spec.beside, 3)[0];
    return data.substr(0, data.find_last_of("/:") + 1) + column;
  }
  const auto is_column = [&](const Entry& entry) {
    return entry.path.substr(entry.path.find_last_of("/:") + 1) == column;
  };
  const std::vector<Entry> entries = list_datasets(file);
  return std::any_of(entries.begin(), entries.end(), is_column) ? only_match(file, {is_column}) : column;
}

std::unique_ptr<Array> open_hdf5_input(const std::string& file, const InputSpec& spec, int columns) {
  if (spec.text.labels) {
    const std::string selector = selector_of_labels(file, spec);
    std::unique_ptr<Array> empty = spec.files.size() > 1 ? empty_piece(file, selector) : nullptr;
    return empty ? std::move(empty) : hdf5_labels(file, selector, spec);
  }
  if (std::unique_ptr<Frames> frames = columns == 3 ? open_h5md(file, spec) : nullptr)
    return only_frame(std::move(frames));
  const std::string selector = spec.selector.empty() ? default_selector(file, columns) : spec.selector;
  if (std::unique_ptr<Array> sparse = open_sparse_group(file, selector, spec)) return sparse;
  if (std::unique_ptr<Array> empty = spec.files.size() > 1 ? empty_piece(file, selector) : nullptr)
    return empty;
  std::vector<std::unique_ptr<Array>> parts;
  for (const std::string& part : column_selectors(file, selector, columns))
    parts.push_back(dataset_array({file, part}, spec));
  std::unique_ptr<Array> array = stack_columns(input_name(file, selector), std::move(parts));
  // In openPMD an offset that is a dataset, and not one constant, differs between particles.
  const std::string offset = selector.substr(0, selector.find(':')) + "Offset/x";
  if (const hid_t id = H5Dopen2(open_hdf5(file), offset.c_str(), H5P_DEFAULT); id >= 0) {
    const Handle dataset(id);
    array->notes.push_back(fmt::format("{} is read as it is stored, without {}", array->name,
                                       offset.substr(0, offset.size() - 2)));
  }
  return array;
}

DisplayTable describe_datasets(const std::string& file) {
  DisplayTable table{{"Dataset", "Shape", "Type"}};
  const std::vector<Entry> entries = list_datasets(file);
  for (const Entry& entry : entries) {
    const std::size_t slash = entry.path.rfind('/');
    if (entry.path.substr(slash + 1) == "data") {
      const std::string group = entry.path.substr(0, greater<std::size_t>(slash, 1));
      try {
        if (const std::unique_ptr<SparseArray> sparse = open_sparse_group(file, group)) {
          table.rows.push_back({group, describe(sparse->shape),
                                fmt::format("{}, sparse by {}", entry.type,
                                            sparse->sparsity().value().by_rows ? "rows" : "columns")});
        }
      } catch (const InputError& error) {
        table.rows.push_back({group, "", error.what()});
      }
    }
    table.rows.push_back(
        {entry.path, entry.kind == Entry::Kind::unreadable ? "" : describe(entry.shape), entry.type});
  }
  return table;
}

}  // namespace

const InputFormat hdf5_format = {false,
                                 [](const std::string& file, const std::string& selector,
                                    std::string_view /*head*/) { return is_hdf5(file, selector); },
                                 open_hdf5_input,
                                 read_hdf5_list,
                                 describe_datasets,
                                 open_h5md};

bool is_hdf5(const std::string& file, const std::string& selector) {
  prepare_hdf5();
  const std::filesystem::path extension = std::filesystem::path(file).extension();
  if (starts_with(selector, "/")) return true;
  for (const char* known : {".h5", ".hdf5", ".hdf", ".h5ad", ".h5md", ".mat", ".nc", ".nc4"}) {
    if (extension == known) return true;
  }
  return std::filesystem::is_regular_file(file) && H5Fis_hdf5(file.c_str()) > 0;
}

std::string hdf5_version() {
  unsigned major = 0, minor = 0, release = 0;
  H5get_libversion(&major, &minor, &release);
  return fmt::format("{}.{}.{}", major, minor, release);
}

}  // namespace metrikos::io
