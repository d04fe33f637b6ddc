#include "metrikos/io/tiles.hpp"

namespace metrikos::io {

Box overlap(const Box& a, const Box& b) {
  Box shared = a;
  for (std::size_t d = 0; d < a.start.size(); ++d) {
    shared.start[d] = greater(a.start[d], b.start[d]);
    shared.count[d] =
        greater<Index>(0, lesser(a.start[d] + a.count[d], b.start[d] + b.count[d]) - shared.start[d]);
  }
  return shared;
}

void for_each_tile(const Box& box, const Shape& chunk, Index most,
                   const std::function<void(const Box&)>& take) {
  if (element_count(box.count) == 0) return;
  const std::size_t rank = box.count.size();
  Box cell = {box.start, chunk.empty() ? Shape(rank, 1) : chunk};
  Index chunks_left = most / element_count(cell.count);
  for (std::size_t d = rank; d-- > 0;) {
    cell.start[d] -= cell.start[d] % cell.count[d];
    const Index touched = ceil_div(box.start[d] + box.count[d] - cell.start[d], cell.count[d]);
    cell.count[d] *= std::clamp<Index>(chunks_left, 1, touched);
    chunks_left /= touched;
  }
  const Shape first = cell.start;
  std::size_t d = 0;
  do {
    const Box tile = overlap(cell, box);
    element_count(tile.count) <= most ? take(tile) : for_each_tile(tile, {}, most, take);
    for (d = rank; d > 0; --d) {
      cell.start[d - 1] += cell.count[d - 1];
      if (cell.start[d - 1] < box.start[d - 1] + box.count[d - 1]) break;
      cell.start[d - 1] = first[d - 1];
    }
  } while (d > 0);
}

Shape contiguous_block(const Shape& shape, Index elements) {
  Shape run(shape.size());
  for (std::size_t d = shape.size(); d-- > 0; elements /= run[d])
    run[d] = greater<Index>(1, lesser(elements, shape[d]));
  return run;
}

}  // namespace metrikos::io
