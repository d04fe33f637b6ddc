// Shares the loops of loops.hpp among the host's threads. A GPU build has none of this.
#include <mutex>

#include "metrikos/distributions/cpu/loops.hpp"
#include "metrikos/distributions/evaluate.hpp"
#include "metrikos/distributions/shapes.hpp"

#ifndef METRIKOS_GPU
namespace metrikos::distributions::cpu {
namespace {

/// Up to this many elements, waking the threads would cost more than they gain.
constexpr Index small_size = 4 * block_size;

const char* label_of(const Pass& pass) {
  return pass.is_careful()  ? "metrikos::distributions::careful"
         : pass.is_steady() ? "metrikos::distributions::steady"
                            : "metrikos::distributions::fast";
}

/// The exact sum of the blocks' tallies, as a reduction's value.
struct ExactTotal {
  Partial sums;

  /// Kokkos before 3.7 passes these as volatile, though no other thread uses them then.
  static void merge(volatile ExactTotal& into, const volatile ExactTotal& from) {
    const_cast<Partial&>(into.sums) += const_cast<const Partial&>(from.sums);
  }
};

/// The sums of a slice, from those of its folded columns.
scalar::Sums<double> merged(const Columns& columns, const scalar::Sums<double>* all, Index slice) {
  const Index inner = columns.shape.inner, count = columns.per_slice();
  const scalar::Sums<double>* parts = all + slice / inner * count * inner + slice % inner;
  DoubleDouble p, q, term, extra;
  double least = infinity, guard = infinity;
  for (Index k = 0; k < count; ++k) {
    const scalar::Sums<double>& part = parts[k * inner];
    p += part.p;
    q += part.q;
    term += part.term;
    extra += part.extra;
    least = lesser(part.least, least);
    guard = lesser(part.guard, guard);
  }
  return {p.value(), q.value(), term.value(), extra.value(), least, guard};
}

/// Each step is a launch over the columns, and one that merges them.
void sum_folded(const ExecutionSpace& space, Workspace& workspace, ColumnPass pass) {
  const Index columns = pass.columns.size(), slices = pass.shape.slices();
  const TileFunction tile = tile_function(pass.plan.formula);
  pass.parts = workspace.get<scalar::Sums<double>>("distributions::parts", columns).data();
  pass.anchors = workspace.get<scalar::Anchor<double>>("distributions::anchors", slices).data();
  std::fill_n(pass.anchors, slices, scalar::Anchor<double>{});
  if (!pass.repairs) std::fill_n(pass.values, slices, not_a_number);
  for (const Step step : {Step::peaks, Step::totals, Step::fast, Step::steady}) {
    if (!has_step(pass.plan, matches_sums(pass.plan.formula), step)) continue;
    if (std::none_of(pass.values, pass.values + slices, [](double value) { return std::isnan(value); })) return;
    pass.step = step;
    for_each_on_host(space, "metrikos::distributions::axis", ceil_div(columns, tile_size), [&](Index task) {
      tile(pass, {task * tile_size, lesser((task + 1) * tile_size, columns)});
    });
    spread(space, "metrikos::distributions::merge_parts", slices, 8 * pass.columns.per_slice(),
           [&](Index slice) {
             if (!std::isnan(pass.values[slice])) return;
             pass.values[slice] = scalar::with_formula(pass.plan.formula, [&](auto f) {
               return settle<decltype(f)>(step, merged(pass.columns, pass.parts, slice), pass.anchors[slice],
                                          pass.plan, pass.limits());
             });
           });
  }
}

/// A pass over one slice. Its blocks are added in order, so the bits do not depend on `threads`.
Tally sum_slice(const ExecutionSpace& space, const Pass& pass, const Stretch& slice, int threads) {
  const Stretch input = pass.first_block_only ? slice.part(0, block_size) : slice;
  const BlockFunction sum = block_function(pass, input);
  if (input.size <= block_size) return sum(pass, input);
  Tally total;
  if (threads == 1) {
    const CallLimits limits = call_limits();
    for (Index i = 0; i < input.size && !limits.must_stop(); i += block_size)
      total += sum(pass, input.part(i, block_size));
  } else {
    std::vector<Tally> blocks(ceil_div(input.size, block_size));
    for_each_on_host(space, label_of(pass), static_cast<Index>(blocks.size()),
                     [&](Index k) { blocks[k] = sum(pass, input.part(k * block_size, block_size)); });
    for (const Tally& block : blocks) total += block;
  }
  return total;
}

/// Gives a slice that has no value yet the passes that it has not had. Returns the key of its flaw, or no_flaw.
Index finish_slice(const ExecutionSpace& space, const AxisPass& pass, Index k, int threads) {
  struct {
    const ExecutionSpace& space;
    Stretch slice;
    int threads;
  } const own{space, pass[k], threads};
  const auto sweep = [&own](const Pass& stage) { return sum_slice(own.space, stage, own.slice, own.threads); };
  const careful::Outcome outcome =
      pass.by_rows && own.slice.size >= shortest_row
          ? evaluate_by_vectors_first(pass.plan, {own.slice.size, pass.is_single(), false}, sweep)
          : careful::evaluate(pass.plan, sweep);
  pass.values[k] = outcome.value;
  return pass.flaw_key(k, outcome);
}

}  // namespace

Partial partial(const ExecutionSpace& space, const Pass& pass, const Stretch& input) {
  const LimitedCalls limits(alone_if(input.size <= (pass.is_careful() ? block_size : small_size)));
  const BlockFunction sum = block_function(pass, input);
  space.fence();
  const Index blocks = ceil_div(input.size, block_size);
  // Kokkos gives the first threads the most tasks, so the last block, which may be short, goes first.
  const auto add_block = [&](Index task, ExactTotal& total) {
    total.sums.add(sum(pass, input.part((task == 0 ? blocks - 1 : task - 1) * block_size, block_size)));
  };
  return reduce_on_host<ExactTotal>(space, label_of(pass), blocks, add_block).sums;
}

Index along(const ExecutionSpace& space, Workspace& workspace, const AxisPass& pass) {
  space.fence();
  const Index slices = pass.shape.slices();
  const Index length =
      pass.starts != nullptr ? 1 + (pass.starts[slices] - pass.starts[0]) / slices : pass.shape.length;
  const LimitedCalls limits(alone_if(slices * length <= small_size));
  const ColumnPass columns{pass, {pass.shape, !pass.by_rows}};
  const bool folded = columns.columns.folded(),
             all_rows = pass.by_rows && pass.starts == nullptr && length >= shortest_row;
  if (folded) sum_folded(space, workspace, columns);
  const auto lacks_value = [&](Index k) { return (all_rows && !pass.repairs) || std::isnan(pass.values[k]); };

  Index flaw = no_flaw;
  const int threads = host_threads(space);
  if ((folded || all_rows) && slices < Index{8} * threads && length >= Index{4} * threads * block_size) {
    for (Index k = 0; k < slices; ++k) {  // too few to go round, so the threads share each
      if (lacks_value(k)) flaw = lesser(flaw, finish_slice(space, pass, k, threads));
    }
    return flaw;
  }
  // A task is long enough for a thread to read a long stretch of memory.
  const Index wanted =
      ceil_div(std::clamp<Index>(slices * length / (Index{16} * threads), block_size, 16 * block_size), length);
  const Index span = folded || all_rows ? wanted : ceil_div(wanted, tile_size) * tile_size;
  const TileFunction tile = tile_function(pass.plan.formula);
  std::mutex guard;
  for_each_on_host(space, "metrikos::distributions::axis", ceil_div(slices, span), [&](Index task) {
    const Range own = {task * span, lesser((task + 1) * span, slices)};
    if (!folded && !all_rows) tile(columns, own);
    for (Index k = own.begin; k < own.end; ++k) {
      if (const Index key = lacks_value(k) ? finish_slice(space, pass, k, 1) : no_flaw; key != no_flaw) {
        const std::lock_guard lock(guard);
        flaw = lesser(flaw, key);
      }
    }
  });
  return flaw;
}

template <class F>
void prepare_row(const Preparation& rows, Index row) {
  const Panels& panels = rows.panels;
  double* const factors = panels.of(row);
  const Index length = panels.length, step = Panels::height;
  double peak = -infinity;
  for (Index k = 0; k < length; ++k) {
    factors[k * step] = row < panels.rows ? rows.stored[row * rows.pitch + k] : rows.pass.nothing();
    peak = greater(factors[k * step], peak);
  }
  DoubleDouble total, own;
  for (Index k = 0; k < length; ++k) total += factors[k * step] = rows.weight_of(factors[k * step], peak);
  const double inverse = row < panels.rows ? 1 / total.value() : 0;
  bool in_range = true;
  for (Index k = 0; k < length; ++k) {
    const double share = factors[k * step] * inverse;
    in_range = in_range && Preparation::is_in_range(factors[k * step], inverse);
    own += F::Paired::own(share);
    factors[k * step] = rows.factor_of<F>(share);
  }
  panels.own[row] = in_range ? own.value() : not_a_number;
}

void prepare(const ExecutionSpace& space, const Preparation& rows) {
  scalar::with_formula(rows.pass.formula, [&](auto formula) {
    using F = decltype(formula);
    if constexpr (has_factors<F>) {
      spread(space, "metrikos::distributions::prepare", Panels::padded(rows.panels.rows),
             lesser<Index>(8 * rows.panels.length, 8192), [rows](Index row) { prepare_row<F>(rows, row); });
    }
  });
}

void multiply(const ExecutionSpace& space, const PairwisePass& pass) {
  const LimitedCalls limits(alone_if(pass.a.rows * pass.b.rows * pass.a.length <= 8 * small_size));
  const PanelFunction panel = panel_function(pass.plan.formula);
  const Index down = ceil_div(pass.a.rows, Panels::height), across = ceil_div(pass.b.rows, Panels::height);
  // A task is a stretch of the output's rows, so that two threads seldom write to one line of the cache.
  const Index span =
      std::clamp<Index>(down * across / (Index{16} * host_threads(space)), 1, ceil_div(4096, pass.a.length));
  const Index spans = ceil_div(across, span);
  for_each_on_host(space, "metrikos::distributions::pairwise", down * spans, [&](Index task) {
    for (Index j = task % spans * span, end = lesser(j + span, across); j < end; ++j)
      panel(pass, task / spans * Panels::height, j * Panels::height);
  });
}

}  // namespace metrikos::distributions::cpu
#endif
