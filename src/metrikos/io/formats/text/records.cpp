#include "metrikos/io/formats/text/records.hpp"

#include <algorithm>

#include "metrikos/io/formats/text/cells.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r'; }

std::string_view between(const char* first, const char* last) {
  return {first, static_cast<std::size_t>(last - first)};
}

/// Most cells have nothing to trim, which their first and last bytes show.
std::string_view trimmed(std::string_view text) {
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  return text.empty() || (is_plain(text.front()) && is_plain(text.back())) ? text : trim(text);
}

}  // namespace

Records::Records(std::string_view text, Position start, Dialect dialect)
    : begin_(text.data()), end_(text.data() + text.size()), dialect_(dialect) {
  for (const char c : {'\n', '\r', dialect.delimiter, dialect.delimiter == ' ' ? '\t' : '\n'})
    stops_[static_cast<unsigned char>(c)] = true;
  record_.end = start;
}

const char* Records::skip_padding(const char* at) const {
  while (at != end_ && (*at == ' ' || (*at == '\t' && dialect_.delimiter != '\t'))) ++at;
  return at;
}

bool Records::ends_cell(const char* at) const {
  if (dialect_.delimiter != ' ') at = skip_padding(at);
  return at == end_ || stops_[static_cast<unsigned char>(*at)];
}

const char* Records::end_of_line(const char* at) {
  if (line_end_ == nullptr || line_end_ < at) line_end_ = std::find_if(at, end_, ends_line);
  return line_end_;
}

const char* Records::closing_quote(const char* open, const char* limit) {
  const char* quote = std::find(open + 1, limit, '"');
  while (quote != limit && quote + 1 != limit && quote[1] == '"') quote = std::find(quote + 2, limit, '"');
  if (quote == limit) {
    record_.unclosed = !record_.is_comment;
    return nullptr;
  }
  if (ends_cell(quote + 1)) return quote;
  // A quotation inside the cell, with its quotes bare or, as R writes them, after a backslash.
  const char* const line_end = end_of_line(open);
  if (quote > line_end || line_end == searched_line_end_ || (quote[-1] != ' ' && quote[-1] != '\\'))
    return nullptr;
  quote = std::find(quote + 1, line_end, '"');
  while (quote != line_end) {
    quote = std::find(quote + 1, line_end, '"');
    if (quote != line_end && quote[-1] != '\\' && ends_cell(quote + 1)) return quote;
  }
  searched_line_end_ = line_end;
  return nullptr;
}

const char* Records::take_quoted(const char* open) {
  // A quote in a comment ends with its line.
  const char* const close = closing_quote(open, record_.is_comment ? end_of_line(open) : end_);
  if (close == nullptr) return nullptr;
  std::string_view inside = between(open + 1, close);
  if (std::any_of(inside.begin(), inside.end(), [](char c) { return c == '"' || ends_line(c); })) {
    std::string plain;
    for (const char* at = open + 1; at != close; ++at) {
      const bool escapes_quote =
          at + 1 != close && at[1] == '"' && (*at == '"' || (*at == '\\' && (at + 2 == close || at[2] != '"')));
      if (escapes_quote || (*at == '\r' && at[1] == '\n')) ++at;
      if (ends_line(*at)) ++record_.end.line;
      plain += ends_line(*at) ? '\n' : *at;
    }
    inside = *record_.unescaped.emplace_back(std::make_shared<const std::string>(std::move(plain)));
  }
  record_.cells.push_back({trimmed(inside), true, inside});
  return dialect_.delimiter == ' ' ? close + 1 : skip_padding(close + 1);
}

const Record* Records::next() {
  if (record_.end.offset >= end_ - begin_) return nullptr;
  const char* const first = begin_ + record_.end.offset;
  record_.start = record_.end;
  record_.cells.clear();
  record_.unescaped.clear();
  record_.filled = 0;
  record_.unclosed = false;
  const auto starts_comment = [&](const char* at) {
    return at != end_ && *at == '#' && dialect_.hashes &&
           !is_spreadsheet_error(between(at, std::find_if(at, end_, [&](char c) {
                                           return c == ' ' || stops_[static_cast<unsigned char>(c)];
                                         })));
  };
  const char* at = first;
  while (at != end_ && (*at == ' ' || *at == '\t')) ++at;
  record_.is_comment = starts_comment(at);
  for (at = skip_padding(first);; at = skip_padding(at + 1)) {
    if (dialect_.delimiter == ' ' && !record_.cells.empty()) {
      // After a word, #3 or #alpha is another cell.
      const auto follows_word = [&] { return is_word(record_.cells.back().text) && !ends_cell(at + 1); };
      if (!record_.is_comment && starts_comment(at) && !follows_word()) at = std::find_if(at, end_, ends_line);
      if (at == end_ || ends_line(*at)) break;
    }
    const char* const after = at != end_ && *at == '"' && dialect_.quotes ? take_quoted(at) : nullptr;
    if (after == nullptr) {
      const char* const start = at;
      while (at != end_ && !stops_[static_cast<unsigned char>(*at)]) ++at;
      record_.cells.emplace_back().text = trimmed(between(start, at));
    } else {
      at = after;
    }
    if (after != nullptr || !record_.cells.back().text.empty()) record_.filled = record_.cells.size();
    if (at == end_ || ends_line(*at)) break;
  }
  record_.text = between(first, at);
  if (at != end_) at += *at == '\r' && at + 1 != end_ && at[1] == '\n' ? 2 : 1;
  record_.end = {at - begin_, record_.end.line + 1};
  return &record_;
}

}  // namespace metrikos::io
