// Many distributions at once, shaped for a GPU.
#include "metrikos/distributions/device/slices.hpp"

namespace metrikos::distributions::simt {

/// A number that kernels change with atomics, and the host then reads.
using Answer = unsigned long long;

/// One step over the slices that have no value yet.
struct StepPass : AxisPass {
  Step step;
  bool first;  ///< `values` holds nothing yet
  Limits own_limits;
  double *sums, *peaks;  ///< two for each slice; the second is null unless peaks are taken
  Answer* any_refused;

  METRIKOS_FN bool has_value(Index slice) const { return !first && values[slice] == values[slice]; }

  METRIKOS_FN scalar::Anchor<double> anchor(Index slice, bool matches_sums) const {
    const bool summed = step == Step::steady || (step == Step::fast && matches_sums && plan.normalize);
    const bool peaked = peaks != nullptr && step != Step::peaks;
    return {summed ? sums[2 * slice] : 0, summed ? sums[2 * slice + 1] : 0, peaked ? peaks[2 * slice] : 0,
            peaked ? peaks[2 * slice + 1] : 0};
  }
};

/// For plain floats. `Summed` is the formula that the step sums.
template <class Summed, class Real>
struct FastSource {
  static constexpr int in_flight = 4;
  StepPass pass;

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
  StepPass pass;

  METRIKOS_FN Sums operator()(Index slice, Range rows, int step) const {
    if (pass.has_value(slice)) return {};
    const scalar::Anchor<double> anchor = pass.anchor(slice, F::matches_sums);
    Pass own = pass_of(pass.plan, pass.step == Step::peaks    ? Stage::peaks
                                  : pass.step == Step::steady ? Stage::wide_steady
                                                              : Stage::wide);
    if (pass.step == Step::totals) own.formula = Formula::totals;
    if (pass.step == Step::fast) own.parameter = scalar::fast_parameter<F>(anchor, pass.plan);
    own.sum_p = anchor.p;
    own.sum_q = anchor.q;
    own.peak_p = anchor.peak_p;
    own.peak_q = anchor.peak_q;
    const Stretch input = pass[slice];
    const Tally t = tally_of_any<F>(own, input, {rows.begin, lesser(rows.end, input.size)}, step);
    return {t.sum[0].value(), t.sum[1].value(), t.sum[2].value(), t.sum[3].value(), t.low[0], t.low[1]};
  }
};

/// A kernel that is never steady needs fewer registers.
template <class F, bool may_be_steady>
struct Settle {
  StepPass pass;

  METRIKOS_FN void operator()(Index slice, const Sums& sums) const {
    if (pass.has_value(slice)) return;
    scalar::Anchor<double> anchor = pass.anchor(slice, F::matches_sums);
    const Step step = may_be_steady ? pass.step : pass.step == Step::fast ? Step::fast : Step::totals;
    const double value = pass.values[slice] = settle<F>(step, sums, anchor, pass.plan, pass.own_limits);
    if (value == value) return;
    double* const kept = (step == Step::peaks ? pass.peaks : pass.sums) + 2 * slice;
    kept[0] = step == Step::peaks ? anchor.peak_p : anchor.p;
    kept[1] = step == Step::peaks ? anchor.peak_q : anchor.q;
    if (step >= Step::fast && device::atomic_load(pass.any_refused) == 0)
      device::atomic_or(pass.any_refused, 1);
  }
};

struct FindRefused {
  const double* values;
  Answer* any;

  KOKKOS_INLINE_FUNCTION void operator()(Index slice) const {
    if (values[slice] != values[slice] && device::atomic_load(any) == 0) device::atomic_or(any, 1);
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
struct Repair : AxisPass {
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
    const Stretch input = (*this)[list[k]];
    return careful::tally_of<F>(pass, input, {rows.begin, lesser(rows.end, input.size)}, step);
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
    const auto key = static_cast<Answer>(flaw_key(list[k], own.outcome));
    if (own.outcome.is_error(plan) && key < device::atomic_load(first_flaw))
      device::atomic_min(first_flaw, key);
  }
};

/// Gives the careful passes to each slice whose value is NaN, and returns the key of the first flaw.
Index repair(const ExecutionSpace& space, Workspace& workspace, Repair job) {
  constexpr Index most = Index{1} << 22;  // slices at a time, since each needs about 280 bytes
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
    const Slices refused{static_cast<Index>(fetch(space, count)), job.shape.length, job.p.step == 1,
                         job.starts != nullptr};
    job.progress = workspace.get<careful::Progress>("distributions::progress", refused.count).data();
    job.tallies = workspace.get<Tally>("distributions::tallies", refused.count).data();
    device::for_each(space, "metrikos::distributions::start", refused.count, Start{job});
    scalar::with_formula(job.plan.formula, [&](auto formula) {
      using F = decltype(formula);
      for (int pass = 0; pass < F::careful_passes + (job.plan.logs ? 1 : 0); ++pass) {
        sum_slices<Tally>(space, workspace, "metrikos::distributions::careful", refused, CarefulSource<F>{job},
                          CarefulSink{job.tallies});
        device::for_each(space, "metrikos::distributions::advance", refused.count, Advance<F>{job});
      }
    });
  }
  return static_cast<Index>(fetch(space, flaw));
}

/// Launches the step if it is a fast one, or for the totals, and the inputs are plain Reals.
template <class F, class Real>
bool launch_plain(const ExecutionSpace& space, Workspace& workspace, const Slices& slices,
                  const StepPass& pass) {
  if (pass.step == Step::steady || pass.plan.logs || pass.plan.nan == NanPolicy::omit || slices.ragged ||
      pass.repairs || !pass.p.is_stored_as<Real>() || !pass.q.is_stored_as<Real>())
    return false;
  const auto launch = [&](auto summed) {
    sum_slices<Sums>(space, workspace, "metrikos::distributions::axis", slices,
                     FastSource<decltype(summed), Real>{pass}, Settle<F, false>{pass});
  };
  if (pass.step == Step::fast) launch(F());
  if constexpr (F::matches_sums) {
    if (pass.step == Step::totals) launch(scalar::TotalsFormula());
  }
  return pass.step == Step::fast || F::matches_sums;
}

Index along(const ExecutionSpace& space, Workspace& workspace, const AxisPass& given) {
  const Slices slices{given.shape.slices(), given.shape.length, given.p.step == 1, given.starts != nullptr};
  const View<Answer> any_refused = workspace.get<Answer>("distributions::refused", 1);
  if (given.repairs) {  // there is usually nothing to repair
    device::fill(space, any_refused, 0);
    device::for_each(space, "metrikos::distributions::find_refused", slices.count,
                     FindRefused{given.values, any_refused.data()});
    if (fetch(space, any_refused) == 0) return no_flaw;
  }
  const Plan& plan = given.plan;
  StepPass pass{given,
                Step::fast,
                !given.repairs,
                given.limits(),
                workspace.get<double>("distributions::sums", 2 * slices.count).data(),
                plan.logs && plan.normalize
                    ? workspace.get<double>("distributions::peaks", 2 * slices.count).data()
                    : nullptr,
                any_refused.data()};
  pass.own_limits.unit *= slices.levels();  // each level rounds again
  for (const Step step : {Step::peaks, Step::totals, Step::fast, Step::steady}) {
    if (!has_step(plan, matches_sums(plan.formula), step)) continue;
    pass.step = step;
    if (step >= Step::fast) device::fill(space, any_refused, 0);
    scalar::with_formula(plan.formula, [&](auto formula) {
      using F = decltype(formula);
      if (launch_plain<F, float>(space, workspace, slices, pass) ||
          launch_plain<F, double>(space, workspace, slices, pass))
        return;
      sum_slices<Sums>(space, workspace, "metrikos::distributions::axis", slices, AnySource<F>{pass},
                       Settle<F, true>{pass});
    });
    pass.first = false;
    if (step >= Step::fast && fetch(space, any_refused) == 0) return no_flaw;
  }
  return repair(space, workspace, {given});
}

}  // namespace metrikos::distributions::simt
