// A program's messages, on standard error.
#pragma once

#include <string>
#include <string_view>

namespace metrikos {

/// The text with a replacement character for each that could steer a terminal or reorder text. Line ends stay.
std::string printable(std::string_view text);

/// Writes to standard error. What cannot be written is dropped, so that a full or closed log costs no result.
void write_log(std::string_view text);

/// Writes "metrikos: MESSAGE" there, as printable text.
void log_line(const std::string& message);

/// Call it before any file is opened, which would otherwise take the number of a closed standard stream and
/// receive its text. Writing to a closed standard output still fails.
void reserve_standard_streams();

}  // namespace metrikos
