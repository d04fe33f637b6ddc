// Strings from text: a column of a table, or one on each line.
#pragma once

#include "metrikos/io/formats/text/layout.hpp"
#include "metrikos/io/strings.hpp"

namespace metrikos::io {

/// Of the one column that the spec names, or of a list.
Layout layout_of_labels(const TextFile& file, const InputSpec& spec);

StringList read_text_strings(const std::string& path, const InputSpec& spec, const std::string& id);

}  // namespace metrikos::io
