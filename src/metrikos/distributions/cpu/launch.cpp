// Shares the loops of loops.hpp among the host's threads. A GPU build has none of this.
#include "metrikos/distributions/cpu/loops.hpp"
#include "metrikos/distributions/shapes.hpp"

#ifndef METRIKOS_GPU
namespace metrikos::distributions::cpu {
namespace {

/// Gives Partial the merge that a reducer needs. No thread is writing `from` when Kokkos calls it volatile.
struct Reduced : Partial {
  static void merge(volatile Reduced& into, const volatile Reduced& from) {
    const_cast<Reduced&>(into) += const_cast<const Reduced&>(from);
  }
};

/// The sums of a slice, from those of its folded columns.
scalar::Sums<double> merged(const Columns& columns, const scalar::Sums<double>* all, Index slice) {
  const Index inner = columns.shape.inner, count = columns.per_slice();
  const scalar::Sums<double>* parts = all + slice / inner * count * inner + slice % inner;
  DoubleDouble p, q, term, extra;
  double least = 0, guard = 0;
  for (Index k = 0; k < count; ++k) {
    const scalar::Sums<double>& part = parts[k * inner];
    p += part.p;
    q += part.q;
    term += part.term;
    extra += part.extra;
    least = lesser(least, part.least);
    guard = lesser(guard, part.guard);
  }
  return {p.value(), q.value(), term.value(), extra.value(), least, guard};
}

template <class Real>
void fast_pass(const ExecutionSpace& space, const ColumnPass<Real>& pass) {
  const Index columns = pass.columns.size();
  // Several tiles a task, so that a thread reads a long stretch of memory.
  const Index span = pass.columns.folded() ? tile_size : tile_size * lesser<Index>(16, 1 + columns / 65536);
  const TileFunction<Real> tile = tile_function<Real>(pass.plan.formula);
  Kokkos::parallel_for("metrikos::distributions::axis",
                       TeamPolicy(space, static_cast<int>(ceil_div(columns, span)), 1), [=](const Team& team) {
                         const Index first = team.league_rank() * span;
                         tile(pass, {first, lesser(first + span, columns)});
                       });
  if (!pass.columns.folded()) return;
  Kokkos::parallel_for(
      "metrikos::distributions::merge_parts", RangePolicy(space, 0, pass.shape.slices()), [=](Index slice) {
        pass.values[slice] = fast_value(pass.plan, merged(pass.columns, pass.parts, slice), pass.limits);
      });
}

}  // namespace

template <class Real>
Partial partial(const ExecutionSpace& space, const Pass& pass, const Stretch<Real>& input) {
  const BlockFunction<Real> fast = block_function<Real>(pass);
  const CarefulFunction<Real> careful = careful_function<Real>(pass.formula);
  const auto add_block = [=](Index block, Reduced& sums) {
    const Index i = block * block_size, count = lesser(block_size, input.size - i);
    sums.add(pass.is_careful() ? careful(pass, input.p + i, input.q + i, count, 1, input.first + i)
                               : fast(input.p + i, input.q + i, count, pass.parameter));
  };
  Reduced sums;
  if (input.size <= block_size) {
    space.fence();
    add_block(0, sums);  // waking the threads would cost more than the block
  } else {
    Kokkos::parallel_reduce(
        pass.is_careful() ? "metrikos::distributions::careful" : "metrikos::distributions::fast",
        RangePolicy(space, 0, ceil_div(input.size, block_size)), add_block, Merge<Reduced>(sums));
  }
  return sums;
}

template <class Real>
Index along(const ExecutionSpace& space, Workspace& workspace, const AxisPass<Real>& pass) {
  const AxisShape shape = pass.shape;
  const Columns columns{shape};
  scalar::Sums<double>* const parts =
      columns.folded() ? workspace.get<scalar::Sums<double>>("distributions::parts", columns.size()).data()
                       : nullptr;
  run_fast_passes(pass, [&](const AxisPass<Real>& own) { fast_pass<Real>(space, {own, columns, parts}); });
  const CarefulFunction<Real> careful = careful_function<Real>(pass.plan.formula);
  const auto repair = [=](Index slice) __attribute__((noinline)) {
    const Index offset = offset_of(shape, slice);
    const careful::Outcome outcome = careful::evaluate(pass.plan, [&](const Pass& stage) {
      return careful(stage, pass.p + offset, pass.q + offset, shape.length, shape.inner, 0);
    });
    pass.values[slice] = outcome.value;
    return flaw_key(pass.plan, shape, slice, outcome);
  };
  Index flaw = no_flaw;
  Kokkos::parallel_reduce(
      "metrikos::distributions::repair", RangePolicy(space, 0, shape.slices()),
      [&repair, values = pass.values](Index slice, Index& first) {
        if (std::isnan(values[slice])) first = lesser(first, repair(slice));
      },
      Kokkos::Min<Index>(flaw));
  return flaw;
}

template Partial partial(const ExecutionSpace&, const Pass&, const Stretch<float>&);
template Partial partial(const ExecutionSpace&, const Pass&, const Stretch<double>&);
template Index along(const ExecutionSpace&, Workspace&, const AxisPass<float>&);
template Index along(const ExecutionSpace&, Workspace&, const AxisPass<double>&);

}  // namespace metrikos::distributions::cpu
#endif
