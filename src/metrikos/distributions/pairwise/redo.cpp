// Finds the pairs whose bound has failed, so that redoing them takes time in proportion to their number.
#include "metrikos/distributions/pairwise/pairs.hpp"

namespace metrikos::distributions {
namespace detail {

/// Each call takes a run of values. The runs join the list in any order, which changes no value.
struct ListNans {
  static constexpr Index run = on_gpu ? 8 : 512;
  const double* values;
  Index size;
  Index* list;
  unsigned long long* listed;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index begin = item * run, end = lesser(begin + run, size);
    unsigned long long count = 0;
    for (Index k = begin; k < end; ++k) count += values[k] != values[k] ? 1 : 0;
    if (count == 0) return;
    Index* to = list + simt::atomic_add(listed, count);
    for (Index k = begin; k < end; ++k) {
      if (values[k] != values[k]) *to++ = k;
    }
  }
};

struct PlaceRedone {
  const Index* list;
  const double* redone;
  double* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const { values[list[k]] = redone[k]; }
};

}  // namespace detail

Index redo_refused(const Backend& backend, const View<double>& values, Index most, const SumListed& sum) {
  const Index size = size_of(values), run = detail::ListNans::run;
  const View<Index> list = backend.workspace.get<Index>("distributions::refused pairs", size);
  const auto listed = backend.workspace.get<unsigned long long>("distributions::listed", 1);
  simt::fill(backend.space, listed, 0);
  spread(backend.space, "metrikos::distributions::list_pairs", ceil_div(size, run), run,
         detail::ListNans{values.data(), size, list.data(), listed.data()});
  const auto count = static_cast<Index>(fetch(backend.space, listed));
  double* const redone = backend.workspace.get<double>("distributions::redone", lesser(count, most)).data();
  Index flaw = no_flaw;
  for (Index first = 0; first < count; first += most) {
    const View<const Index> pairs = slice(list, {first, lesser(first + most, count)});
    flaw = lesser(flaw, sum(pairs, redone));
    spread(backend.space, "metrikos::distributions::place_pairs", size_of(pairs), 1,
           detail::PlaceRedone{pairs.data(), redone, values.data()});
  }
  return pair_of_flaw(flaw);
}

}  // namespace metrikos::distributions
