// Prepares rows, and shares their tiles among the host's threads.
#include "metrikos/distributions/backend.hpp"
#include "metrikos/distributions/cpu/loops.hpp"
#include "metrikos/distributions/cpu/panels.hpp"

namespace metrikos::distributions::cpu {

Panels prepare(const Backend& backend, const Preparation& given) {
  constexpr Index shortest_centred = 32;  // in shorter rows, the sums are the lesser part of the time
  const PanelLoops loops = panel_loops(given.pass.formula);
  Preparation job = given;
  Panels& panels = job.panels;
  job.is_single = job.is_single && loops.centred_strip > 0 && panels.length >= shortest_centred;
  const Index granule = greater(PanelLoops::group, job.is_single ? loops.centred_strip : loops.strip);
  const Index rows = job.of_b ? ceil_div(panels.rows, granule) * granule : panels.rows;
  const Index size = rows * (job.of_b ? panels.length : PanelLoops::pitch_of(panels.length));
  const auto doubles = [&](const char* what, Index count) {
    return backend.workspace.get<double>(job.label(what), count).data();
  };
  panels.factors = doubles("factors", size);
  panels.row_sums = doubles("row sums", rows);
  if (job.is_single) {
    panels.centred = {backend.workspace.get<float>(job.label("centred"), size).data(), doubles("centres", rows),
                      doubles("totals", rows), doubles("norms", rows), doubles("depths", rows)};
  }
  spread(backend.space, "metrikos::distributions::prepare", ceil_div(rows, PanelLoops::group),
         2 * PanelLoops::group * panels.length,
         [&](Index group) { loops.prepare(job, group * PanelLoops::group); });
  panels.are_valid =
      std::none_of(panels.row_sums, panels.row_sums + rows, [](double x) { return std::isnan(x); });
  return panels;
}

bool multiply(const Backend& backend, const PairwisePass& pass) {
  const ExecutionSpace& space = backend.space;
  const LimitedCalls limits(alone_if(pass.a.rows * pass.b.rows * pass.a.length <= 8 * small_size));
  const PanelLoops loops = panel_loops(pass.plan.formula);
  const Index threads = host_threads(space), across = ceil_div(pass.b.rows, PanelLoops::tile_columns);
  // Tiles are as tall as still gives each thread a few.
  const Index down_wanted = ceil_div(threads > 1 ? 4 * threads : 1, across);
  const Index height =
      lesser(PanelLoops::tile_rows,
             ceil_div(pass.a.rows, down_wanted * PanelLoops::kernel_rows) * PanelLoops::kernel_rows);
  const Index down = ceil_div(pass.a.rows, height);
  // A task is a stretch of tiles, which finds its rows of a in the cache and avoids false sharing.
  const Index span = std::clamp<Index>(down * across / (16 * threads), 1, ceil_div(16384, pass.a.length));
  const Index spans = ceil_div(across, span);
  std::atomic<bool> refused = false;
  for_each_on_host(space, "metrikos::distributions::pairwise", down * spans, [&](Index task) {
    const Index i = task / spans * height;
    for (Index tile = task % spans * span, end = lesser(tile + span, across); tile < end; ++tile) {
      const Index j = tile * PanelLoops::tile_columns;
      if (loops.multiply(pass, {i, lesser(i + height, pass.a.rows)},
                         {j, lesser(j + PanelLoops::tile_columns, pass.b.rows)}))
        refused.store(true, std::memory_order_relaxed);
    }
  });
  return refused;
}

}  // namespace metrikos::distributions::cpu
