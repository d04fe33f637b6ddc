// Keeps the smallest values of each row of a batch.
#include <fmt/format.h>

#include "metrikos/distributions/pairwise/pairwise.hpp"

namespace metrikos::distributions {
namespace detail {

/// Each call takes a row. Its neighbours so far are a binary heap with the farthest on top, which is then
/// sorted in place.
struct KeepNearest {
  const double* values;
  Index columns, count, first_row;
  bool one_input;
  Neighbour* found;

  /// NaN is after every number, and a tie goes to the lower index.
  METRIKOS_FN static bool is_after(const Neighbour& x, const Neighbour& y) {
    if (x.value < y.value || x.value > y.value) return x.value > y.value;
    const bool x_is_nan = x.value != x.value, y_is_nan = y.value != y.value;
    return x_is_nan != y_is_nan ? x_is_nan : x.j > y.j;
  }

  /// Puts `moved` at `place`, or as far below it as it belongs.
  METRIKOS_FN static void sift_down(Neighbour* heap, Index size, Index place, Neighbour moved) {
    for (Index child = 2 * place + 1; child < size; place = child, child = 2 * place + 1) {
      if (child + 1 < size && is_after(heap[child + 1], heap[child])) ++child;
      if (!is_after(heap[child], moved)) break;
      heap[place] = heap[child];
    }
    heap[place] = moved;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    const double* const own = values + row * columns;
    const Index i = first_row + row, skipped = one_input ? i : -1, end = columns;
    Neighbour* const heap = found + row * count;
    Index j = 0;
    for (Index size = 0; size < count; ++j) {
      if (j != skipped) heap[size++] = {i, j, own[j]};
    }
    for (Index place = count / 2; place-- > 0;) sift_down(heap, count, place, heap[place]);
    for (double farthest = heap[0].value; j < end; ++j) {
      if (own[j] >= farthest || own[j] != own[j] || j == skipped) continue;
      sift_down(heap, count, 0, {i, j, own[j]});
      farthest = heap[0].value;
    }
    for (Index size = count - 1; size > 0; --size) {
      const Neighbour last = heap[size];
      heap[size] = heap[0];
      sift_down(heap, size, 0, last);
    }
  }
};

}  // namespace detail

Index Nearest::count(Index rows) const {
  if (top_k < 1) throw InputError(fmt::format("top_k must be at least 1, but is {}", top_k));
  return lesser(top_k, one_input && rows > 0 ? rows - 1 : rows);
}

std::vector<Neighbour> Pairwise::nearest(const Operand& a, Index first, const Nearest& wanted) {
  const Index count = wanted.count(columns_), size = shape_of_operand(a)[0] * count;
  require_memory(static_cast<double>(size) * sizeof(Neighbour), "the list of nearest rows");
  std::vector<Neighbour> all(size);
  in_batches(a, first, nullptr, [&](Range batch, const double* values) {
    if (count == 0) return;
    const auto found = backend_.workspace.get<Neighbour>("distributions::nearest", batch.size() * count);
    spread(backend_.space, "metrikos::distributions::nearest", batch.size(), columns_,
           detail::KeepNearest{values, columns_, count, first + batch.begin, wanted.one_input, found.data()});
    simt::copy(backend_.space, HostView<Neighbour>(all.data() + batch.begin * count, found.size()), found);
    backend_.space.fence();
  });
  return all;
}

}  // namespace metrikos::distributions
