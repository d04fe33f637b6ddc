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
  /// What a format says of its cells, so that read_strings() can tell a marker such as NA from that text.
  std::vector<bool> is_quoted = {}, id_is_quoted = {};  ///< empty in a format without quotes
  bool has_nulls = false;                               ///< it marks missing cells in a way of its own
  bool ids_are_text = false;                            ///< it stores them as strings, or quotes them
  std::vector<bool> id_is_missing = {};                 ///< set by read_strings(); `ids` keep their text
};

/// `id` names a column of the same table, or a dataset or field of the same file; it may be empty.
StringList read_strings(const InputSpec& spec, const std::string& id = "");

/// Throws InputError, with its index from `first`, for a string that is not UTF-8.
void require_utf8_strings(const std::vector<std::string>& strings, const std::string& name, Index first = 0);

/// The note that `count` strings or keys, of which `marker` is the first, are read as missing.
std::string marker_note(const std::string& marker, Index count, const char* noun);

}  // namespace metrikos::io
