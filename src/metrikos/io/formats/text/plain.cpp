#include "metrikos/io/formats/text/plain.hpp"

#include <cmath>
#include <utility>

#include "metrikos/io/decimal.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/totals.hpp"

namespace metrikos::io {

PlainRows::PlainRows(const TextFile& file, const Layout& layout, const TextOptions& options)
    : text_(file.all().data()),
      options_(options),
      dialect_(layout.dialect),
      empty_rows_are_gaps_(layout.empty_rows_are_gaps),
      mark_(options.decimal.value_or(layout.decimal.value_or('.'))),
      bare_mark_(mark_ == dialect_.delimiter ? '0' : mark_),  // no digit follows a run of digits
      doubtful_places_(options.decimal || layout.decimal ? -1 : 3),
      chosen_(layout.columns.size()) {
  if (options.labels) return;  // no row of labels is plain
  for (std::size_t k = 1; k <= layout.least; ++k)
    columns_.push_back({-1, k < layout.least ? dialect_.delimiter : '\n'});
  for (std::size_t k = 0; k < chosen_; ++k) {
    if (std::exchange(columns_[layout.columns[k]].place, static_cast<int>(k)) >= 0) return;  // it is read twice
  }
  const Index end = greater<Index>(0, lesser(layout.end, file.size() - decimal::overread));
  limit_ = static_cast<Index>(file.part({0, end}).find_last_of("\r\n") + 1);
}

inline const char* PlainRows::skip_padding(const char* at) const {
  while (*at == ' ' || (*at == '\t' && dialect_.delimiter != '\t')) ++at;
  return at;
}

/// A cell that is not chosen, for which `value` is null, or else a gap.
const char* PlainRows::take_other(const char* at, bool quoted, bool is_first, double* value) const {
  const char stop = quoted ? '"' : dialect_.delimiter, other = stop == ' ' ? '\t' : stop;
  const char* end = at;
  unsigned bits = 0;
  for (; *end != stop && *end != other && *end != '\n' && *end != '\r' && *end != '\0'; ++end)
    bits |= static_cast<unsigned char>(*end);
  const std::string_view cell(at, end - at);
  if (!quoted && (is_first || stop == ' ')) {  // the rest of the line may be empty or a comment
    while (*at == ' ' || *at == '\t' || (*at == stop && stop != no_delimiter)) ++at;
    if (*at == '#' || ((*at == '\n' || *at == '\r') && !(is_first && empty_rows_are_gaps_))) return nullptr;
  }
  if (value == nullptr) {
    const bool has_letters = bits >= '@';  // every digit, sign and mark lies below
    return has_letters && (find_invalid_utf8(cell) != std::string_view::npos || names_a_total(cell)) ? nullptr
                                                                                                     : end;
  }
  *value = not_a_number;
  return options_.gaps_are_nan && (cell.empty() || options_.missing.has(cell)) ? end : nullptr;
}

inline const char* PlainRows::take_separator(const char* at, bool is_last) const {
  const char delimiter = dialect_.delimiter;
  if (!is_last)
    return (delimiter == ' ' ? *at == '\t' : *(at = skip_padding(at)) == delimiter) ? at + 1 : nullptr;
  for (; *at != '\r' && *at != '\n'; ++at) {
    if (*at != ' ' && *at != '\t' && (*at != delimiter || delimiter == no_delimiter)) return nullptr;
  }
  return at + (*at == '\r' && at[1] == '\n' ? 2 : 1);
}

inline const char* PlainRows::take_row(const char* at, double* values) const {
  for (const Column& column : columns_) {
    const auto [place, separator] = column;
    bool quoted = false;
    char mark = bare_mark_;
    if (*at <= '"') {
      at = skip_padding(at);
      quoted = *at == '"' && dialect_.quotes;
      if (quoted) {
        ++at;
        mark = mark_;
      }
    }
    if (const decimal::Number number = place < 0 ? decimal::Number{} : decimal::take(at, mark); number.end) {
      if (number.places == doubtful_places_) return nullptr;
      values[place] = number.value;
      if (std::isnan(number.value)) {
        values[place] = parse_number({at, static_cast<std::size_t>(number.end - at)}, mark_).value_or(infinity);
        if (std::isinf(values[place])) return nullptr;
      }
      at = number.end;
    } else {
      at = take_other(at, quoted, &column == columns_.data(), place < 0 ? nullptr : values + place);
      if (at == nullptr) return nullptr;
    }
    if (quoted && *at++ != '"') return nullptr;
    at = *at == separator ? at + 1 : take_separator(at, separator == '\n');
    if (at == nullptr) return nullptr;
  }
  return at;
}

Position PlainRows::read(Position start, Index stop, std::vector<double>& values) const {
  const char *at = text_ + start.offset, *const end = text_ + lesser(stop, limit_);
  // A vector grows slowly, so room is made for many rows at a time.
  for (std::size_t rows = 1; at < end; rows = lesser(2 * rows, 1 + 4096 / chosen_)) {
    values.resize(values.size() + rows * chosen_);
    double *const full = values.data() + values.size(), *const first = full - rows * chosen_, *place = first;
    for (const char* next = nullptr; place != full && at < end && (next = take_row(at, place)); at = next)
      place += chosen_;
    start = {at - text_, start.line + (place - first) / static_cast<Index>(chosen_)};
    values.resize(place - values.data());
    if (place != full) break;
  }
  return start;
}

}  // namespace metrikos::io
