// Many distributions at once, along an axis.
#include "metrikos/core/isa.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributions/cpu/loops.hpp"
#include "metrikos/distributions/device/whole.hpp"
#include "metrikos/distributions/kernels.hpp"

namespace metrikos::distributions {
namespace detail {

template <class F, class Real>
KOKKOS_INLINE_FUNCTION double value_from(const ColumnPass<Real>& pass, const scalar::Sums<double>& sums) {
  return present_fast(pass.plan, scalar::certified<F>(sums, pass.plan, pass.limits), sums.p, sums.q);
}

/// A thread for each column of a tile.
template <class F, class Real>
struct SimtTile {
  ColumnPass<Real> pass;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Index first = team.league_rank() * tile_size, stride = pass.columns.stride();
    Kokkos::parallel_for(
        Kokkos::TeamThreadRange(team, first, lesser(first + tile_size, pass.columns.size())), [&](Index c) {
          const Column column = pass.columns[c];
          const double k = pass.parameter(column.slice);
          simt::TeamSums total;
          for (Index row = 0; row < column.steps;) {
            scalar::Sums<double> run;
            for (const Index end = lesser(row + run_length<double>, column.steps); row < end; ++row) {
              const Index i = column.offset + row * stride;
              F::add(run, static_cast<double>(pass.p[i]), static_cast<double>(pass.q[i]), k);
            }
            simt::TeamSums::merge(total, run);
          }
          if (pass.columns.folded()) {
            pass.parts[c] = total;
          } else {
            pass.values[c] = value_from<F>(pass, total);
          }
        });
  }
};

/// Merges the folded columns of each slice.
template <class F, class Real>
struct MergeParts {
  ColumnPass<Real> pass;

  KOKKOS_INLINE_FUNCTION void operator()(Index slice) const {
    const Index inner = pass.columns.shape.inner, count = pass.columns.per_slice();
    const scalar::Sums<double>* parts = pass.parts + slice / inner * count * inner + slice % inner;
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
    pass.values[slice] = value_from<F>(pass, {p.value(), q.value(), term.value(), extra.value(), least, guard});
  }
};

/// Gives the careful pass to each slice that the fast one left as NaN, and finds the first with a flaw.
template <class Real>
struct Repair {
  ColumnPass<Real> pass;

  KOKKOS_INLINE_FUNCTION Index offset_of(Index slice) const {
    const AxisShape& shape = pass.columns.shape;
    return slice / shape.inner * shape.length * shape.inner + slice % shape.inner;
  }

  KOKKOS_INLINE_FUNCTION careful::Outcome outcome_of(Index slice) const {
    const AxisShape& shape = pass.columns.shape;
    const Index offset = offset_of(slice);
    careful::Outcome outcome = careful::evaluate(pass.plan, [&](const Pass& stage) {
      return careful::tally_of(stage, pass.p + offset, pass.q + offset, shape.length, shape.inner, 0);
    });
    outcome.index = offset + outcome.index * shape.inner;
    return outcome;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index slice, Index& first_flaw) const {
    if (pass.values[slice] == pass.values[slice]) return;
    const careful::Outcome outcome = outcome_of(slice);
    pass.values[slice] = outcome.value;
    if (outcome.flaw == careful::Flaw::none ||
        (outcome.flaw == careful::Flaw::all_zero && pass.plan.empty_is_nan))
      return;
    first_flaw =
        lesser(first_flaw, 8 * outcome.index + Index{4} * outcome.input + static_cast<int>(outcome.flaw));
  }
};

template <class Real>
void fast_pass(const ExecutionSpace& space, const ColumnPass<Real>& pass) {
  const Index columns = pass.columns.size();
  scalar::with_formula(pass.plan.formula, [&](auto formula) {
    using F = decltype(formula);
    if (current_isa() == Isa::simt) {
      const TeamPolicy policy(space, static_cast<int>(ceil_div(columns, tile_size)), simt_team_size(space));
      Kokkos::parallel_for("metrikos::distributions::axis", policy, SimtTile<F, Real>{pass});
    } else {
#ifndef METRIKOS_GPU
      // Several tiles a team, so that a thread reads a long stretch of memory.
      const Index span = pass.columns.folded() ? tile_size : tile_size * lesser<Index>(16, 1 + columns / 65536);
      const TileFunction<Real> tile = tile_function<Real>(pass.plan.formula);
      Kokkos::parallel_for("metrikos::distributions::axis",
                           TeamPolicy(space, static_cast<int>(ceil_div(columns, span)), 1),
                           [&](const Team& team) {
                             const Index first = team.league_rank() * span;
                             tile(pass, {first, lesser(first + span, columns)});
                           });
#endif
    }
    if (pass.columns.folded()) {
      Kokkos::parallel_for("metrikos::distributions::merge_parts",
                           RangePolicy(space, 0, pass.columns.shape.slices()), MergeParts<F, Real>{pass});
    }
  });
}

}  // namespace detail

template <class Real>
void compute_along(const ExecutionSpace& space, const Plan& plan, Weights<Real> p, Weights<Real> q,
                   const Inputs& inputs, std::size_t axis, View<double> values) {
  const Columns columns{around_axis(inputs.shape, axis)};
  if (columns.shape.length == 0) throw InputError(inputs.names[0] + " is empty");
  if (size_of(p) != element_count(inputs.shape) || size_of(q) != size_of(p) ||
      size_of(values) != columns.shape.slices()) {
    throw InputError("the Views do not have the sizes of an array of shape " + describe(inputs.shape));
  }
  if (columns.size() == 0) return;
  if (plan.swapped) std::swap(p, q);
  const auto parts = allocate<scalar::Sums<double>>("parts", columns.folded() ? columns.size() : 0);
  const Limits limits = limits_of(false, sizeof(Real) == 4, columns.shape.length);
  ColumnPass<Real> pass{plan, limits, columns, p.data(), q.data(), values.data(), parts.data(), false};
  if (plan.formula == Formula::js && plan.normalize) {
    ColumnPass<Real> totals = pass;
    totals.plan.formula = Formula::totals;
    totals.plan.factor = 1;
    detail::fast_pass(space, totals);
    pass.scaled = true;
  }
  detail::fast_pass(space, pass);
  Index flaw = 0;
  Kokkos::parallel_reduce("metrikos::distributions::repair", RangePolicy(space, 0, columns.shape.slices()),
                          detail::Repair<Real>{pass}, Kokkos::Min<Index>(flaw));
  if (flaw != std::numeric_limits<Index>::max()) {
    reject({not_a_number, static_cast<careful::Flaw>(flaw % 4), static_cast<int>(flaw / 4 % 2), flaw / 8},
           {inputs.shape, inputs.names, inputs.origin, axis});
  }
}

template void compute_along(const ExecutionSpace&, const Plan&, Weights<float>, Weights<float>, const Inputs&,
                            std::size_t, View<double>);
template void compute_along(const ExecutionSpace&, const Plan&, Weights<double>, Weights<double>, const Inputs&,
                            std::size_t, View<double>);

}  // namespace metrikos::distributions
