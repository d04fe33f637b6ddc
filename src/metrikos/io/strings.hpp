// Lists of strings from HDF5 or text.
#pragma once

#include "metrikos/io/spec.hpp"

namespace metrikos::io {

struct StringList {
  std::string name;               ///< for messages
  std::vector<std::string> text;  ///< valid UTF-8
  std::vector<std::string> ids;   ///< a key for each, or none
  bool empty_is_missing = false;  ///< an empty cell of a table is a missing string
};

/// `id` names a column of the same table, or a dataset or field of the same file; it may be empty.
StringList read_strings(const InputSpec& spec, const std::string& id = "");

}  // namespace metrikos::io
