#include "metrikos/strings/fold.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <memory>

namespace metrikos::strings {

std::string folded(const std::string& text) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto length = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
      &mapped, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return length < 0 ? text : std::string(reinterpret_cast<const char*>(mapped), length);
}

std::string_view fold_into(std::string_view text, std::string& buffer) {
  buffer.resize(greater(buffer.size(), text.size()));
  unsigned char seen = 0;
  std::transform(text.begin(), text.end(), buffer.begin(), [&](unsigned char byte) {
    seen |= byte;
    return static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
  });
  if (seen < 128) return {buffer.data(), text.size()};
  return buffer = folded(std::string(text));
}

StringSet folded(const StringSet& set) {
  StringSet result(set.name());
  result.reserve(set.size(), set.starts().back());
  std::u32string points;
  for (Index i = 0; i < set.size(); ++i) {
    const String string = set.text()[i];
    if (is_missing(string)) {
      result.add_missing();
      continue;
    }
    points.resize(string.length);
    std::transform(string.letters, string.letters + string.length, points.begin(), [](Letter letter) {
      const char32_t point = letter - 1;
      return point >= 'A' && point <= 'Z' ? point + ('a' - 'A') : point;
    });
    const bool is_ascii = std::all_of(points.begin(), points.end(), [](char32_t point) { return point < 128; });
    // Python allows a lone surrogate, which UTF-8 cannot hold.
    if (is_ascii || !std::all_of(points.begin(), points.end(), utf8proc_codepoint_valid)) {
      result.add_units(points.data(), string.length);
      continue;
    }
    std::string text(4 * points.size(), 0);
    utf8proc_ssize_t length = 0;
    for (const char32_t point : points)
      length += utf8proc_encode_char(static_cast<utf8proc_int32_t>(point),
                                     reinterpret_cast<utf8proc_uint8_t*>(text.data()) + length);
    text.resize(length);
    result.add_utf8(folded(text));
  }
  return result;
}

}  // namespace metrikos::strings
