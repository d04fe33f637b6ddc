// Many distributions at once, shaped for a GPU.
#include "metrikos/distributions/device/slices.hpp"

namespace metrikos::distributions::device {

/// A number that kernels change with atomics, and the host then reads.
using AtomicWord = unsigned long long;

/// One pass over the slices that have no value yet.
struct StagePass : AxisPass {
  Stage stage;
  bool first;            ///< `values` holds nothing yet
  Limits error_limits;   ///< limits(), with a unit for each level of the reduction
  double *sums, *peaks;  ///< two for each slice; the second is null unless peaks are taken
  AtomicWord* any_refused;

  METRIKOS_FN bool has_value(Index slice) const { return !first && values[slice] == values[slice]; }

  METRIKOS_FN scalar::Anchor<double> anchor(Index slice, bool matches_sums) const {
    const bool summed = stage == Stage::steady || (stage == Stage::fast && matches_sums && plan.normalize);
    const bool peaked = peaks != nullptr && stage != Stage::peaks;
    return {summed ? sums[2 * slice] : 0, summed ? sums[2 * slice + 1] : 0, peaked ? peaks[2 * slice] : 0,
            peaked ? peaks[2 * slice + 1] : 0};
  }
};

/// For plain floats. `Summed` is the formula that the pass sums.
template <class Summed, class Real>
struct FastSource {
  static constexpr int in_flight = 4;
  StagePass pass;

  METRIKOS_FN Sums operator()(Index slice, Range rows, int step) const {
    Sums sums;
    const Real* p = static_cast<const Real*>(pass.p.data) + pass.p.origin +
                    pass.start_of(pass.p_strides, slice) + rows.begin * pass.p.step;
    const Real* q = static_cast<const Real*>(pass.q.data) + pass.q.origin +
                    pass.start_of(pass.q_strides, slice) + rows.begin * pass.q.step;
    const Index p_pitch = step * pass.p.step, q_pitch = step * pass.q.step;
    const double parameter =
        scalar::fast_parameter<Summed>(pass.anchor(slice, Summed::matches_sums), pass.plan);
    int left = static_cast<int>(rows.size());
    for (; left > (in_flight - 1) * step;
         left -= in_flight * step, p += in_flight * p_pitch, q += in_flight * q_pitch) {
      double x[in_flight], y[in_flight];
      METRIKOS_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        x[k] = p[k * p_pitch];
        y[k] = Summed::inputs == 2 ? q[k * q_pitch] : x[k];
      }
      METRIKOS_DEVICE_UNROLL
      for (int k = 0; k < in_flight; ++k) Summed::add(sums, x[k], y[k], parameter);
    }
    for (; left > 0; left -= step, p += p_pitch, q += q_pitch)
      Summed::add(sums, static_cast<double>(*p), static_cast<double>(*q), parameter);
    return sums;
  }
};

template <class F>
struct AnySource {
  StagePass pass;

  METRIKOS_FN Sums operator()(Index slice, Range rows, int step) const {
    if (pass.has_value(slice)) return {};
    const Pass slice_pass = pass_for<F>(pass.stage, pass.plan, pass.anchor(slice, F::matches_sums));
    const Segment input = pass[slice];
    return rounded_sums(sum_any<F>(slice_pass, input, {rows.begin, lesser(rows.end, input.size)}, step));
  }
};

/// A kernel that is never steady needs fewer registers.
template <class F, bool may_be_steady>
struct Settle {
  StagePass pass;

  METRIKOS_FN void operator()(Index slice, const Sums& sums) const {
    if (pass.has_value(slice)) return;
    scalar::Anchor<double> anchor = pass.anchor(slice, F::matches_sums);
    const Stage stage = may_be_steady ? pass.stage : pass.stage == Stage::fast ? Stage::fast : Stage::totals;
    const double value = pass.values[slice] = settle<F>(stage, sums, anchor, pass.plan, pass.error_limits);
    if (value == value) return;
    double* const kept = (stage == Stage::peaks ? pass.peaks : pass.sums) + 2 * slice;
    kept[0] = stage == Stage::peaks ? anchor.peak_p : anchor.p;
    kept[1] = stage == Stage::peaks ? anchor.peak_q : anchor.q;
    if (gives_values(stage) && simt::atomic_load(pass.any_refused) == 0) simt::atomic_or(pass.any_refused, 1);
  }
};

/// Lists, in order, the slices of a batch that the vector passes left as NaN.
struct ListRefused {
  using value_type = unsigned;
  const double* values;
  Range batch;
  Index* list;
  AtomicWord* count;

  KOKKOS_INLINE_FUNCTION void operator()(Index k, unsigned& before, bool final) const {
    const Index slice = batch.begin + k;
    const bool refused = values[slice] != values[slice];
    if (final && refused) list[before] = slice;
    before += refused ? 1 : 0;
    if (final && slice + 1 == batch.end) *count = before;
  }
};

/// The state of the careful passes over the listed slices.
struct Repair : AxisPass {
  AtomicWord* first_flaw = nullptr;
  const Index* list = nullptr;
  careful::Progress* progress = nullptr;
  PassSums* all_sums = nullptr;
};

struct Start : Repair {
  KOKKOS_INLINE_FUNCTION void operator()(Index k) const { progress[k] = careful::Progress(plan); }
};

template <class F>
struct CarefulSource : Repair {
  METRIKOS_FN PassSums operator()(Index k, Range rows, int step) const {
    if (progress[k].done) return {};
    const Pass pass = progress[k].pass;
    const Segment input = (*this)[list[k]];
    return careful::sum_carefully<F>(pass, input, {rows.begin, lesser(rows.end, input.size)}, step);
  }
};

struct CarefulSink {
  PassSums* all_sums;
  METRIKOS_FN void operator()(Index k, const PassSums& sums) const { all_sums[k] = sums; }
};

template <class F>
struct Advance : Repair {
  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    careful::Progress& state = progress[k];
    if (state.done) return;
    state.advance<F>(plan, all_sums[k]);
    values[list[k]] = state.outcome.value;
    const auto key = static_cast<AtomicWord>(flaw_key(list[k], state.outcome));
    if (state.outcome.is_error(plan) && key < simt::atomic_load(first_flaw)) simt::atomic_min(first_flaw, key);
  }
};

/// Gives the careful passes to each slice whose value is NaN, and returns the key of the first flaw.
Index repair(const ExecutionSpace& space, Workspace& workspace, Repair job) {
  constexpr Index most = Index{1} << 22;  // slices at a time, since each needs about 280 bytes
  const Index slices = job.shape.slices();
  const View<AtomicWord> count = workspace.get<AtomicWord>("distributions::refused", 1);
  const View<AtomicWord> flaw = workspace.get<AtomicWord>("distributions::flaw", 1);
  Index* const list = workspace.get<Index>("distributions::list", lesser(slices, most)).data();
  simt::fill(space, flaw, no_flaw);
  job.list = list;
  job.first_flaw = flaw.data();
  for (Index first = 0; first < slices; first += most) {
    const Range batch = {first, lesser(first + most, slices)};
    simt::scan(space, "metrikos::distributions::list_refused", batch.size(),
               ListRefused{job.values, batch, list, count.data()});
    const Slices refused{static_cast<Index>(fetch(space, count)), job.shape.length, job.p.step == 1,
                         job.starts != nullptr};
    job.progress = workspace.get<careful::Progress>("distributions::progress", refused.count).data();
    job.all_sums = workspace.get<PassSums>("distributions::all_sums", refused.count).data();
    simt::for_each(space, "metrikos::distributions::start", refused.count, Start{job});
    scalar::with_formula(job.plan.formula, [&](auto formula) {
      using F = decltype(formula);
      for (int pass = 0; pass < F::careful_passes + (job.plan.logs ? 1 : 0); ++pass) {
        sum_slices<PassSums>(space, workspace, "metrikos::distributions::careful", refused,
                             CarefulSource<F>{job}, CarefulSink{job.all_sums});
        simt::for_each(space, "metrikos::distributions::advance", refused.count, Advance<F>{job});
      }
    });
  }
  return static_cast<Index>(fetch(space, flaw));
}

/// Launches the pass if it is a fast one, or for the totals, and the inputs are plain Reals.
template <class F, class Real>
bool launch_plain(const ExecutionSpace& space, Workspace& workspace, const Slices& slices,
                  const StagePass& pass) {
  if (pass.stage == Stage::steady || pass.plan.logs || pass.plan.nan == NanPolicy::omit || slices.ragged ||
      !pass.p.is_stored_as<Real>() || !pass.q.is_stored_as<Real>())
    return false;
  const auto launch = [&](auto summed) {
    sum_slices<Sums>(space, workspace, "metrikos::distributions::axis", slices,
                     FastSource<decltype(summed), Real>{pass}, Settle<F, false>{pass});
  };
  if (pass.stage == Stage::fast) launch(F());
  if constexpr (F::matches_sums) {
    if (pass.stage == Stage::totals) launch(scalar::TotalsFormula());
  }
  return pass.stage == Stage::fast || F::matches_sums;
}

Index along(const Backend& backend, const AxisPass& given) {
  const ExecutionSpace& space = backend.space;
  Workspace& workspace = backend.workspace;
  const Slices slices{given.shape.slices(), given.shape.length, given.p.step == 1, given.starts != nullptr};
  const View<AtomicWord> any_refused = workspace.get<AtomicWord>("distributions::refused", 1);
  const Plan& plan = given.plan;
  StagePass pass{given,
                 Stage::fast,
                 true,
                 given.limits(),
                 workspace.get<double>("distributions::sums", 2 * slices.count).data(),
                 plan.logs && plan.normalize
                     ? workspace.get<double>("distributions::peaks", 2 * slices.count).data()
                     : nullptr,
                 any_refused.data()};
  pass.error_limits.unit *= slices.levels();  // each level rounds again
  for (const Stage stage : VectorStages(plan, matches_sums(plan.formula))) {
    pass.stage = stage;
    if (gives_values(stage)) simt::fill(space, any_refused, 0);
    scalar::with_formula(plan.formula, [&](auto formula) {
      using F = decltype(formula);
      if (launch_plain<F, float>(space, workspace, slices, pass) ||
          launch_plain<F, double>(space, workspace, slices, pass))
        return;
      sum_slices<Sums>(space, workspace, "metrikos::distributions::axis", slices, AnySource<F>{pass},
                       Settle<F, true>{pass});
    });
    pass.first = false;
    if (gives_values(stage) && fetch(space, any_refused) == 0) return no_flaw;
  }
  return repair(space, workspace, {given});
}

}  // namespace metrikos::distributions::device
