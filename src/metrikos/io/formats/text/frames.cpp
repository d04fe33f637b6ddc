#include "metrikos/io/formats/text/frames.hpp"

#include <fmt/format.h>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/table.hpp"
#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

/// Positions from their fractions of a box's three edges.
class Unscaled : public Array {
 public:
  Unscaled(std::unique_ptr<Array> fractions, std::vector<double> edges)
      : fractions_(std::move(fractions)), edges_(std::move(edges)) {}

  void survey(const Communicator& ranks) override {
    fractions_->survey(ranks);
    Array::operator=(*fractions_);
  }

  void read(const Box& box, Target target) const override {
    const Index axes = shape[1];
    std::vector<double> fractions, positions;
    for_each_tile({{box.start[0], 0}, {box.count[0], axes}}, {1, axes}, Index{1} << 16, [&](const Box& rows) {
      fractions.resize(element_count(rows.count));
      fractions_->read(rows, fractions.data());
      positions.assign(fractions.size(), 0);
      for (std::size_t i = 0; i < positions.size(); ++i) {
        const std::size_t axis = i % axes;
        for (Index edge = 0; edge < axes; ++edge)
          positions[i] += fractions[i - axis + edge] * edges_[3 * edge + axis];
      }
      std::visit([&](auto* place) { copy_overlap(positions.data(), rows, place, box); }, target);
    });
  }

 private:
  std::unique_ptr<Array> fractions_;
  std::vector<double> edges_;
};

}  // namespace

TextFrames::TextFrames(const std::string& path, const InputSpec& spec, Index heading_lines)
    : file_(std::make_shared<TextFile>(path, spec.text.expanded)),
      selector_(spec.selector),
      options_(spec.text),
      heading_lines_(heading_lines) {
  name = input_name(path, selector_);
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
  starts_.push_back({file_->size(), 0});
}

Frame TextFrames::frame(Index k) const {
  const Position start = starts_[k];
  const std::string_view text = file_->part({start.offset, starts_[k + 1].offset});
  Lines lines(text);
  Heading heading;
  try {
    heading = read_heading(lines);
  } catch (const BadLine& bad) {
    throw bad.in(file_->name(), start.line - 1);
  }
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

  Frame frame{table_array(file_, layout, options, size > 1 ? fmt::format("frame {} of {}", k, name) : name)};
  if (const auto id = find_column("id", layout.header, file_->name())) {
    layout.columns = {*id};
    frame.ids = table_array(file_, layout, options, frame.points->name);
  }
  const auto is_chosen = [&](const std::vector<std::string>& set) {
    return chosen.size() > 1 && chosen.size() <= set.size() &&
           std::equal(chosen.begin(), chosen.end(), set.begin());
  };
  if (std::any_of(heading.fractions.begin(), heading.fractions.end(), is_chosen))
    frame.points = std::make_unique<Unscaled>(std::move(frame.points), heading.edges);
  if (heading.edges.empty()) {
    frame.why_no_box = "it has no box; give the side as --box L";
  } else if (chosen.size() == 2) {  // the plane of the first two edges
    const std::vector<double>& edges = heading.edges;
    set_box(frame, {edges[0], edges[1], edges[3], edges[4]}, {heading.periodic[0], heading.periodic[1]});
    if (chosen[0][0] != 'x' || chosen[1][0] != 'y') {
      frame.sides.clear();
      frame.why_no_box = "the box of a plane is known only for x and y; give --box LX,LY";
    }
  } else {
    set_box(frame, heading.edges, heading.periodic);
  }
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

}  // namespace metrikos::io
