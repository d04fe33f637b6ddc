// Turns rows into panels, shaped for a GPU. Each row's sums are taken as along an axis, by many threads.
#include "metrikos/distributions/device/panels.hpp"
#include "metrikos/distributions/device/slices.hpp"

namespace metrikos::distributions::device {

struct RowScale {
  double peak, inverse_total;
};

struct ScaledRows : Preparation {
  RowScale* scales;

  METRIKOS_FN double stored_at(Index row, Index k) const { return panels.stored[row * panels.pitch + k]; }
};

// Each of the next three is both the source and the sink of a sum over slices.

struct FindPeaks : ScaledRows {
  METRIKOS_FN PassSums operator()(Index row, Range part, int step) const {
    PassSums sums;
    for (Index k = part.begin; k < part.end; k += step) sums.low[0] = lesser(-stored_at(row, k), sums.low[0]);
    return sums;
  }
  METRIKOS_FN void operator()(Index row, const PassSums& sums) const { scales[row].peak = -sums.low[0]; }
};

struct FindTotals : ScaledRows {
  METRIKOS_FN PassSums operator()(Index row, Range part, int step) const {
    const double peak = pass.logs ? scales[row].peak : 0;
    PassSums sums;
    for (Index k = part.begin; k < part.end; k += step) sums.sum[0] += as_weight(pass, stored_at(row, k), peak);
    return sums;
  }
  METRIKOS_FN void operator()(Index row, const PassSums& sums) const {
    scales[row].inverse_total = 1 / sums.sum[0].value();
  }
};

template <class F>
struct FindRowSums : ScaledRows {
  METRIKOS_FN PassSums operator()(Index row, Range part, int step) const {
    const RowScale scale = scales[row];
    PassSums sums;
    for (Index k = part.begin; k < part.end; k += step) {
      const double weight = as_weight(pass, stored_at(row, k), scale.peak);
      sums.sum[0] += is_in_range(weight, scale.inverse_total)
                         ? F::Paired::row_term(weight * scale.inverse_total)
                         : not_a_number;
    }
    return sums;
  }
  METRIKOS_FN void operator()(Index row, const PassSums& sums) const {
    panels.row_sums[row] = sums.sum[0].value();
  }
};

/// A thread for each factor, in the order of the panels. The warps of a team share the sectors that they read.
template <class F>
struct WriteFactors : ScaledRows {
  KOKKOS_INLINE_FUNCTION void operator()(Index at) const {
    const Index line = at / panel_height, panel = line / panels.length;
    const Index row = panel * panel_height + at % panel_height, k = line - panel * panels.length;
    const double share = row < panels.rows
                             ? as_weight(pass, stored_at(row, k), scales[row].peak) * scales[row].inverse_total
                             : 0;
    panels.factors[at] = scalar::factor_of<F>(share, as_second(), pass.parameter);
  }
};

Panels prepare(const Backend& backend, const Preparation& given) {
  const char* const label = "metrikos::distributions::prepare";
  const Slices slices{given.panels.rows, given.panels.length, true};
  ScaledRows rows{given, backend.workspace.get<RowScale>("distributions::scales", slices.count).data()};
  const Index size = padded_rows(slices.count) * slices.length;
  rows.panels.factors = backend.workspace.get<double>(given.label("factors"), size).data();
  rows.panels.row_sums = backend.workspace.get<double>(given.label("row sums"), slices.count).data();
  const auto sum = [&](const auto& step) {
    sum_slices<PassSums>(backend.space, backend.workspace, label, slices, step, step);
  };
  if (rows.pass.logs) sum(FindPeaks{rows});
  sum(FindTotals{rows});
  scalar::with_formula(rows.pass.formula, [&](auto formula) {
    using F = decltype(formula);
    if constexpr (has_factors<F>) {
      sum(FindRowSums<F>{rows});
      simt::for_each(backend.space, label, size, WriteFactors<F>{rows});
    }
  });
  return rows.panels;
}

}  // namespace metrikos::distributions::device
