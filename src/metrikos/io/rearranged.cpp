// Reading an array in an order that runs across its chunks.
#include "metrikos/core/dry_run.hpp"
#include "metrikos/io/array.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <map>
#include <utility>

#include "metrikos/core/log.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/io/binary_file.hpp"
#include "metrikos/io/tiles.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::io {
namespace {

/// The elements that are read between the first visit to a chunk and the last.
Index working_set(const Array& array, std::optional<std::size_t> axis) {
  std::vector<std::size_t> outermost_first;
  for (std::size_t d = 0; d < array.chunk.size(); ++d) {
    if (d != axis) outermost_first.push_back(d);
  }
  if (axis && !array.chunk.empty()) outermost_first.push_back(*axis);
  Index elements = 1;
  for (const std::size_t d : outermost_first) {
    const Index step = lesser(array.chunk[d], array.shape[d]);
    elements *= elements == 1 ? step : ceil_div(array.shape[d], step) * step;
  }
  return elements;
}

Box bounding_box(const std::vector<Box>& boxes) {
  Box all = boxes[0];
  for (const Box& box : boxes) {
    for (std::size_t d = 0; d < all.start.size(); ++d) {
      const Index end = greater(all.start[d] + all.count[d], box.start[d] + box.count[d]);
      all.start[d] = lesser(all.start[d], box.start[d]);
      all.count[d] = end - all.start[d];
    }
  }
  return all;
}

/// A copy in a temporary file. Each box is contiguous there, as its overlap with each tile in turn.
template <class Real>
class Rearranged : public Array {
 public:
  Rearranged(const Array& source, const std::vector<Box>& boxes, const std::string& folder)
      : source_(source), file_(BinaryFile::temporary(folder)) {
    name = source.name;
    shape = source.shape;
    precision = precision_of<Real>;
    std::vector<Index> ends;
    Index offset = 0;
    for (const Box& box : boxes) {
      offsets_[{box.start, box.count}] = offset;
      ends.push_back(std::exchange(offset, offset + bytes_of(box)));
    }
    std::vector<Real> values;
    const auto store = [&](const Box& tile) {
      bool is_read = false;
      for (std::size_t k = 0; k < boxes.size(); ++k) {
        const Box part = overlap(tile, boxes[k]);
        if (bytes_of(part) == 0) continue;
        if (!std::exchange(is_read, true)) {
          values.resize(element_count(tile.count));
          source.read(tile, values.data());
          tiles_.push_back(tile);
        }
        part_.resize(element_count(part.count));
        copy_overlap(values.data(), tile, part_.data(), part);
        file_.write(std::exchange(ends[k], ends[k] + bytes_of(part)), part_.data(), bytes_of(part));
      }
    };
    std::vector<Box> all;
    const Index size = tile_size(boxes.size());
    for_each_tile(bounding_box(boxes), source.chunk, size, [&](const Box& tile) { all.push_back(tile); });
    const Loop loop{static_cast<Index>(all.size()), Sampling::long_runs,
                    ceil_div(element_count(source.chunk), size)};
    DryRun::run(Ranks(), loop,
                [&](Range range) { std::for_each(all.begin() + range.begin, all.begin() + range.end, store); });
  }

  void read(const Box& box, Target target) const override {
    if (is_sample_) return std::visit([&](auto* place) { invent(place, element_count(box.count)); }, target);
    const auto stored = offsets_.find({box.start, box.count});
    if (stored == offsets_.end()) return source_.read(box, target);
    Index offset = stored->second;
    for (const Box& tile : tiles_) {
      const Box part = overlap(tile, box);
      if (bytes_of(part) == 0) continue;
      part_.resize(element_count(part.count));
      file_.read(std::exchange(offset, offset + bytes_of(part)), part_.data(), bytes_of(part));
      std::visit([&](auto* place) { copy_overlap(part_.data(), part, place, box); }, target);
    }
  }

 private:
  static Index bytes_of(const Box& box) { return element_count(box.count) * static_cast<Index>(sizeof(Real)); }

  /// A dry run has copied only some tiles, so its slices get random weights.
  template <class To>
  void invent(To* place, Index count) const {
    const Random random(std::hash<std::string>()(name), ++invented_);
    for (Index i = 0; i < count; ++i) place[i] = static_cast<To>(random.uniform(i));
  }

  /// Small enough to stay in cache, unless that would leave each box too little to write at a time.
  static Index tile_size(std::size_t boxes) {
    return std::clamp<Index>(static_cast<Index>(boxes) << 14, Index{1} << 19, Index{1} << 22);
  }

  const Array& source_;
  BinaryFile file_;
  std::map<std::pair<Shape, Shape>, Index> offsets_;
  std::vector<Box> tiles_;
  mutable std::vector<Real> part_;
  bool is_sample_ = DryRun::is_sampling();
  mutable std::uint64_t invented_ = 0;
};

}  // namespace

std::unique_ptr<ArrayReader> Array::rearranged(const ReadingOrder& order, Precision wanted) const {
  if (element_count(shape) == 0 || working_set(*this, order.axis) <= greater(cached, order.at_a_time))
    return nullptr;
  const std::vector<Box> boxes = order.boxes();
  if (boxes.size() < 2) return nullptr;
  double bytes = 0;
  for (const Box& box : boxes)
    bytes += static_cast<double>(element_count(box.count)) * (wanted == Precision::f32 ? 4 : 8);
  bytes *= distributed::placement().local_size;
  std::error_code failure;
  const std::string folder = std::filesystem::temp_directory_path(failure);
  if (failure || static_cast<double>(std::filesystem::space(folder, failure).available) < bytes) {
    if (distributed::placement().local_rank == 0) {
      log_line(
          fmt::format("{} is read across its chunks, which is slow; set TMPDIR to a folder with {:.3g} GB free "
                      "to avoid that",
                      name, bytes / 1e9));
    }
    return nullptr;
  }
  return with_real(wanted, [&](auto real) -> std::unique_ptr<Array> {
    return std::make_unique<Rearranged<decltype(real)>>(*this, boxes, folder);
  });
}

}  // namespace metrikos::io
