// What the HDF5 reader and writer share.
#pragma once

#include <hdf5.h>

#include <string>
#include <utility>

#include "metrikos/core/shape.hpp"

namespace metrikos::io {

/// Silences HDF5's own error printing and registers the LZF filter.
void prepare_hdf5();

/// Throws InputError with `doing` and HDF5's innermost reason when the status is negative.
hid_t check(hid_t status, const std::string& doing);

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id, const std::string& doing = "HDF5 failed") : id_(check(id, doing)) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)
  hid_t release() { return std::exchange(id_, -1); }

 private:
  hid_t id_ = -1;
};

Handle dataspace(const Shape& shape, bool extensible = false);

/// The dataset's space with the box selected.
Handle selection(hid_t dataset, const Box& box);

}  // namespace metrikos::io
