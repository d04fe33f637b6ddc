// Comparing strings whatever their case and Unicode form.
#pragma once

#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

/// UTF-8 after NFC and full case folding. Text that is not UTF-8 stays as it is.
std::string folded(const std::string& text);

/// The same, in a buffer that is kept between calls.
std::string_view fold_into(std::string_view text, std::string& buffer);

/// The same for each string. Throws InputError if one then has more than longest_string letters.
StringSet folded(const StringSet& set);

}  // namespace metrikos::strings
