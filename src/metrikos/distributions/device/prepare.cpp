// Turns rows into panels, shaped for a GPU. Each row's sums are taken as along an axis, by many threads.
#include "metrikos/distributions/device/slices.hpp"

namespace metrikos::distributions::simt {

struct RowScale {
  double peak, inverse_total;
};

struct ScaledRows : Preparation {
  RowScale* scales;

  METRIKOS_FN double stored_at(Index row, Index k) const { return stored[row * pitch + k]; }
};

// Each of the next three is both the source and the sink of a sum over slices.

struct FindPeaks : ScaledRows {
  METRIKOS_FN Tally operator()(Index row, Range part, int step) const {
    Tally tally;
    for (Index k = part.begin; k < part.end; k += step) tally.low[0] = lesser(-stored_at(row, k), tally.low[0]);
    return tally;
  }
  METRIKOS_FN void operator()(Index row, const Tally& tally) const { scales[row].peak = -tally.low[0]; }
};

struct FindTotals : ScaledRows {
  METRIKOS_FN Tally operator()(Index row, Range part, int step) const {
    const double peak = pass.logs ? scales[row].peak : 0;
    Tally tally;
    for (Index k = part.begin; k < part.end; k += step) tally.sum[0] += weight_of(stored_at(row, k), peak);
    return tally;
  }
  METRIKOS_FN void operator()(Index row, const Tally& tally) const {
    scales[row].inverse_total = 1 / tally.sum[0].value();
  }
};

template <class F>
struct FindOwnSums : ScaledRows {
  METRIKOS_FN Tally operator()(Index row, Range part, int step) const {
    const RowScale scale = scales[row];
    Tally tally;
    for (Index k = part.begin; k < part.end; k += step) {
      const double weight = weight_of(stored_at(row, k), scale.peak);
      tally.sum[0] += is_in_range(weight, scale.inverse_total) ? F::Paired::own(weight * scale.inverse_total)
                                                               : not_a_number;
    }
    return tally;
  }
  METRIKOS_FN void operator()(Index row, const Tally& tally) const { panels.own[row] = tally.sum[0].value(); }
};

/// A thread for each factor, in the order of the panels. The warps of a team share the sectors that they read.
template <class F>
struct WriteFactors : ScaledRows {
  KOKKOS_INLINE_FUNCTION void operator()(Index at) const {
    const Index line = at / Panels::height, panel = line / panels.length;
    const Index row = panel * Panels::height + at % Panels::height, k = line - panel * panels.length;
    const double share =
        row < panels.rows ? weight_of(stored_at(row, k), scales[row].peak) * scales[row].inverse_total : 0;
    panels.factors[at] = factor_of<F>(share);
  }
};

void prepare(const ExecutionSpace& space, Workspace& workspace, const Preparation& given) {
  const char* const label = "metrikos::distributions::prepare";
  const Slices slices{given.panels.rows, given.panels.length, true};
  const ScaledRows rows{given, workspace.get<RowScale>("distributions::scales", slices.count).data()};
  const auto sum = [&](const auto& step) { sum_slices<Tally>(space, workspace, label, slices, step, step); };
  if (rows.pass.logs) sum(FindPeaks{rows});
  sum(FindTotals{rows});
  scalar::with_formula(rows.pass.formula, [&](auto formula) {
    using F = decltype(formula);
    if constexpr (has_factors<F>) {
      sum(FindOwnSums<F>{rows});
      device::for_each(space, label, Panels::padded(slices.count) * slices.length, WriteFactors<F>{rows});
    }
  });
}

}  // namespace metrikos::distributions::simt
