// The string kernel that most people would write.
#pragma once

#include <algorithm>

#include "metrikos/core/memory.hpp"
#include "metrikos/strings/scorers.hpp"

namespace metrikos::suites::of_strings {

using namespace strings;

/// The textbook's loops. Each row is shared by `slices` threads, which take its columns in turn.
template <class S, class Real>
struct NaivePairs {
  S scorer;
  Text a, b;
  Index columns, slices, scratch_each;
  char* scratch;
  Real* out;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const Index i = thread / slices;
    for (Index j = thread % slices; j < columns; j += slices)
      out[i * columns + j] = static_cast<Real>(scorer.textbook(a[i], b[j], scratch + thread * scratch_each));
  }
};

template <class S, class Real>
void naive_matrix(const S& kind, const StringSet& a, const StringSet& b, const View<Real>& out) {
  const ExecutionSpace space;
  int longest = 1;
  for (const StringSet* set : {&a, &b}) {
    for (Index i = 0; i < set->size(); ++i) longest = greater(longest, set->text()[i].length);
  }
  const View<Letter> letters[] = {upload(space, "a", a.letters()), upload(space, "b", b.letters())};
  const View<Index> starts[] = {upload(space, "a", a.starts()), upload(space, "b", b.starts())};
  const Index scratch_each = ceil_div(S::textbook_room(longest, longest), 8) * 8;
  // Rows alone would leave most of a GPU idle. It gets twice the threads that it holds, within 1 GiB of
  // scratch.
  const Index threads = on_gpu ? lesser(Index{2} * space.concurrency(), (Index{1} << 30) / scratch_each) : 1;
  const Index slices =
      std::clamp<Index>(ceil_div(threads, greater<Index>(a.size(), 1)), 1, greater<Index>(b.size(), 1));
  const View<char> scratch = allocate<char>("room", a.size() * slices * scratch_each);
  simt::for_each(space, "metrikos::suites::naive_strings", a.size() * slices,
                 NaivePairs<S, Real>{kind,
                                     {letters[0].data(), starts[0].data()},
                                     {letters[1].data(), starts[1].data()},
                                     b.size(),
                                     slices,
                                     scratch_each,
                                     scratch.data(),
                                     out.data()});
  space.fence();
}

}  // namespace metrikos::suites::of_strings
