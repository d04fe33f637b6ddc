#include "metrikos/io/marked.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

class MarkedArray : public Array {
 public:
  MarkedArray(std::unique_ptr<Array> stored, const TextOptions& options)
      : stored_(std::move(stored)), markers_(options.missing.numbers()), gaps_are_nan_(options.gaps_are_nan) {
    Array::operator=(*stored_);
    for (double& marker : markers_) marker = precision == Precision::f32 ? static_cast<float>(marker) : marker;
  }

  void read(const Box& box, Target target) const override {
    std::vector<double> values;
    for_each_tile(box, chunk, Index{1} << 19, [&](const Box& tile) {
      values.resize(element_count(tile.count));
      stored_->read(tile, values.data());
      for (double& value : values) {
        if (std::find(markers_.begin(), markers_.end(), value) == markers_.end()) continue;
        if (!gaps_are_nan_) refuse(value, tile, &value - values.data());
        value = not_a_number;
      }
      std::visit([&](auto* place) { copy_overlap(values.data(), tile, place, box); }, target);
    });
  }

 private:
  [[noreturn]] void refuse(double marker, const Box& tile, Index flat) const {
    Shape index = unflatten(tile.count, flat);
    for (std::size_t d = 0; d < index.size(); ++d) index[d] += tile.start[d];
    throw InputError(
        fmt::format("{} has missing data: {:g} is at index {}; for a distribution, --nan omit leaves it out",
                    name, marker, fmt::join(index, ", ")));
  }

  std::unique_ptr<Array> stored_;
  std::vector<double> markers_;
  bool gaps_are_nan_;
};

}  // namespace

std::unique_ptr<Array> with_marked_gaps(std::unique_ptr<Array> array, const TextOptions& options) {
  if (options.missing.numbers().empty()) return array;
  if (array->sparsity()) throw InputError(array->name + " is sparse, and --missing does not apply to it");
  return std::make_unique<MarkedArray>(std::move(array), options);
}

}  // namespace metrikos::io
