// Shares the loops of loops.hpp among the host's threads.
#include <mutex>

#include "metrikos/distributions/backend.hpp"
#include "metrikos/distributions/cpu/loops.hpp"
#include "metrikos/distributions/passes/whole.hpp"

namespace metrikos::distributions::cpu {
namespace {

/// Two slices of this many elements stay in a core's share of the caches.
constexpr Index longest_cached_slice = 32 * block_size;

/// The exact sum of the blocks' sums, as a reduction's value.
struct ExactTotal {
  Partial sums;

  /// Kokkos before 3.7 passes these as volatile, though no other thread uses them then.
  static void merge(volatile ExactTotal& into, const volatile ExactTotal& from) {
    const_cast<Partial&>(into.sums) += const_cast<const Partial&>(from.sums);
  }
};

/// The sums of a slice, from those of its folded columns.
scalar::Sums<double> merged(const LaneColumns& columns, const scalar::Sums<double>* all, Index slice) {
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

/// Each pass is a launch over the columns, and one that merges them.
void sum_folded(const ExecutionSpace& space, Workspace& workspace, ColumnPass pass) {
  const Index columns = pass.columns.size(), slices = pass.shape.slices();
  const TileFunction tile = tile_function(pass.plan.formula);
  pass.parts = workspace.get<scalar::Sums<double>>("distributions::parts", columns).data();
  pass.anchors = workspace.get<scalar::Anchor<double>>("distributions::anchors", slices).data();
  std::fill_n(pass.anchors, slices, scalar::Anchor<double>{});
  std::fill_n(pass.values, slices, not_a_number);
  for (const Stage stage : VectorStages(pass.plan, matches_sums(pass.plan.formula))) {
    if (std::none_of(pass.values, pass.values + slices, [](double value) { return std::isnan(value); })) return;
    pass.stage = stage;
    for_each_on_host(space, "metrikos::distributions::axis", ceil_div(columns, tile_size), [&](Index task) {
      tile(pass, {task * tile_size, lesser((task + 1) * tile_size, columns)});
    });
    spread(space, "metrikos::distributions::merge_parts", slices, 8 * pass.columns.per_slice(),
           [&](Index slice) {
             if (!std::isnan(pass.values[slice])) return;
             pass.values[slice] = scalar::with_formula(pass.plan.formula, [&](auto f) {
               return settle<decltype(f)>(stage, merged(pass.columns, pass.parts, slice), pass.anchors[slice],
                                          pass.plan, pass.limits());
             });
           });
  }
}

/// A pass over one slice. Its blocks are added in order, so the bits do not depend on `threads`.
PassSums sum_slice(const ExecutionSpace& space, const Pass& pass, const Segment& slice, int threads) {
  const Segment input = pass.first_block_only ? slice.part(0, block_size) : slice;
  const BlockFunction sum = block_function(pass, input);
  if (input.size <= block_size) return sum(pass, input);
  PassSums total;
  if (threads == 1) {
    const CallLimits limits = call_limits();
    for (Index i = 0; i < input.size && !limits.must_stop(); i += block_size)
      total += sum(pass, input.part(i, block_size));
  } else {
    std::vector<PassSums> blocks(ceil_div(input.size, block_size));
    for_each_on_host(space, pass.label(), static_cast<Index>(blocks.size()),
                     [&](Index k) { blocks[k] = sum(pass, input.part(k * block_size, block_size)); });
    for (const PassSums& block : blocks) total += block;
  }
  return total;
}

/// Gives a slice that has no value yet the passes that it has not had. Returns the key of its flaw, or no_flaw.
Index finish_slice(const ExecutionSpace& space, const AxisPass& pass, Index k, int threads) {
  struct {  // captured as one pointer, so that std::function need not allocate
    const ExecutionSpace& space;
    Segment slice;
    int threads;
  } const call{space, pass[k], threads};
  const auto sweep = [&call](Pass stage) {
    if (call.threads == 1 && call.slice.size <= longest_cached_slice) stage.next_slice = call.slice.size;
    return sum_slice(call.space, stage, call.slice, call.threads);
  };
  const Outcome outcome = pass.by_rows && call.slice.size >= shortest_row
                              ? evaluate_slice(pass.plan, {call.slice.size, pass.is_single(), false}, sweep)
                              : careful::evaluate(pass.plan, sweep);
  pass.values[k] = outcome.value;
  return pass.flaw_key(k, outcome);
}

}  // namespace

Partial partial(const Backend& backend, const Pass& pass, const Segment& input) {
  const ExecutionSpace& space = backend.space;
  const LimitedCalls limits(alone_if(input.size <= (pass.is_careful() ? block_size : small_size)));
  const BlockFunction sum = block_function(pass, input);
  space.fence();
  const Index blocks = ceil_div(input.size, block_size);
  // Kokkos gives the first threads the most tasks, so the last block, which may be short, goes first.
  const auto add_block = [&](Index task, ExactTotal& total) {
    total.sums.add(sum(pass, input.part((task == 0 ? blocks - 1 : task - 1) * block_size, block_size)));
  };
  return reduce_on_host<ExactTotal>(space, pass.label(), blocks, add_block).sums;
}

PassSums one_block(const Backend& backend, const Pass& pass, const Segment& input) {
  backend.space.fence();
  PassSums sums;
  run_on_own_threads(host_space(backend.space), pass.label(), 1, 1,
                     [&](Index) { sums = block_function(pass, input)(pass, input); });
  return sums;
}

Index along(const Backend& backend, const AxisPass& pass) {
  const ExecutionSpace& space = backend.space;
  space.fence();
  const Index slices = pass.shape.slices();
  const Index length =
      pass.starts != nullptr ? 1 + (pass.starts[slices] - pass.starts[0]) / slices : pass.shape.length;
  const LimitedCalls limits(alone_if(slices * length <= small_size));
  const ColumnPass columns{pass, {pass.shape, !pass.by_rows}};
  const bool folded = columns.columns.folded(),
             all_rows = pass.by_rows && pass.starts == nullptr && length >= shortest_row;
  if (folded) sum_folded(space, backend.workspace, columns);
  const auto lacks_value = [&](Index k) { return all_rows || std::isnan(pass.values[k]); };

  Index flaw = no_flaw;
  const int threads = host_threads(space);
  if ((folded || all_rows) && slices < Index{8} * threads && length >= Index{4} * threads * block_size) {
    for (Index k = 0; k < slices; ++k) {  // too few slices for the threads, so all share each
      if (lacks_value(k)) flaw = lesser(flaw, finish_slice(space, pass, k, threads));
    }
    return flaw;
  }
  // A task is long enough for a thread to read a long stretch of memory.
  const Index wanted =
      ceil_div(std::clamp<Index>(slices * length / (Index{16} * threads), block_size, 16 * block_size), length);
  const Index span = folded || all_rows ? wanted : ceil_div(wanted, tile_size) * tile_size;
  const TileFunction tile = tile_function(pass.plan.formula);
  std::mutex mutex;
  for_each_on_host(space, "metrikos::distributions::axis", ceil_div(slices, span), [&](Index task) {
    const Range range = {task * span, lesser((task + 1) * span, slices)};
    if (!folded && !all_rows) tile(columns, range);
    for (Index k = range.begin; k < range.end; ++k) {
      if (const Index key = lacks_value(k) ? finish_slice(space, pass, k, 1) : no_flaw; key != no_flaw) {
        const std::lock_guard lock(mutex);
        flaw = lesser(flaw, key);
      }
    }
  });
  return flaw;
}

}  // namespace metrikos::distributions::cpu
