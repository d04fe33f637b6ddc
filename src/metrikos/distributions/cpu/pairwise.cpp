// Prepares rows, and shares their panels among the host's threads.
#include "metrikos/distributions/backend.hpp"
#include "metrikos/distributions/cpu/loops.hpp"

namespace metrikos::distributions::cpu {

template <class F>
void prepare_row(const Preparation& rows, Index row) {
  const Panels& panels = rows.panels;
  double* const factors = panels.of(row);
  const Index length = panels.length, step = Panels::height;
  double peak = -infinity;
  for (Index k = 0; k < length; ++k) {
    factors[k * step] = row < panels.rows ? rows.stored[row * rows.pitch + k] : rows.pass.zero_weight();
    peak = greater(factors[k * step], peak);
  }
  DoubleDouble total, row_sum;
  for (Index k = 0; k < length; ++k) total += factors[k * step] = as_weight(rows.pass, factors[k * step], peak);
  const double inverse = row < panels.rows ? 1 / total.value() : 0;
  bool in_range = true;
  for (Index k = 0; k < length; ++k) {
    const double share = factors[k * step] * inverse;
    in_range = in_range && Preparation::is_in_range(factors[k * step], inverse);
    row_sum += F::Paired::row_term(share);
    factors[k * step] = rows.factor_of<F>(share);
  }
  panels.row_sums[row] = in_range ? row_sum.value() : not_a_number;
}

void prepare(const Backend& backend, const Preparation& rows) {
  scalar::with_formula(rows.pass.formula, [&](auto formula) {
    using F = decltype(formula);
    if constexpr (has_factors<F>) {
      spread(backend.space, "metrikos::distributions::prepare", Panels::padded(rows.panels.rows),
             lesser<Index>(8 * rows.panels.length, 8192), [rows](Index row) { prepare_row<F>(rows, row); });
    }
  });
}

void multiply(const Backend& backend, const PairwisePass& pass) {
  const ExecutionSpace& space = backend.space;
  const LimitedCalls limits(alone_if(pass.a.rows * pass.b.rows * pass.a.length <= 8 * small_size));
  const PanelFunction panel = panel_function(pass.plan.formula);
  const Index down = ceil_div(pass.a.rows, Panels::height), across = ceil_div(pass.b.rows, Panels::height);
  // A task is a stretch of the output's rows, which avoids false sharing.
  const Index span =
      std::clamp<Index>(down * across / (Index{16} * host_threads(space)), 1, ceil_div(4096, pass.a.length));
  const Index spans = ceil_div(across, span);
  for_each_on_host(space, "metrikos::distributions::pairwise", down * spans, [&](Index task) {
    for (Index j = task % spans * span, end = lesser(j + span, across); j < end; ++j)
      panel(pass, task / spans * Panels::height, j * Panels::height);
  });
}

}  // namespace metrikos::distributions::cpu
