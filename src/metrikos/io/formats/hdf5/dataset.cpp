#include "metrikos/io/formats/hdf5/dataset.hpp"

#include <fmt/format.h>

#include <array>

#include "metrikos/io/formats/hdf5/listing.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

/// The cache holds this much, or one chunk. Each chunk in it also costs a few hundred bytes.
constexpr Index cache_bytes = Index{32} << 20, most_cached_chunks = 10000;
/// HDF5 takes several kilobytes for each chunk that one read touches.
constexpr Index chunks_at_a_time = 256;

bool has_own_fill_value(hid_t creation) {
  H5D_fill_value_t status = H5D_FILL_VALUE_UNDEFINED;
  return H5Pfill_value_defined(creation, &status) >= 0 && status == H5D_FILL_VALUE_USER_DEFINED;
}

/// Whether a chunked or contiguous dataset has parts that take no room in the file.
bool has_unwritten_parts(const Dataset& dataset, H5D_layout_t layout) {
  if (layout == H5D_CONTIGUOUS) return H5Dget_storage_size(dataset.id) == 0;
#if H5_VERSION_GE(1, 10, 5)
  hsize_t stored = 0, all = 1;
  if (layout != H5D_CHUNKED || H5Dget_num_chunks(dataset.id, Handle(H5Dget_space(dataset.id)), &stored) < 0)
    return false;
  for (std::size_t d = 0; d < dataset.shape.size(); ++d)
    all *= ceil_div(dataset.shape[d], dataset.storage.chunk[d]);
  return stored < all;
#else
  return false;
#endif
}

}  // namespace

Handle open_hdf5(const std::string& file) {
  prepare_hdf5();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_sieve_buf_size(access, 1 << 12);  // the smallest read from a contiguous dataset
  const hid_t id = H5Fopen(file.c_str(), H5F_ACC_RDONLY, access);
  if (id >= 0) return Handle(id);
  const std::string reason = failure_reason();
  throw InputError(H5Fis_hdf5(file.c_str()) == 0
                       ? fmt::format("{} is not an HDF5 file, or its start is damaged. {}", file, known_formats)
                       : fmt::format("cannot read {} as HDF5: {}", file, reason));
}

Dataset::Dataset(const std::string& file_path, const std::string& selector) : Dataset(file_path, selector, 0) {}

Dataset::Dataset(const std::string& file_path, const std::string& selector, int depth)
    : file_name(file_path), file(open_hdf5(file_path)), depth_(depth) {
  open(selector[0] == '/' ? selector : "/" + selector);
  // A temporary copy of a file in another format names the original.
  if (const std::string shown = text_attribute(id, ".", "metrikos_shown_as"); !shown.empty())
    name = input_name(shown, field);
  type = Handle(H5Dget_type(id));
  shape = shape_of(id);
  inspect_storage();
  if (const bool compound = H5Tget_class(type) == H5T_COMPOUND; (compound && depth == 0) || !field.empty()) {
    const int member = compound ? H5Tget_member_index(type, field.c_str()) : -1;
    if (member < 0)
      throw InputError(
          fmt::format("{} does not name a field; the fields are: {}", name, listing(file_name, path + ":")));
    type = Handle(H5Tget_member_type(type, member));
  }
  inner = unwrap(type);
  reopen();
}

void Dataset::open(const std::string& selector) {
  name = file_name + ":" + selector;
  for (const std::size_t end : {selector.size(), selector.rfind(':')}) {
    if (end == std::string::npos) break;
    path = selector.substr(0, end);
    field = selector.substr(lesser(end + 1, selector.size()));
    const hid_t found = H5Oopen(file, path.c_str(), H5P_DEFAULT);
    if (found >= 0) {
      id = Handle(found);
      if (H5Iget_type(id) == H5I_DATASET) return;
    } else if (const std::string reason = failure_reason(); H5Lexists(file, path.c_str(), H5P_DEFAULT) > 0) {
      throw InputError(fmt::format("cannot open {}:{}: {}", file_name, path, reason));
    }
  }
  throw InputError(fmt::format("{} has no dataset {}; it has: {}", file_name, path, listing(file_name)));
}

void Dataset::inspect_storage() {
  const Handle creation(H5Dget_create_plist(id));
  const int filters = H5Pget_nfilters(creation);
  for (int k = 0; k < filters; ++k) {
    std::array<char, 64> title{};
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, k, nullptr, nullptr, nullptr, title.size(), title.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0) {
      throw InputError(
          fmt::format("{} needs the HDF5 filter {} ({}), which is not installed; set HDF5_PLUGIN_PATH to a "
                      "folder that has it",
                      name, filter, title.data()));
    }
  }
  if (H5Pget_layout(creation) == H5D_VIRTUAL) {
    sources = VirtualSources(file_name, creation);
    if (sources.size() == 0) return;
    storage = open_source(0).storage;
    // A stack of images has a dimension more than each of its sources.
    if (storage.chunk.size() > shape.size())
      storage.chunk = contiguous_block(shape, element_count(storage.chunk));
    if (!storage.chunk.empty())
      storage.chunk.insert(storage.chunk.begin(), shape.size() - storage.chunk.size(), 1);
  } else if (H5Pget_layout(creation) == H5D_CHUNKED) {
    std::vector<hsize_t> extents(shape.size());
    H5Pget_chunk(creation, static_cast<int>(extents.size()), extents.data());
    storage.chunk.assign(extents.begin(), extents.end());
    storage.chunk_bytes = element_count(storage.chunk) * static_cast<Index>(H5Tget_size(type));
    storage.cached_chunks = std::clamp<Index>(cache_bytes / greater<Index>(storage.chunk_bytes, 1),
                                              filters > 0 ? 1 : 0, most_cached_chunks);
  }
}

void Dataset::reopen() {
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  // The number of slots is a prime, well above that of the chunks. Other sources may have larger chunks.
  const Index bytes =
      greater(storage.cached_chunks * storage.chunk_bytes, sources.size() > 0 ? cache_bytes : 0);
  H5Pset_chunk_cache(access, storage.cached_chunks > 1000 ? 100003 : 10007, bytes, 1);
  id = Handle();  // a dataset that is still open would keep its cache
  id = Handle(H5Dopen2(file, path.c_str(), access), "cannot open " + name);
}

Dataset Dataset::open_source(Index k) const {
  const VirtualSources::Source& source = sources[k];
  const std::string found = sources.locate(source);
  if (found.empty())
    throw InputError(fmt::format("{} is virtual, and its source {} is missing", name, source.file));
  if (depth_ > 8) throw InputError(name + " is virtual, and is among its own sources");
  try {
    return {found, source.path, depth_ + 1};
  } catch (const InputError& error) {
    if (depth_ > 0) throw;
    throw InputError(fmt::format("{} is virtual, and a source cannot be read: {}", name, error.what()));
  }
}

std::string Dataset::require_complete(Range own_sources, bool whole) const {
  std::string note;
  for (Index k = own_sources.begin; k < own_sources.end; ++k) {
    const Dataset source = open_source(k);
    const Shape& reach = sources[k].reach;
    if (reach.size() == source.shape.size() &&
        !std::equal(reach.begin(), reach.end(), source.shape.begin(), std::less_equal<>())) {
      throw InputError(fmt::format("{} is virtual, and its source {} is {} where it needs {}", name,
                                   source.name, describe(source.shape), describe(reach)));
    }
    if (sources[k].size >= 0 && sources[k].size != element_count(source.shape)) {
      throw InputError(fmt::format("{} is virtual, and its source {} is {} where it needs {} elements", name,
                                   source.name, describe(source.shape), sources[k].size));
    }
    source.require_complete({0, source.sources.size()}, source.sources.size() > 0);
  }
  if (!whole || element_count(shape) == 0) return "";
  const Handle creation(H5Dget_create_plist(id));
  const Index unmapped = element_count(shape) - sources.mapped().value_or(element_count(shape));
  if (unmapped > 0 && !has_own_fill_value(creation))
    throw InputError(fmt::format("{} is virtual, and has no source for {} of its elements", name, unmapped));
  if (unmapped > 0)
    return fmt::format("{} has no source for {} elements, which are read as its fill value", name, unmapped);
  if (!has_own_fill_value(creation) && has_unwritten_parts(*this, H5Pget_layout(creation)))
    return name + " has parts that were never written, which are read as zeros";
  return "";
}

void Dataset::for_each_part(const Box& box, Index most, const std::function<void(const Box&)>& take) {
  // One chunk at a time, if the cache has room for no more.
  const bool is_large = storage.cached_chunks == 1;
  const Index step =
      storage.chunk.empty() ? most : element_count(storage.chunk) * (is_large ? 1 : chunks_at_a_time);
  const auto visit = [&](const Box& part) {
    // HDF5 would decompress the next chunk before it dropped the last, and keeps a cache for each source.
    Shape place;
    if (sources.size() > 0 && storage.cached_chunks > 0) {
      place = {sources.source_at(part.start)};
    } else if (is_large) {
      for (std::size_t d = 0; d < shape.size(); ++d) place.push_back(part.start[d] / storage.chunk[d]);
    }
    if (place != cached_place_) reopen();
    cached_place_ = place;
    take(part);
  };
  for_each_tile(box, storage.chunk, lesser(most, step), visit);
}

void Dataset::read(const Box& part, hid_t element, void* place, const Box& around) const {
  const std::vector<hsize_t> extents(inner.begin(), inner.end());
  Handle wanted(inner.empty() ? H5Tcopy(element) : H5Tarray_create2(element, extents.size(), extents.data()));
  if (!field.empty()) {
    Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(wanted)));
    H5Tinsert(record, field.c_str(), 0, wanted);
    wanted = std::move(record);
  }
  Box within = part;
  for (std::size_t d = 0; d < part.start.size(); ++d) within.start[d] -= around.start[d];
  const Handle memory = selection(dataspace(around.count), within);
  const Handle stored = selection(Handle(H5Dget_space(id)), part);
  check(H5Dread(id, wanted, memory, stored, H5P_DEFAULT, place), "cannot read " + name);
}

}  // namespace metrikos::io
