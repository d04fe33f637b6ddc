// Reading HDF5 files, MATLAB 7.3 and NetCDF-4 among them.
#pragma once

#include "metrikos/io/array.hpp"

namespace metrikos::io {

/// Checks the file's signature. A file whose name or selector implies HDF5 counts too, so that a damaged one
/// gets an HDF5 error and is not read as text.
bool is_hdf5(const std::string& file, const std::string& selector = "");

/// A dataset, or a field of a compound one.
struct Entry {
  enum class Kind { number, string, other };
  std::string path, type;
  Shape shape;
  Kind kind;
};

std::vector<Entry> list_datasets(const std::string& file);

/// Gadget's or SWIFT's `BoxSize`: one side or three.
std::vector<double> read_box_size(const std::string& file);

std::string hdf5_version();

}  // namespace metrikos::io
