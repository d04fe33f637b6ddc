#include "metrikos/io/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "metrikos/io/formats/text/file.hpp"

namespace metrikos::io {
namespace {

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  return error == std::errc() ? value : std::strtod(std::string(text).c_str(), nullptr);  // zero or infinity
}

}  // namespace

std::string read_text(const std::string& file) {
  const TextFile text(file);
  text.require_utf8({0, text.size()});
  return std::string(text.all());
}

std::size_t find_invalid_utf8(std::string_view text) {
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::size_t i = 0; i < text.size();) {
    std::uint64_t eight = 0x80;  // eight ASCII bytes are skipped at once
    if (i + sizeof eight <= text.size()) std::memcpy(&eight, bytes + i, sizeof eight);
    utf8proc_int32_t code = 0;
    const auto length =
        (eight & 0x8080808080808080) == 0 ? 8
        : bytes[i] < 0x80                 ? 1
                          : utf8proc_iterate(bytes + i, static_cast<utf8proc_ssize_t>(text.size() - i), &code);
    if (length < 0) return i;
    i += length;
  }
  return std::string_view::npos;
}

std::u32string code_points(std::string_view text) {
  std::u32string decoded(text.size(), 0);
  const auto size = static_cast<utf8proc_ssize_t>(text.size());
  decoded.resize(utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), size,
                                    reinterpret_cast<utf8proc_int32_t*>(decoded.data()), size, {}));
  return decoded;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (std::size_t before = 0; before != text.size() && !text.empty();) {
    before = text.size();
    if (text.front() == ' ' || text.front() == '\t') text.remove_prefix(1);
    if (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
    if (text.substr(0, 2) == no_break_space) text.remove_prefix(2);
    if (text.size() >= 2 && text.substr(text.size() - 2) == no_break_space) text.remove_suffix(2);
  }
  return text;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return c >= '0' && c <= '9'; });
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size())))
    words.push_back(text.substr(0, text.find_first_of(" \t")));
  return words;
}

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  const auto length =
      std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin();
  const std::string_view line = rest_.substr(0, length);
  rest_.remove_prefix(length);
  rest_.remove_prefix(rest_.substr(0, 2) == "\r\n" ? 2 : rest_.empty() ? 0 : 1);
  ++number_;
  return line;
}

bool has_thousands(std::string_view text, char separator, char decimal) {
  const auto take = [&](char c) {
    const bool found = !text.empty() && text[0] == c;
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
    text.remove_prefix(count);
    return count;
  };
  if (!take('-')) take('+');
  if (const std::size_t first = take_digits(); first < 1 || first > 3 || !take(separator)) return false;
  do {
    if (take_digits() != 3) return false;
  } while (take(separator));
  if (take(decimal)) take_digits();
  return text.empty();
}

std::optional<double> parse_number(std::string_view text, char decimal, bool grouped) {
  const char other = decimal == '.' ? ',' : '.';
  if (decimal == '.' || text.find('.') == std::string_view::npos) {
    if (const auto value = parse_plain(text)) return value;
  }
  if (text.size() > 400) return std::nullopt;
  std::string plain(text);
  if (starts_with(plain, "\xE2\x88\x92")) plain.replace(0, 3, "-");  // the typographic minus
  if (plain.find(other) != std::string::npos) {
    if (!grouped || !has_thousands(plain, other, decimal)) return std::nullopt;
    plain.erase(std::remove(plain.begin(), plain.end(), other), plain.end());
  }
  std::replace(plain.begin(), plain.end(), ',', '.');
  std::replace_if(
      plain.begin(), plain.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  return parse_plain(
      std::string_view(plain).substr(plain.size() > 1 && plain[0] == '+' && plain[1] != '-' ? 1 : 0));
}

}  // namespace metrikos::io
