// Opening inputs on all ranks together.
#pragma once

#include "metrikos/distributed/world.hpp"
#include "metrikos/io/array.hpp"
#include "metrikos/io/strings.hpp"
#include "metrikos/strings/string_set.hpp"

namespace metrikos::io {

/// Rank 0 alone looks for the files, and converts those that Python reads. Of a table it converts the selected
/// columns and `keys`.
InputSpec resolve_input(const std::string& text, const TextOptions& options = {},
                        const std::vector<std::string>& keys = {});

/// This and the next print their notes on standard error, each once.
std::unique_ptr<Array> open_input(const InputSpec& spec, int columns);

StringList read_string_input(const InputSpec& spec, const std::string& id = "");

/// The same, but the other ranks do not open the files, and get an empty list.
StringList read_string_input_on_root(const InputSpec& spec, const std::string& id = "");

strings::StringSet as_string_set(const StringList& list);

/// Collective. Whether f32 holds each of the array's weights, or of their logarithms. If not, a note says so.
bool fits_f32(const Array& array, bool logs);

}  // namespace metrikos::io
