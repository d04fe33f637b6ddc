#include "metrikos/io/records.hpp"

#include <csv.h>

#include <algorithm>

namespace metrikos::io {
namespace {

/// One space between cells, and nothing of a trailing comment.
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
    : lines_(text), delimiter_(delimiter), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), delimiter);
  if (delimiter == ' ') csv_set_space_func(parser_.get(), [](unsigned char) { return 0; });
}

Records::~Records() { csv_free(parser_.get()); }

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

void Records::feed(std::string_view text) {
  const auto on_cell = [](void* data, std::size_t size, void* self) {
    static_cast<Records*>(self)->add_cell({static_cast<const char*>(data), size});
  };
  const auto on_row = [](int, void* self) { static_cast<Records*>(self)->complete_ = true; };
  csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this);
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
    if (record_.hashed) {  // a quote in a comment opens nothing
      std::string bare(start.substr(1));
      bare.erase(std::remove(bare.begin(), bare.end(), '"'), bare.end());
      feed("#" + (delimiter_ == ' ' ? single_spaced(bare) : bare));
    } else if (delimiter_ == ' ') {
      feed(single_spaced(*line));
    } else {
      feed(*line);
    }
    feed("\n");
    if (complete_) break;
  }
  record_.unclosed = !complete_;
  record_.cells.resize(greater<std::size_t>(filled_, 1));
  return &record_;
}

}  // namespace metrikos::io
