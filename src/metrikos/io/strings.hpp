// Lists of strings from HDF5 or text.
#pragma once

#include "metrikos/io/array.hpp"

namespace metrikos::io {

struct StringList {
  std::string name;                     ///< for messages
  std::vector<std::string> text;        ///< valid UTF-8
  std::vector<std::string> ids;         ///< a key for each, or none
  bool empty_is_missing = false;        ///< an empty cell of a table is a missing string
  std::vector<std::string> notes = {};  ///< things that the user should know
  Index empty_rows = 0;                 ///< how many were skipped
};

/// `id` names a column of the same table, or a dataset or field of the same file; it may be empty.
StringList read_strings(const InputSpec& spec, const std::string& id = "");

/// Throws InputError, with the index, for a string that is not UTF-8.
void require_utf8_strings(const std::vector<std::string>& strings, const std::string& name);

/// Each number as text. Throws InputError from 2^53, where doubles no longer hold every integer.
std::vector<std::string> numbers_as_keys(const Array& array);

}  // namespace metrikos::io
