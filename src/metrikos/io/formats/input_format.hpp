// The formats that inputs are read from. A new one is a file in this folder and a row in input_format.cpp.
#pragma once

#include "metrikos/io/array.hpp"
#include "metrikos/io/formats/display_table.hpp"
#include "metrikos/io/strings.hpp"

namespace metrikos::io {

struct InputFormat {
  bool (*recognises)(const std::string& file, const std::string& selector);
  /// `file` is one of the spec's files. open_array() explains `columns`.
  std::unique_ptr<Array> (*open_array)(const std::string& file, const InputSpec& spec, int columns);
  /// The strings of one file and, unless `id` is empty, their keys. The list has no name yet.
  StringList (*read_strings)(const std::string& file, const InputSpec& spec, const std::string& id);
  /// What `metrikos info FILE` shows.
  DisplayTable (*describe)(const std::string& file);
};

extern const InputFormat hdf5_format, text_format;

const InputFormat& format_of(const std::string& file, const std::string& selector = "");

}  // namespace metrikos::io
