#include "metrikos/io/formats/hdf5/library.hpp"

#include <cerrno>
#include <cstdlib>

extern "C" {
#include <lzf.h>
}

#include "metrikos/core/error.hpp"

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
    const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, 32000, 0, 1, "lzf", nullptr, nullptr, expand_lzf};
    return H5Zregister(&lzf);
  }();
}

hid_t check(hid_t status, const std::string& doing) {
  if (status >= 0) return status;
  std::string reason;
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &reason);
  // A failed system call comes with a long description, of which only the system's own message helps.
  const std::string marker = "error message = '";
  if (const std::size_t at = reason.find(marker); at != std::string::npos) {
    reason.erase(0, at + marker.size());
    reason = reason.substr(0, reason.find('\''));
  }
  throw InputError(reason.empty() ? doing : doing + ": " + reason);
}

Handle dataspace(const Shape& shape, bool extensible) {
  std::vector<hsize_t> most = sizes(shape);
  if (extensible) most[0] = H5S_UNLIMITED;
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), most.data()));
}

Handle selection(hid_t dataset, const Box& box) {
  Handle space(H5Dget_space(dataset));
  if (!box.start.empty()) {
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes(box.start).data(), nullptr, sizes(box.count).data(),
                              nullptr),
          "cannot select a part of a dataset");
  }
  return space;
}

}  // namespace metrikos::io
