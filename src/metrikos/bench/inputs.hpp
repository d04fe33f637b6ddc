// Opening inputs on all ranks together.
#pragma once

#include "metrikos/io/array.hpp"
#include "metrikos/io/strings.hpp"
#include "metrikos/strings/string_set.hpp"

namespace metrikos::bench {

/// Rank 0 alone looks for the files.
io::InputSpec resolve_input(const std::string& text, const io::TextOptions& options = {});

std::unique_ptr<io::Array> open_input(const io::InputSpec& spec, int columns);

io::StringList read_string_input(const io::InputSpec& spec, const std::string& id = "");

/// With `fold`, after NFC and case folding.
strings::StringSet as_string_set(const io::StringList& list, bool fold);

/// This rank's flat range of an array: cut at multiples of `granule`, and between chunks too where that leaves
/// the ranks about even.
Range share_of(const io::Array& array, Index granule);

}  // namespace metrikos::bench
