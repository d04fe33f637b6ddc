#include "metrikos/io/formats/hdf5.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "metrikos/io/formats/hdf5/dataset.hpp"
#include "metrikos/io/formats/hdf5/sparse.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

class Hdf5Array : public Array {
 public:
  explicit Hdf5Array(Dataset dataset)
      : dataset_(std::move(dataset)),
        scale_(attribute(dataset_.id, ".", "scale_factor")),
        offset_(attribute(dataset_.id, ".", "add_offset")),
        fill_(attribute(dataset_.id, ".", "_FillValue")) {
    name = dataset_.name;
    const H5T_class_t kind = H5Tget_class(dataset_.type);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) {
      throw InputError(name + (kind == H5T_STRING ? " holds strings, not numbers" : " does not hold numbers"));
    }
    shape = dataset_.shape;
    shape.insert(shape.end(), dataset_.inner.begin(), dataset_.inner.end());
    element_count(shape);
    if (kind == H5T_FLOAT && H5Tget_size(dataset_.type) <= 4) precision = Precision::f32;
    chunk_rows = dataset_.chunk_rows;
    if (H5Aexists(dataset_.id, "MATLAB_empty") > 0) shape = {0};  // the data is then the extents
    if (H5Aexists(dataset_.id, "MATLAB_class") > 0 && shape.size() > 1) {
      remark = fmt::format("{} is a MATLAB array, whose axes are stored reversed: here it is {}", name,
                           describe(shape));
    }
  }

  void read(const Box& box, Target target) const override {
    if (element_count(box.count) == 0) return;
    if (scale_.empty() && offset_.empty() && fill_.empty() && dataset_.inner.empty()) {
      std::visit([&](auto* place) { read_stored(box, place); }, target);
      return;
    }
    // Whole stored elements first, then the part of any array inside them.
    const auto outer = static_cast<Index>(dataset_.shape.size());
    Box part = box;
    Shape held = shape;
    std::copy_n(box.count.begin(), outer, held.begin());
    std::fill_n(part.start.begin(), outer, 0);
    std::vector<double> values(element_count(held));
    read_stored(
        {{box.start.begin(), box.start.begin() + outer}, {box.count.begin(), box.count.begin() + outer}},
        values.data());
    unpack(values, box, held);
    copy_box(values.data(), held, part, target);
  }

 private:
  template <class Real>
  void read_stored(const Box& box, Real* place) const {
    const Handle type = dataset_.as(sizeof(Real) == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE);
    const Handle memory = dataspace(box.count), stored = selection(dataset_.id, box);
    check(H5Dread(dataset_.id, type, memory, stored, H5P_DEFAULT, place), "cannot read " + name);
  }

  /// Applies NetCDF's scale_factor and add_offset, and refuses its _FillValue.
  void unpack(std::vector<double>& values, const Box& box, const Shape& held) const {
    if (const auto gap = fill_.empty() ? values.end() : std::find(values.begin(), values.end(), fill_[0]);
        gap != values.end()) {
      Shape index = unflatten(held, gap - values.begin());
      for (std::size_t d = 0; d < dataset_.shape.size(); ++d) index[d] += box.start[d];
      throw InputError(fmt::format("{} has missing data: its _FillValue, {}, is at index {}", name, fill_[0],
                                   fmt::join(index, ", ")));
    }
    const double scale = scale_.empty() ? 1 : scale_[0], offset = offset_.empty() ? 0 : offset_[0];
    for (double& value : values) value = value * scale + offset;
  }

  Dataset dataset_;
  std::vector<double> scale_, offset_, fill_;
};

std::unique_ptr<Array> open_hdf5_array(const std::string& file, const std::string& selector, int columns) {
  return std::make_unique<Hdf5Array>(open_dataset(file, selector, [columns](const Entry& entry) {
    return entry.kind == Entry::Kind::number &&
           (columns <= 1 || (entry.shape.size() == 2 && entry.shape[1] == columns));
  }));
}

/// Padding is removed.
std::vector<std::string> read_hdf5_strings(const std::string& file, const std::string& selector) {
  const Dataset dataset =
      open_dataset(file, selector, [](const Entry& entry) { return entry.kind == Entry::Kind::string; });
  if (H5Tget_class(dataset.type) != H5T_STRING) throw InputError(dataset.name + " does not hold strings");
  const Index count = element_count(dataset.shape) * element_count(dataset.inner);
  const Handle element(H5Tget_native_type(dataset.type, H5T_DIR_DEFAULT)), type = dataset.as(element);
  const std::size_t width = H5Tget_size(element);
  require_memory(static_cast<double>(count) * static_cast<double>(2 * width + sizeof(std::string)),
                 dataset.name);
  std::vector<std::string> strings;
  if (count == 0) return strings;
  std::vector<char> stored(count * width);
  check(H5Dread(dataset.id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.data()), "cannot read " + dataset.name);
  const bool variable = H5Tis_variable_str(element) > 0,
             space_padded = H5Tget_strpad(element) == H5T_STR_SPACEPAD;
  for (Index i = 0; i < count; ++i) {
    const char* const place = stored.data() + i * width;
    if (variable) {
      char* text = nullptr;
      std::memcpy(&text, place, sizeof text);
      strings.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    } else {
      std::string& text = strings.emplace_back(place, strnlen(place, width));
      if (space_padded) text.erase(text.find_last_not_of(' ') + 1);
    }
  }
  return strings;
}

std::vector<std::string> checked_hdf5_strings(const std::string& file, const std::string& selector) {
  std::vector<std::string> strings = read_hdf5_strings(file, selector);
  for (std::size_t i = 0; i < strings.size(); ++i) {
    if (find_invalid_utf8(strings[i]) != std::string::npos) {
      throw InputError(fmt::format("{}:{}: the string at index {} is not UTF-8", file, selector, i));
    }
  }
  return strings;
}

std::vector<std::string> hdf5_ids(const std::string& file, const std::string& selector, const std::string& id) {
  const std::size_t colon = selector.rfind(':');
  const std::string path = id[0] == '/'                 ? id
                           : colon == std::string::npos ? "/" + id
                                                        : selector.substr(0, colon + 1) + id;
  const std::vector<Entry> entries = list_datasets(file);
  if (std::any_of(entries.begin(), entries.end(),
                  [&](const Entry& e) { return e.path == path && e.kind == Entry::Kind::string; })) {
    return checked_hdf5_strings(file, path);
  }
  const std::unique_ptr<Array> array = open_hdf5_array(file, path, 1);
  std::vector<double> numbers(element_count(array->shape));
  array->read_flat({0, static_cast<Index>(numbers.size())}, numbers.data());
  std::vector<std::string> ids;
  for (const double number : numbers) {
    if (std::abs(number) >= 0x1p53)
      throw InputError(array->name + " has keys past 2^53; store them as strings");
    ids.push_back(fmt::format("{}", number));
  }
  return ids;
}

std::unique_ptr<Array> open_hdf5_input(const std::string& file, const InputSpec& spec, int columns) {
  const bool is_anndata = std::filesystem::path(file).extension() == ".h5ad";
  const std::string selector = spec.selector.empty() && is_anndata ? "/X" : spec.selector;
  std::unique_ptr<Array> sparse = selector.empty() ? nullptr : open_sparse_group(file, selector);
  return sparse ? std::move(sparse) : open_hdf5_array(file, selector, columns);
}

StringList read_hdf5_list(const std::string& file, const InputSpec& spec, const std::string& id) {
  StringList list;
  list.text = checked_hdf5_strings(file, spec.selector);
  if (!id.empty()) list.ids = hdf5_ids(file, spec.selector, id);
  return list;
}

DisplayTable describe_datasets(const std::string& file) {
  DisplayTable table{{"Dataset", "Shape", "Type"}};
  for (const Entry& entry : list_datasets(file))
    table.rows.push_back({entry.path, describe(entry.shape), entry.type});
  return table;
}

}  // namespace

const InputFormat hdf5_format = {is_hdf5, open_hdf5_input, read_hdf5_list, describe_datasets};

std::vector<double> read_box_size(const std::string& file) {
  std::vector<double> sides =
      is_hdf5(file) ? attribute(open_hdf5(file), "/Header", "BoxSize") : std::vector<double>{};
  if (sides.empty()) throw InputError(file + " has no BoxSize attribute in /Header; give the side as --box L");
  return sides;
}

std::string hdf5_version() {
  unsigned major = 0, minor = 0, release = 0;
  H5get_libversion(&major, &minor, &release);
  return fmt::format("{}.{}.{}", major, minor, release);
}

}  // namespace metrikos::io
