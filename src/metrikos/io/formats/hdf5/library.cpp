#include "metrikos/io/formats/hdf5/library.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

extern "C" {
#include <lzf.h>
}

#include "metrikos/core/error.hpp"
#include "metrikos/io/formats/hdf5.hpp"

namespace metrikos::io {
namespace {

/// h5py's filter: a chunk is one LZF block, and the third parameter, where present, is its size.
size_t expand_lzf(unsigned flags, size_t count, const unsigned* parameters, size_t bytes, size_t* room,
                  void** chunk) {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  for (size_t size = count > 2 && parameters[2] > 0 ? parameters[2] : *room; size < size_t{1} << 32;
       size *= 2) {
    void* const expanded = H5allocate_memory(size, false);
    if (expanded == nullptr) break;
    const unsigned written = lzf_decompress(*chunk, bytes, expanded, size);
    const bool too_small = written == 0 && errno == E2BIG;
    H5free_memory(written > 0 ? std::exchange(*chunk, expanded) : expanded);
    if (written > 0) *room = size;
    if (!too_small) return written;
  }
  return 0;
}

std::vector<hsize_t> sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

}  // namespace

void prepare_hdf5() {
  [[maybe_unused]] static const herr_t once = [] {
    // Inputs are only read, and outputs have a name of their own until they are whole: neither needs a lock,
    // which many cluster file systems refuse.
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    H5dont_atexit();  // it would try again to close a file that a full disk has made unclosable
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    constexpr H5Z_filter_t lzf_id = 32000;  // as registered with the HDF Group
    const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, lzf_id, 0, 1, "lzf", nullptr, nullptr, expand_lzf};
    return H5Zregister(&lzf);
  }();
}

std::string failure_reason() {
  std::vector<std::string> reasons;  // the innermost first
  const auto add = [](unsigned /*depth*/, const H5E_error2_t* error, void* all) {
    if (error->desc != nullptr) static_cast<std::vector<std::string>*>(all)->emplace_back(error->desc);
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, add, &reasons);
  if (reasons.empty()) return "";
  std::string reason = reasons[0];
  // A failed system call comes with a long description, of which only the system's own message helps.
  const std::string marker = "error message = '";
  if (const std::size_t at = reason.find(marker); at != std::string::npos) {
    reason.erase(0, at + marker.size());
    return reason.substr(0, reason.find('\''));
  }
  const auto names_version = [](const std::string& text) {
    return text.find("version") != std::string::npos && text.find("conversion") == std::string::npos;
  };
  if (!names_version(reason)) return reason;
  return fmt::format(
      "{} than HDF5 {} reads ({}); write it without libver='latest', convert it with a newer h5repack, "
      "or build Metrikos with a newer HDF5",
      newer_format, hdf5_version(), reason);
}

hid_t check(hid_t status, const std::string& doing) {
  if (status >= 0) return status;
  const std::string reason = failure_reason();
  throw InputError(reason.empty() ? doing : doing + ": " + reason);
}

Handle dataspace(const Shape& shape, bool extensible) {
  std::vector<hsize_t> most = sizes(shape);
  if (extensible) most[0] = H5S_UNLIMITED;
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), most.data()));
}

Handle selection(Handle space, const Box& box) {
  if (!box.start.empty()) {
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes(box.start).data(), nullptr, sizes(box.count).data(),
                              nullptr),
          "cannot select a part of a dataset");
  }
  return space;
}

Shape shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> extents(H5Sget_simple_extent_ndims(space));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  return {extents.begin(), extents.end()};
}

Shape unwrap(Handle& type) {
  if (H5Tget_class(type) != H5T_ARRAY) return {};
  std::vector<hsize_t> extents(H5Tget_array_ndims(type));
  H5Tget_array_dims2(type, extents.data());
  type = Handle(H5Tget_super(type));
  return {extents.begin(), extents.end()};
}

std::vector<std::string> take_strings(const std::vector<char>& stored, hid_t type) {
  const std::size_t width = H5Tget_size(type);
  const bool variable = H5Tis_variable_str(type) > 0, space_padded = H5Tget_strpad(type) == H5T_STR_SPACEPAD;
  std::vector<std::string> strings;
  for (std::size_t at = 0; at < stored.size(); at += width) {
    if (variable) {
      char* text = nullptr;
      std::memcpy(&text, &stored[at], sizeof text);
      strings.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    } else {
      std::string& text = strings.emplace_back(&stored[at], strnlen(&stored[at], width));
      if (space_padded) text.erase(text.find_last_not_of(' ') + 1);
    }
  }
  return strings;
}

std::vector<double> attribute(hid_t location, const char* object, const char* name) {
  if (H5Aexists_by_name(location, object, name, H5P_DEFAULT) <= 0) return {};
  const Handle found(H5Aopen_by_name(location, object, name, H5P_DEFAULT, H5P_DEFAULT));
  std::vector<double> values(H5Sget_simple_extent_npoints(Handle(H5Aget_space(found))));
  if (values.empty()) return values;
  check(H5Aread(found, H5T_NATIVE_DOUBLE, values.data()),
        fmt::format("the attribute {} is not a number", name));
  return values;
}

std::vector<std::string> text_attributes(hid_t location, const char* object, const char* name) {
  if (H5Aexists_by_name(location, object, name, H5P_DEFAULT) <= 0) return {};
  const Handle found(H5Aopen_by_name(location, object, name, H5P_DEFAULT, H5P_DEFAULT)),
      type(H5Aget_type(found));
  std::vector<char> stored(H5Sget_simple_extent_npoints(Handle(H5Aget_space(found))) * H5Tget_size(type));
  if (H5Tget_class(type) != H5T_STRING || stored.empty()) return {};
  check(H5Aread(found, type, stored.data()), std::string("cannot read the attribute ") + name);
  return take_strings(stored, type);
}

std::string text_attribute(hid_t location, const char* object, const char* name) {
  const std::vector<std::string> all = text_attributes(location, object, name);
  return all.empty() ? "" : all[0];
}

}  // namespace metrikos::io
