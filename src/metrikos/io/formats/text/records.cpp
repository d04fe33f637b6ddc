#include "metrikos/io/formats/text/records.hpp"

#include <algorithm>

namespace metrikos::io {
namespace {

/// Returns the line with one space between cells and without any trailing comment.
std::string single_spaced(std::string_view line) {
  std::string spaced;
  bool quoted = false;
  for (const char c : trim(line)) {
    const bool after_gap = !quoted && !spaced.empty() && spaced.back() == ' ';
    if (c == '#' && after_gap) return std::string(trim(spaced));
    quoted ^= c == '"';
    if (quoted || (c != ' ' && c != '\t')) {
      spaced += c;
    } else if (!after_gap) {
      spaced += ' ';
    }
  }
  return spaced;
}

}  // namespace

Records::Records(std::string_view text, char delimiter)
    : lines_(text),
      delimiter_(delimiter),
      parser_(
          delimiter, [this](std::string_view cell) { add_cell(cell); }, [this] { complete_ = true; }) {}

void Records::add_cell(std::string_view cell) {
  if (filled_ == record_.cells.size()) record_.cells.emplace_back();
  record_.cells[filled_++] = trim(cell);
}

void Records::split_unquoted(std::string_view line) {
  for (std::size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
    end = line.find(delimiter_);
    add_cell(line.substr(0, end));
  }
  complete_ = true;
}

const Record* Records::next() {
  std::optional<std::string_view> line;
  const auto is_filler = [this](char c) { return c == ' ' || c == '\t' || c == delimiter_; };
  do {
    line = lines_.next();
    if (!line) return nullptr;
  } while (std::all_of(line->begin(), line->end(), is_filler) || trim(*line).empty());
  const std::string_view start = trim(*line);
  record_.line = lines_.number();
  record_.hashed = start[0] == '#';
  record_.remark = record_.hashed && (start.size() == 1 || start[1] == ' ' || start[1] == '#');
  filled_ = 0;
  complete_ = false;
  if (!record_.hashed && line->find('"') == std::string_view::npos) {
    delimiter_ == ' ' ? split_unquoted(single_spaced(*line)) : split_unquoted(*line);
  }
  for (; line && !complete_; line = lines_.next()) {
    if (record_.hashed) {  // a quote in a comment does not start a quoted cell
      std::string bare(start.substr(1));
      bare.erase(std::remove(bare.begin(), bare.end(), '"'), bare.end());
      parser_.feed("#" + (delimiter_ == ' ' ? single_spaced(bare) : bare));
    } else if (delimiter_ == ' ') {
      parser_.feed(single_spaced(*line));
    } else {
      parser_.feed(*line);
    }
    parser_.feed("\n");
    if (complete_) break;
  }
  record_.unclosed = !complete_;
  record_.cells.resize(greater<std::size_t>(filled_, 1));
  return &record_;
}

}  // namespace metrikos::io
