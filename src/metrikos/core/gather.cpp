#include "metrikos/core/gather.hpp"

namespace metrikos {
namespace detail {

constexpr int most_dimensions = 6;
constexpr Index most_gathered = Index{1} << 31;

/// Dimensions are listed from the innermost. Indices have 32 bits, since a GPU divides 64 bits slowly.
template <class Real>
struct Gather {
  Real* to;
  const void* from;
  ElementType element;
  int rank;
  std::uint32_t extents[most_dimensions];
  Index strides[most_dimensions];

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    auto rest = static_cast<std::uint32_t>(i);
    Index at = 0;
    METRIKOS_UNROLL
    for (int d = 0; d < most_dimensions; ++d) {
      if (d >= rank) break;
      const std::uint32_t outer = d + 1 == rank ? 0 : rest / extents[d];
      at += (rest - outer * extents[d]) * strides[d];
      rest = outer;
    }
    to[i] = load_element<Real>(from, element, at);
  }
};

}  // namespace detail

template <class Real>
void gather(const ExecutionSpace& space, const AnyArray& array, Real* to) {
  const AnyArray from = merged(array);
  const auto rank = static_cast<int>(from.shape.size());
  if (rank > detail::most_dimensions || from.size() > detail::most_gathered) {  // too much for one launch
    const AnyArray front = rows_of(from, {0, from.shape[0] / 2});
    gather(space, front, to);
    return gather(space, rows_of(from, {front.shape[0], from.shape[0]}), to + front.size());
  }
  detail::Gather<Real> body{to, from.data, from.element, rank, {}, {}};
  for (int d = 0; d < rank; ++d) {
    body.extents[d] = static_cast<std::uint32_t>(from.shape[rank - 1 - d]);
    body.strides[d] = from.strides[rank - 1 - d];
  }
  spread(space, "metrikos::pack", from.size(), 1, body);
}

template void gather(const ExecutionSpace&, const AnyArray&, float*);
template void gather(const ExecutionSpace&, const AnyArray&, double*);

}  // namespace metrikos
