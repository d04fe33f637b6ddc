// Finding a dataset, or a field of one, in an HDF5 file.
#pragma once

#include <functional>

#include "metrikos/io/formats/hdf5.hpp"
#include "metrikos/io/formats/hdf5/library.hpp"

namespace metrikos::io {

Handle open_hdf5(const std::string& file);

struct Dataset {
  std::string name;  ///< file:/path[:field]
  Handle id;
  std::string field;
  Handle type;       ///< of one element, inside any compound or array
  Shape shape;       ///< of the dataspace
  Shape inner = {};  ///< of an array type
  Index chunk_rows = 1;

  /// The memory type that reads the field, and the array, as elements of type `element`.
  Handle as(hid_t element) const;
};

/// With an empty selector, the only entry that `fits`. Throws InputError that lists what the file holds, or
/// names a filter that is missing.
Dataset open_dataset(const std::string& file, const std::string& selector,
                     const std::function<bool(const Entry&)>& fits);

/// A numeric attribute's values; none if it is absent.
std::vector<double> attribute(hid_t location, const char* object, const char* name);

}  // namespace metrikos::io
