// Cutting a box of an array into parts, and copying between boxes.
#pragma once

#include <algorithm>
#include <functional>

#include "metrikos/core/shape.hpp"

namespace metrikos::io {

/// The intersection of two boxes. It has an extent of 0 if there is none.
Box overlap(const Box& a, const Box& b);

/// Calls `take` with parts of at most `most` elements that make up the box. A part is cut between chunks. The
/// parts of a chunk that is larger than `most` follow one another. `chunk` may be empty.
void for_each_tile(const Box& box, const Shape& chunk, Index most, const std::function<void(const Box&)>& take);

/// The shape of a contiguous block of about `elements` in a row-major array of this shape.
Shape contiguous_block(const Shape& shape, Index elements);

/// Calls `take(from, to, count)` for each run of a box that is contiguous in the row-major elements of both
/// `a` and `b`. The offsets count from the starts of those two.
template <class Take>
void for_each_run(const Box& part, const Box& a, const Box& b, const Take& take) {
  if (element_count(part.count) == 0) return;
  const std::size_t rank = part.count.size();
  Shape pitch_a(rank + 1, 1), pitch_b(rank + 1, 1);  // element d + 1 is the pitch of dimension d
  Index from = 0, to = 0, run = 1;
  for (std::size_t d = rank; d-- > 0;) {
    pitch_a[d] = pitch_a[d + 1] * a.count[d];
    pitch_b[d] = pitch_b[d + 1] * b.count[d];
    from += (part.start[d] - a.start[d]) * pitch_a[d + 1];
    to += (part.start[d] - b.start[d]) * pitch_b[d + 1];
  }
  std::size_t outer = rank;
  while (outer > 0 && pitch_a[outer] == run && pitch_b[outer] == run) run *= part.count[--outer];
  if (outer == 0) return take(from, to, run);
  const Index rows = part.count[outer - 1], step_a = pitch_a[outer], step_b = pitch_b[outer];
  Shape index(outer);
  for (std::size_t d = 1; d > 0;) {
    for (Index row = 0; row < rows; ++row) take(from + row * step_a, to + row * step_b, run);
    for (d = outer - 1; d > 0; --d) {
      const Index moved = ++index[d] < part.count[d - 1] ? 1 : 1 - part.count[d - 1];
      from += moved * pitch_a[d];
      to += moved * pitch_b[d];
      if (moved == 1) break;
      index[d] = 0;
    }
  }
}

/// `from` and `to` hold the row-major elements of their boxes. Copies those that the boxes share.
template <class From, class To>
void copy_overlap(const From* from, const Box& from_box, To* to, const Box& to_box) {
  for_each_run(overlap(from_box, to_box), from_box, to_box, [=](Index source, Index place, Index count) {
    if (count == 1) {
      to[place] = static_cast<To>(from[source]);
    } else {
      std::copy_n(from + source, count, to + place);
    }
  });
}

}  // namespace metrikos::io
