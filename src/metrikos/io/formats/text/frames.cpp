#include "metrikos/io/formats/text/frames.hpp"

#include <fmt/format.h>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/table.hpp"
#include "metrikos/io/where.hpp"

namespace metrikos::io {
namespace {

/// Without any blank lines at the end.
std::string_view last_line_of(std::string_view text) {
  text = text.substr(0, end_of_content(text));
  return text.substr(text.find_last_of("\r\n") + 1);
}

/// Whether the text stops with no line end, in a word that is shorter than the last word of many rows above it.
bool stops_inside_a_number(std::string_view rows) {
  constexpr int enough = 10, most = 300;
  if (rows.empty() || std::isspace(static_cast<unsigned char>(rows.back())) != 0) return false;
  std::size_t length = 0;
  int above = -1;
  for (; above < most && end_of_content(rows) > 0; ++above) {
    const std::string_view line = last_line_of(rows), filled = trim(line);
    const std::string_view word = filled.substr(filled.find_last_of(" \t") + 1);
    if (above < 0) length = word.size();
    if (above >= 0 && word.size() <= length) return false;
    rows = rows.substr(0, line.data() - rows.data());
  }
  return above >= enough;
}

}  // namespace

TextFrames::TextFrames(const std::string& path, const InputSpec& spec, Index heading_lines)
    : file_(std::make_shared<TextFile>(path, spec.text.expanded)),
      selector_(spec.selector),
      options_(spec.text),
      heading_lines_(heading_lines) {
  name = input_name(path, selector_);
  if (needs_own_column(spec)) where_column_ = where_column_of(spec);
}

void TextFrames::survey(const Communicator& ranks) {
  constexpr Index step = Index{1} << 22;
  const Range own = ranks.share(file_->size());
  std::vector<Position> found;
  Index lines_seen = 0;
  for (Index first = own.begin; first < own.end; first += step) {
    const Range bytes = {file_->line_start(first), file_->line_start(lesser(first + step, own.end))};
    Lines lines(file_->part(bytes));
    while (const auto line = lines.next()) {
      ++lines_seen;
      if (starts_frame(*line)) found.push_back({line->data() - file_->all().data(), lines_seen});
    }
    file_->release(bytes);
  }
  const Index lines_above = ranks.sum_below(lines_seen);
  for (Position& start : found) start.line += lines_above;
  starts_ = {Position{}};
  for (const Position& start : ranks.all_concatenate(found)) {
    if (start.line >= starts_.back().line + heading_lines_) starts_.push_back(start);
  }
  size = static_cast<Index>(starts_.size());
  starts_.push_back({file_->size(), ranks.all_merge(lines_seen) + 1});
  read_steps(ranks);
}

void TextFrames::read_steps(const Communicator& ranks) {
  ranks.together([&] {
    Lines first(text_of(0));
    const Heading heading = heading_of(0, first);
    unit = heading.unit;
    const Range own = heading.step ? ranks.share(size) : Range{0, 0};
    for (Index k = own.begin; k < own.end; ++k) {
      Lines lines(text_of(k));
      if (const std::optional<Index> step = heading_of(k, lines).step) steps.push_back(*step);
      if (k % 64 == 63 || k + 1 == own.end) file_->release({starts_[k - k % 64].offset, starts_[k + 1].offset});
    }
  });
  steps = ranks.all_concatenate(steps);
  if (static_cast<Index>(steps.size()) != size) steps.clear();
}

TextFrames::Heading TextFrames::heading_of(Index k, Lines& lines) const {
  try {
    return read_heading(lines);
  } catch (const BadLine& bad) {
    const bool is_cut = k + 1 == size && k > 0 && lines.rest().empty();
    throw BadLine(bad.line,
                  is_cut ? fmt::format("frame {} is cut short: it ends inside its heading", k) : bad.what())
        .in(file_->name(), starts_[k].line - 1);
  }
}

void TextFrames::require_whole(Index k, const Heading& heading, const Lines& lines) const {
  const auto refuse = [&](Index line, const std::string& why) { throw BadLine(line, why).in(file_->name()); };
  Index rows = starts_[k + 1].line - starts_[k].line - lines.number();
  if (rows != heading.count.rows) {  // blank lines and comments may make up the difference
    rows = 0;
    for (Lines body(lines.rest()); const auto line = body.next();)
      rows += trim(*line).empty() || trim(*line)[0] == '#' ? 0 : 1;
  }
  if (rows != heading.count.rows) {
    refuse(starts_[k].line - 1 + heading.count.line,
           fmt::format("frame {} {}: the count is {}, but {} rows follow", k,
                       rows < heading.count.rows ? "is cut short" : "is damaged", heading.count.rows, rows));
  }
  if (rows == 0) return;
  const std::vector<std::string_view> last = words_of(last_line_of(lines.rest()));
  if (last.empty() || last[0][0] == '#') return;
  if (last.size() < heading.columns.size())
    refuse(starts_[k + 1].line - 1, fmt::format("frame {} is cut short inside its last row", k));
  if (stops_inside_a_number(lines.rest()) && parse_number(last.back())) {
    refuse(starts_[k + 1].line - 1,
           fmt::format("frame {} seems cut short inside its last number; if it is whole, end the line", k));
  }
}

Frame TextFrames::frame(Index k) const {
  const Position start = starts_[k];
  Lines lines(text_of(k));
  const Heading heading = heading_of(k, lines);
  require_whole(k, heading, lines);
  Layout layout;
  layout.dialect = {' ', false};
  layout.start = {starts_[k + 1].offset - static_cast<Index>(lines.rest().size()), start.line + lines.number()};
  layout.end = layout.start.offset + end_of_content(lines.rest());
  layout.header = heading.columns;
  layout.least = heading.columns.size();
  layout.numeric.assign(layout.least, true);
  layout.count = {heading.count.rows, start.line - 1 + heading.count.line};
  layout.columns = choose_columns(selector_.empty() ? heading.positions : column_list(selector_), layout.header,
                                  file_->name());
  std::vector<std::string> chosen;
  for (const std::size_t column : layout.columns) chosen.push_back(layout.header[column]);
  TextOptions options = options_;
  options.decimal = options.decimal.value_or('.');
  options.comments = true;

  const std::string frame_name = size > 1 ? fmt::format("frame {} of {}", k, name) : name;
  Frame frame{table_array(file_, layout, options, frame_name)};
  if (const auto id = find_column("id", layout.header, file_->name())) {
    layout.columns = {*id};
    frame.ids = table_array(file_, layout, options, frame_name);
  }
  if (where_column_) {
    layout.columns = choose_columns({where_column_->selector}, layout.header, file_->name());
    options.labels = where_column_->text.labels;
    frame.labels = table_array(file_, layout, options, frame_name);
  }
  frame.may_be_planar = heading.may_be_planar && selector_.empty();
  heading.apply(chosen, name, frame);
  return frame;
}

DisplayTable TextFrames::describe() const {
  Lines lines(file_->all());
  try {
    return column_table(read_heading(lines).columns);
  } catch (const BadLine& bad) {
    throw bad.in(file_->name());
  }
}

std::string_view TextFrames::next_line(Lines& lines) {
  const std::optional<std::string_view> line = lines.next();
  if (!line) throw BadLine(lines.number(), "the frame ends inside its heading");
  return trim(*line);
}

std::vector<double> TextFrames::numbers_in(std::string_view text, const Lines& lines) {
  std::vector<double> numbers;
  for (const std::string_view word : words_of(text)) {
    const std::optional<double> number = parse_number(word);
    if (!number) throw BadLine(lines.number(), fmt::format("'{:.40}' in the box is not a number", word));
    numbers.push_back(*number);
  }
  return numbers;
}

Layout::Count TextFrames::count_in(std::string_view line, const Lines& lines) {
  if (!is_digits(line) || line.size() > 15)
    throw BadLine(lines.number(), fmt::format("'{:.40}' is not a number of atoms", line));
  return {std::stoll(std::string(line)), lines.number()};
}

std::optional<Index> TextFrames::step_in(std::string_view text) {
  if (!is_digits(text) || text.size() > 18) return std::nullopt;
  return std::stoll(std::string(text));
}

}  // namespace metrikos::io
