#include "metrikos/io/array.hpp"

#include <fmt/format.h>

#include <numeric>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/pieces.hpp"
#include "metrikos/io/tiles.hpp"
#include "metrikos/io/where.hpp"

namespace metrikos::io {
namespace {

class ColumnsArray : public Array {
 public:
  ColumnsArray(std::string array_name, std::vector<std::unique_ptr<Array>> columns)
      : columns_(std::move(columns)) {
    const Array& first = *columns_[0];
    name = std::move(array_name);
    precision = Precision::f32;
    for (const auto& column : columns_) {
      if (column->shape != first.shape) {
        throw InputError(fmt::format("the shapes differ: {} is {} but {} is {}", first.name,
                                     describe(first.shape), column->name, describe(column->shape)));
      }
      precision = greater(precision, column->precision);
      headings.push_back(column->name.substr(column->name.find_last_of(":/") + 1));
      units.push_back(column->units.empty() ? "" : column->units[0]);
    }
    const auto width = static_cast<Index>(columns_.size());
    (shape = first.shape).push_back(width);
    if (!first.chunk.empty()) (chunk = first.chunk).push_back(width);
    cached = first.cached * width;
    snapshot = first.snapshot;
    sky_frame = first.sky_frame;
  }

  void survey(const Communicator& ranks) override {
    for (const auto& column : columns_) {
      column->survey(ranks);
      notes.insert(notes.end(), column->notes.begin(), column->notes.end());
    }
  }

  /// All columns of a few rows at a time: fields of one record share their chunks.
  void read(const Box& box, Target target) const override {
    const std::size_t last = shape.size() - 1;
    const Box rows = {without_axis(box.start, last), without_axis(box.count, last)};
    std::vector<double> values;
    for_each_tile(rows, columns_[0]->chunk, Index{1} << 16, [&](const Box& tile) {
      values.resize(element_count(tile.count));
      for (Index k = box.start[last]; k < box.start[last] + box.count[last]; ++k) {
        columns_[k]->read(tile, values.data());
        Box place = tile;
        place.start.push_back(k);
        place.count.push_back(1);
        std::visit([&](auto* to) { copy_overlap(values.data(), place, to, box); }, target);
      }
    });
  }

 private:
  std::vector<std::unique_ptr<Array>> columns_;
};

}  // namespace

std::unique_ptr<Array> open_array(const InputSpec& spec, int columns, const Communicator& ranks) {
  if (spec.where) return open_kept_rows(spec, columns, ranks);
  if (spec.files.size() > 1) return join_pieces(spec, columns, ranks);
  std::unique_ptr<Array> array = open_file(spec.files[0], spec, columns, ranks);
  if (const auto& whole = array->snapshot; whole && whole->files > 1 && whole->rows != array->shape[0]) {
    if (spec.is_pattern) require_whole(*whole, *array, 1);
    array->notes.push_back(
        fmt::format("{} is one of a snapshot's {} files, with {} of its {} rows; a pattern in quotes reads all",
                    array->name, whole->files, array->shape[0], whole->rows));
  }
  return array;
}

std::unique_ptr<Array> stack_columns(std::string name, std::vector<std::unique_ptr<Array>> columns) {
  if (columns.size() == 1) return std::move(columns[0]);
  return std::make_unique<ColumnsArray>(std::move(name), std::move(columns));
}

Range Array::share(const Ranks& ranks, Index granule) const {
  const Index size = element_count(shape);
  if (size == 0 || shape.empty()) return ranks.share(size, granule);
  const Index aligned = std::lcm(granule, chunk_rows() * (size / shape[0]));
  return ranks.share(size, size / aligned >= Index{8} * ranks.size() ? aligned : granule);
}

}  // namespace metrikos::io
