#include "metrikos/io/array.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/io/formats/input_format.hpp"

namespace metrikos::io {
namespace {

std::unique_ptr<Array> open_file(const std::string& file, const InputSpec& spec, int columns) {
  return format_of(file, spec.selector).open_array(file, spec, columns);
}

/// Several files end to end along the first dimension. One is open at a time: a snapshot may have thousands.
class JoinedArray : public Array {
 public:
  JoinedArray(InputSpec spec, int columns) : spec_(std::move(spec)), columns_(columns) {
    precision = Precision::f32;
    for (std::size_t file = 0; file < spec_.files.size(); ++file) {
      const Array& next = part(file);
      if (file == 0) shape = next.shape;
      if (next.shape.empty() || without_axis(next.shape, 0) != without_axis(shape, 0)) {
        throw InputError(fmt::format("{} is {}, which does not continue {}", next.name, describe(next.shape),
                                     spec_.files[0]));
      }
      if (next.precision == Precision::f64) precision = Precision::f64;
      starts_.push_back(starts_.back() + next.shape[0]);
    }
    shape[0] = starts_.back();
    name = fmt::format("{} with the {} files after it", part(0).name, spec_.files.size() - 1);
  }

  void read(const Box& box, Target target) const override {
    for (std::size_t file = 0; file < spec_.files.size(); ++file) {
      const Index first = greater(box.start[0], starts_[file]);
      Box own = box;
      own.start[0] = first - starts_[file];
      own.count[0] = lesser(box.start[0] + box.count[0], starts_[file + 1]) - first;
      if (own.count[0] <= 0) continue;
      part(file).read(own, target);
      std::visit([&](auto*& place) { place += element_count(own.count); }, target);
    }
  }

 private:
  const Array& part(std::size_t file) const {
    if (!open_ || file != open_file_) open_ = open_file(spec_.files[file], spec_, columns_);
    open_file_ = file;
    return *open_;
  }

  InputSpec spec_;
  int columns_;
  std::vector<Index> starts_ = {0};
  mutable std::unique_ptr<Array> open_;
  mutable std::size_t open_file_ = 0;
};

}  // namespace

std::unique_ptr<Array> open_array(const InputSpec& spec, int columns) {
  if (spec.files.size() == 1) return open_file(spec.files[0], spec, columns);
  return std::make_unique<JoinedArray>(spec, columns);
}

void copy_box(const double* data, const Shape& shape, const Box& box, Array::Target target) {
  const Index width = shape.empty() ? 1 : box.count.back(), size = element_count(box.count);
  for (Index done = 0; done < size; done += width) {
    Index offset = 0, pitch = 1, rest = done;
    for (std::size_t d = shape.size(); d-- > 0; pitch *= shape[d], rest /= box.count[d]) {
      offset += (box.start[d] + rest % box.count[d]) * pitch;
    }
    std::visit([&](auto* place) { std::copy_n(data + offset, width, place + done); }, target);
  }
}

}  // namespace metrikos::io
