// The keys of rows, as text.
#pragma once

#include <functional>

#include "metrikos/io/strings.hpp"
#include "metrikos/strings/string_set.hpp"

namespace metrikos::io {

/// Doubles hold every integer below this.
constexpr double exact_integers = 0x1p53;

/// A column of integers with one gap becomes floats in pandas and NumPy, which write 40210.0 or 4.021e+04.
std::string without_zero_fraction(const std::string& key);

/// The shortest text of a number that was stored in this precision. It is empty for NaN.
std::string number_as_key(double number, Precision stored);

/// Each number as text, and an empty one for a gap. Doubles do not hold every integer from 2^53, so a format
/// that stores integers gives `integer`, which returns the digits of the one at an index.
std::vector<std::string> numbers_as_keys(const Array& array,
                                         const std::function<std::string(Index)>& integer = nullptr);

/// A list's ids as the keys of blocks. A missing one is in no block, and 40210.0 is 40210.
strings::StringSet block_keys(const StringList& list);

}  // namespace metrikos::io
