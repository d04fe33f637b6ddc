// Many distributions at once, shaped for a GPU.
#include "metrikos/distributions/device/slices.hpp"

namespace metrikos::distributions::simt {

/// A number that kernels change with atomics, and the host then reads.
using Answer = unsigned long long;

template <class F, class Real>
struct FastSource {
  static constexpr int in_flight = 4;
  AxisPass<Real> pass;

  METRIKOS_FN Sums operator()(Index slice, Range rows, int step) const {
    const Index offset = offset_of(pass.shape, slice) + rows.begin * pass.shape.inner,
                pitch = step * pass.shape.inner;
    const Real *p = pass.p + offset, *q = pass.q + offset;
    const double parameter = pass.parameter(slice);
    Sums sums;
    int left = static_cast<int>(rows.size());
    for (; left > (in_flight - 1) * step;
         left -= in_flight * step, p += in_flight * pitch, q += in_flight * pitch) {
      double x[in_flight], y[in_flight];
      METRIKOS_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        x[k] = p[k * pitch];
        y[k] = F::inputs == 2 ? q[k * pitch] : x[k];
      }
      METRIKOS_DEVICE_UNROLL
      for (int k = 0; k < in_flight; ++k) F::add(sums, x[k], y[k], parameter);
    }
    for (; left > 0; left -= step, p += pitch, q += pitch)
      F::add(sums, static_cast<double>(*p), static_cast<double>(*q), parameter);
    return sums;
  }
};

template <class F>
struct FastSink {
  Plan plan;
  Limits limits;
  double* values;
  Answer* any_refused;

  METRIKOS_FN void operator()(Index slice, const Sums& sums) const {
    const double value = values[slice] = fast_value<F>(plan, sums, limits);
    if (value != value && device::atomic_load(any_refused) == 0) device::atomic_or(any_refused, 1);
  }
};

/// Lists, in order, the slices of a batch that the fast pass left as NaN.
struct ListRefused {
  using value_type = unsigned;
  const double* values;
  Range batch;
  Index* list;
  Answer* count;

  KOKKOS_INLINE_FUNCTION void operator()(Index k, unsigned& before, bool final) const {
    const Index slice = batch.begin + k;
    const bool refused = values[slice] != values[slice];
    if (final && refused) list[before] = slice;
    before += refused ? 1 : 0;
    if (final && slice + 1 == batch.end) *count = before;
  }
};

/// The listed slices, on their way through the careful passes.
struct Repair {
  Plan plan;
  AxisShape shape;
  AnyWeights p, q;
  double* values;
  Answer* first_flaw = nullptr;
  const Index* list = nullptr;
  careful::Progress* progress = nullptr;
  Tally* tallies = nullptr;
};

struct Start : Repair {
  KOKKOS_INLINE_FUNCTION void operator()(Index k) const { progress[k] = careful::Progress(plan); }
};

template <class F>
struct CarefulSource : Repair {
  METRIKOS_FN Tally operator()(Index k, Range rows, int step) const {
    if (progress[k].done) return {};
    const Pass pass = progress[k].pass;
    const Index offset = offset_of(shape, list[k]);
    return careful::tally_of<F>(pass, p + offset, q + offset, rows, step, shape.inner, 0);
  }
};

struct CarefulSink {
  Tally* tallies;
  METRIKOS_FN void operator()(Index k, const Tally& tally) const { tallies[k] = tally; }
};

template <class F>
struct Advance : Repair {
  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    careful::Progress& own = progress[k];
    if (own.done) return;
    own.advance<F>(plan, tallies[k]);
    values[list[k]] = own.outcome.value;
    const auto key = static_cast<Answer>(flaw_key(plan, shape, list[k], own.outcome));
    if (own.outcome.is_error(plan) && key < device::atomic_load(first_flaw))
      device::atomic_min(first_flaw, key);
  }
};

/// Gives the careful passes to each slice whose value is NaN, and returns the key of the first flaw.
Index repair(const ExecutionSpace& space, Workspace& workspace, Repair job) {
  constexpr Index most = Index{1} << 22;  // slices at a time, since each needs about 230 bytes
  const Index slices = job.shape.slices();
  const View<Answer> count = workspace.get<Answer>("distributions::refused", 1);
  const View<Answer> flaw = workspace.get<Answer>("distributions::flaw", 1);
  Index* const list = workspace.get<Index>("distributions::list", lesser(slices, most)).data();
  device::fill(space, flaw, no_flaw);
  job.list = list;
  job.first_flaw = flaw.data();
  for (Index first = 0; first < slices; first += most) {
    const Range batch = {first, lesser(first + most, slices)};
    device::scan(space, "metrikos::distributions::list_refused", batch.size(),
                 ListRefused{job.values, batch, list, count.data()});
    const Slices refused{static_cast<Index>(fetch(space, count)), job.shape.length, job.shape.inner == 1};
    job.progress = workspace.get<careful::Progress>("distributions::progress", refused.count).data();
    job.tallies = workspace.get<Tally>("distributions::tallies", refused.count).data();
    device::for_each(space, "metrikos::distributions::start", refused.count, Start{job});
    scalar::with_formula(job.plan.formula, [&](auto formula) {
      using F = decltype(formula);
      for (int pass = 0; pass < F::careful_passes; ++pass) {
        sum_slices<Tally>(space, workspace, "metrikos::distributions::careful", refused, CarefulSource<F>{job},
                          CarefulSink{job.tallies});
        device::for_each(space, "metrikos::distributions::advance", refused.count, Advance<F>{job});
      }
    });
  }
  return static_cast<Index>(fetch(space, flaw));
}

template <class Real>
Index along(const ExecutionSpace& space, Workspace& workspace, const AxisPass<Real>& pass) {
  const Slices slices{pass.shape.slices(), pass.shape.length, pass.shape.inner == 1};
  const View<Answer> any_refused = workspace.get<Answer>("distributions::refused", 1);
  device::fill(space, any_refused, 0);
  Limits limits = pass.limits;
  limits.unit *= slices.levels();  // each level rounds again
  run_fast_passes(pass, [&](const AxisPass<Real>& own) {
    scalar::with_formula(own.plan.formula, [&](auto formula) {
      using F = decltype(formula);
      sum_slices<Sums>(space, workspace, "metrikos::distributions::axis", slices, FastSource<F, Real>{own},
                       FastSink<F>{own.plan, limits, own.values, any_refused.data()});
    });
  });
  if (fetch(space, any_refused) == 0) return no_flaw;
  return repair(space, workspace, {pass.plan, pass.shape, AnyWeights(pass.p), AnyWeights(pass.q), pass.values});
}

template Index along(const ExecutionSpace&, Workspace&, const AxisPass<float>&);
template Index along(const ExecutionSpace&, Workspace&, const AxisPass<double>&);

}  // namespace metrikos::distributions::simt
