// UTF-8 text, its lines and its numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metrikos/core/portable.hpp"

namespace metrikos::io {

/// A whole file, as TextFile reads it. Throws InputError, with the line, unless it is UTF-8.
std::string read_text(const std::string& file);

/// The offset of the first byte that is not UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);

/// Decodes valid UTF-8.
std::u32string code_points(std::string_view text);

std::string_view trim(std::string_view text);

/// Whether it is one or more digits, and nothing else.
bool is_digits(std::string_view text);

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

/// The parts between runs of blanks.
std::vector<std::string_view> words_of(std::string_view text);

/// Lines that end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}
  std::optional<std::string_view> next();
  Index number() const { return number_; }  ///< of the last line given, from 1
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  Index number_ = 0;
};

/// Whether the text is a plain number with its thousands separated, such as -1,234,567.89.
bool has_thousands(std::string_view text, char separator, char decimal);

/// A number with any sign and exponent (Fortran's D too) and the given decimal mark. With `grouped`, the other
/// mark may separate thousands.
std::optional<double> parse_number(std::string_view text, char decimal = '.', bool grouped = false);

}  // namespace metrikos::io
