#include "metrikos/io/formats/hdf5/dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <filesystem>

namespace metrikos::io {
namespace {

Shape shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> extents(H5Sget_simple_extent_ndims(space));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  return {extents.begin(), extents.end()};
}

/// Replaces an array type by its element type, and returns the array's extents.
Shape unwrap(Handle& type) {
  if (H5Tget_class(type) != H5T_ARRAY) return {};
  std::vector<hsize_t> extents(H5Tget_array_ndims(type));
  H5Tget_array_dims2(type, extents.data());
  type = Handle(H5Tget_super(type));
  return {extents.begin(), extents.end()};
}

Entry entry_of(std::string path, Shape shape, Handle type) {
  for (const Index extent : unwrap(type)) shape.push_back(extent);
  Entry entry{std::move(path), "other", shape, Entry::Kind::number};
  const std::size_t bits = 8 * H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
      entry.type = fmt::format("{}int{}", H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "", bits);
      break;
    case H5T_FLOAT: entry.type = fmt::format("float{}", bits); break;
    case H5T_ENUM: entry.type = "enum"; break;
    case H5T_STRING: return {entry.path, "string", shape, Entry::Kind::string};
    default: entry.kind = Entry::Kind::other;
  }
  return entry;
}

herr_t visit_link(hid_t group, const char* name, const H5L_info_t* /*link*/, void* found) {
  auto& entries = *static_cast<std::vector<Entry>*>(found);
  const hid_t id = H5Dopen2(group, name, H5P_DEFAULT);
  if (id < 0) return 0;  // a group, or a link that leads nowhere
  const Handle dataset(id);
  Handle type(H5Dget_type(dataset));
  const std::string path = std::string("/") + name;
  for (int k = 0; H5Tget_class(type) == H5T_COMPOUND && k < H5Tget_nmembers(type); ++k) {
    const std::unique_ptr<char, herr_t (*)(void*)> field(H5Tget_member_name(type, k), H5free_memory);
    entries.push_back(
        entry_of(path + ":" + field.get(), shape_of(dataset), Handle(H5Tget_member_type(type, k))));
  }
  if (H5Tget_class(type) != H5T_COMPOUND) entries.push_back(entry_of(path, shape_of(dataset), std::move(type)));
  return 0;
}

std::string listing(const std::vector<Entry>& entries, const std::string& prefix = "") {
  constexpr std::size_t most = 30;
  std::vector<std::string> paths;
  for (const Entry& entry : entries) {
    if (entry.path.rfind(prefix, 0) == 0) paths.push_back(entry.path);
  }
  if (const std::size_t count = paths.size(); count > most) {
    paths.resize(most);
    paths.push_back(fmt::format("and {} more (metrikos info FILE lists them)", count - most));
  }
  return paths.empty() ? "none" : fmt::format("{}", fmt::join(paths, ", "));
}

std::string only_fit(const std::string& file, const std::function<bool(const Entry&)>& fits) {
  const std::vector<Entry> all = list_datasets(file);
  std::vector<Entry> fitting;
  std::copy_if(all.begin(), all.end(), std::back_inserter(fitting), fits);
  if (fitting.size() == 1) return fitting[0].path;
  if (fitting.empty())
    throw InputError(fmt::format("no dataset of {} fits this metric; it has: {}", file, listing(all)));
  throw InputError(
      fmt::format("{0} has several datasets; name one as {0}:/DATASET from: {1}", file, listing(fitting)));
}

/// Reads the layout, and checks that every filter can be undone.
void inspect_storage(Dataset& dataset) {
  const Handle storage(H5Dget_create_plist(dataset.id));
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  if (H5Pget_layout(storage) == H5D_CHUNKED && H5Pget_chunk(storage, chunk.size(), chunk.data()) > 0) {
    dataset.chunk_rows = static_cast<Index>(chunk[0]);
  }
  for (int k = 0; k < H5Pget_nfilters(storage); ++k) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(storage, k, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0) {
      throw InputError(
          fmt::format("{} needs the HDF5 filter {} ({}), which is not installed; set HDF5_PLUGIN_PATH to a "
                      "folder that has it",
                      dataset.name, filter, name.data()));
    }
  }
}

}  // namespace

bool is_hdf5(const std::string& file, const std::string& selector) {
  prepare_hdf5();
  const std::filesystem::path extension = std::filesystem::path(file).extension();
  if (selector.rfind('/', 0) == 0) return true;
  for (const char* known : {".h5", ".hdf5", ".hdf", ".mat", ".nc", ".nc4"}) {
    if (extension == known) return true;
  }
  return std::filesystem::is_regular_file(file) && H5Fis_hdf5(file.c_str()) > 0;
}

Handle open_hdf5(const std::string& file) {
  prepare_hdf5();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_cache(access, 0, 10007, std::size_t{64} << 20, 1);  // so that a large chunk is not expanded twice
  return Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access), fmt::format("cannot read {} as HDF5", file));
}

std::vector<Entry> list_datasets(const std::string& file) {
  std::vector<Entry> entries;
  check(H5Lvisit(open_hdf5(file), H5_INDEX_NAME, H5_ITER_INC, visit_link, &entries), "cannot list " + file);
  return entries;
}

Dataset open_dataset(const std::string& file, const std::string& selector,
                     const std::function<bool(const Entry&)>& fits) {
  const Handle source = open_hdf5(file);
  std::string path = selector.empty()     ? only_fit(file, fits)
                     : selector[0] == '/' ? selector
                                          : "/" + selector,
              field;
  const std::string name = file + ":" + path;
  hid_t id = H5Dopen2(source, path.c_str(), H5P_DEFAULT);
  if (const std::size_t colon = path.rfind(':'); id < 0 && colon != std::string::npos) {
    field = path.substr(colon + 1);
    path.resize(colon);
    id = H5Dopen2(source, path.c_str(), H5P_DEFAULT);
  }
  if (id < 0)
    throw InputError(fmt::format("{} has no dataset {}; it has: {}", file, path, listing(list_datasets(file))));
  Dataset dataset{name, Handle(id), field, Handle(H5Dget_type(id)), shape_of(id)};
  if (const bool compound = H5Tget_class(dataset.type) == H5T_COMPOUND; compound || !field.empty()) {
    const int member = compound ? H5Tget_member_index(dataset.type, field.c_str()) : -1;
    if (member < 0) {
      throw InputError(fmt::format("{} does not name a field; the fields are: {}", name,
                                   listing(list_datasets(file), path + ":")));
    }
    dataset.type = Handle(H5Tget_member_type(dataset.type, member));
  }
  dataset.inner = unwrap(dataset.type);
  inspect_storage(dataset);
  return dataset;
}

Handle Dataset::as(hid_t element) const {
  const std::vector<hsize_t> extents(inner.begin(), inner.end());
  Handle member(inner.empty() ? H5Tcopy(element) : H5Tarray_create2(element, extents.size(), extents.data()));
  if (field.empty()) return member;
  Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(member)));
  H5Tinsert(record, field.c_str(), 0, member);
  return record;
}

std::vector<double> attribute(hid_t location, const char* object, const char* name) {
  if (H5Aexists_by_name(location, object, name, H5P_DEFAULT) <= 0) return {};
  const Handle found(H5Aopen_by_name(location, object, name, H5P_DEFAULT, H5P_DEFAULT));
  std::vector<double> values(H5Sget_simple_extent_npoints(Handle(H5Aget_space(found))));
  check(H5Aread(found, H5T_NATIVE_DOUBLE, values.data()),
        fmt::format("the attribute {} is not a number", name));
  return values;
}

}  // namespace metrikos::io
