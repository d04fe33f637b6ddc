// What an HDF5 file holds.
#pragma once

#include <functional>

#include "metrikos/io/formats/hdf5/library.hpp"

namespace metrikos::io {

/// A dataset, or a field of a compound one.
struct Entry {
  enum class Kind { number, string, other, unreadable };
  std::string path;
  std::string type;  ///< or why it cannot be read
  Shape shape;
  Kind kind;
};

std::vector<Entry> list_datasets(const std::string& file);

/// For a message: the first few paths that start with `prefix`.
std::string listing(const std::string& file, const std::string& prefix = "");

/// Tries the tests in order until one matches any entry, and returns that entry's path. Throws InputError if it
/// matches several, or if no test matches.
std::string only_match(const std::string& file, const std::vector<std::function<bool(const Entry&)>>& tests);

}  // namespace metrikos::io
