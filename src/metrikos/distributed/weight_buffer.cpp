#include "metrikos/distributed/weight_buffer.hpp"

#include "metrikos/core/stopwatch.hpp"

namespace metrikos::distributed {

void WeightBuffer::expect(const Shape& shape, const ReadingOrder& order) {
  const Timed timed(*seconds_);
  rearranged_.reset();
  if (array_->shape == shape) rearranged_ = array_->rearranged(order, precision_);
}

Box WeightBuffer::input_box(const Box& box) const {
  const Shape& shape = array_->shape;
  const auto added = static_cast<Index>(box.start.size() - shape.size());
  Box stored{{box.start.begin() + added, box.start.end()}, {box.count.begin() + added, box.count.end()}};
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (shape[d] != 1) continue;
    stored.start[d] = 0;
    stored.count[d] = 1;
  }
  return stored;
}

AnyArray WeightBuffer::read_boxes(const std::vector<Box>& boxes, const Shape& shape) {
  const Timed timed(*seconds_);
  const Index words = ceil_div(element_count(shape), precision_ == Precision::f32 ? 2 : 1);
  if (buffer_.size() < words) {
    require_memory(8.0 * static_cast<double>(words), array_->name);
    buffer_ = Staged<double>("input", words);
  }
  return with_real(precision_, [&](auto real) {
    using Real = decltype(real);
    auto* place = reinterpret_cast<Real*>(buffer_.host());
    for (const Box& box : boxes) {
      (rearranged_ ? rearranged_.get() : array_)->read(box, place);
      place += element_count(box.count);
    }
    return packed_array(reinterpret_cast<const Real*>(buffer_.send(space_, words).data()), shape);
  });
}

distributions::Source WeightBuffer::read_flat(const Box& box, Range range) {
  std::vector<Box> boxes = boxes_within(box, range);
  for (Box& part : boxes) part = input_box(part);
  const AnyArray run = read_boxes(boxes, {range.size()});
  return {run.data, run.element};
}

distributions::Operand WeightBuffer::read(const Box& box) {
  const Box stored = input_box(box);
  if (!array_->sparsity() || array_->shape[0] == 1 || array_->shape[1] == 1 || stored.count != box.count)
    return broadcast(read_boxes({stored}, stored.count), box.count);
  const Timed timed(*seconds_);
  const SparsePart part = array_->read_sparse(stored);
  const auto resident = [&](const char* label, const auto& list) {
    return packed_array(sparse_arrays_.upload(space_, label, list).data(), {static_cast<Index>(list.size())});
  };
  return SparseMatrix{part.shape, part.by_rows, resident("starts", part.starts),
                      resident("indices", part.indices), resident("values", part.values)};
}

}  // namespace metrikos::distributed
