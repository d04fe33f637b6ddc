// Passes over one long distribution, shaped for a GPU: a team for each block.
#include "metrikos/distributions/device/sums.hpp"
#include "metrikos/distributions/passes/kl_blocks.hpp"

namespace metrikos::distributions::device {

struct Clear {
  static constexpr Index words = 4 * sizeof(ExactSum) / sizeof(std::int64_t);
  Partial* partial;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    reinterpret_cast<std::int64_t*>(partial->sum)[k] = 0;
    if (k < 2) partial->low[k] = infinity;
  }
};

/// Integer atomics are exact, so the order in which blocks arrive does not change the bits.
METRIKOS_FN void add_atomically(Partial& partial, const PassSums& block) {
  const auto add = [](std::int64_t& word, std::int64_t digit) {
    if (digit != 0) simt::atomic_add(reinterpret_cast<unsigned long long*>(&word), digit);
  };
  METRIKOS_UNROLL
  for (int k = 0; k < 4; ++k) {
    partial.sum[k].add(block.sum[k].high, add);
    if (block.sum[k].low == block.sum[k].low) partial.sum[k].add(block.sum[k].low, add);
  }
  METRIKOS_UNROLL
  for (int k = 0; k < 2; ++k) {
    if (block.low[k] < simt::atomic_load(&partial.low[k])) simt::atomic_min(&partial.low[k], block.low[k]);
  }
}

/// What a block hands over from a fast pass.
template <class F>
METRIKOS_FN PassSums of_fast_block(const Sums& s, [[maybe_unused]] bool f32_lanes,
                                   [[maybe_unused]] bool may_be_close) {
  if constexpr (std::is_same_v<F, scalar::KlFormula>) {
    return kl_blocks::of_added(s, f32_lanes, may_be_close);
  } else {
    return {{{s.p}, {s.q}, {s.term}, {s.extra}}, {s.least, s.guard}};
  }
}

/// Each thread has four coalesced loads of 16 bytes in flight.
template <class F, class Real>
struct FastPass {
  static constexpr int threads = 256, width = 16 / sizeof(Real), in_flight = 4;
  struct alignas(16) Packet {
    Real x[width];
  };

  struct {
    const Real *p, *q;
    Index size;
  } input;
  Real parameter;
  bool aligned, normalize;
  Partial* result;

  /// Zeros stand for the elements past the end, since they add nothing in any formula.
  template <bool whole>
  METRIKOS_FN Packet fetch(const Real* from, Index i) const {
    if constexpr (whole) {
      return *reinterpret_cast<const Packet*>(from + i);
    } else {
      Packet packet;
      METRIKOS_UNROLL
      for (int k = 0; k < width; ++k) packet.x[k] = i + k < input.size ? from[i + k] : 0;
      return packet;
    }
  }

  template <bool whole>
  METRIKOS_FN void sum_thread(Index first, Sums& total) const {
    constexpr Index pitch = Index{threads} * width;
    for (Index i = first; i < first + block_size && (whole || i < input.size); i += in_flight * pitch) {
      Packet x[in_flight], y[in_flight];
      METRIKOS_UNROLL
      for (int j = 0; j < in_flight; ++j) {
        x[j] = fetch<whole>(input.p, i + j * pitch);
        y[j] = F::inputs == 2 ? fetch<whole>(input.q, i + j * pitch) : x[j];
      }
      scalar::Sums<Real> run;
      METRIKOS_DEVICE_UNROLL
      for (int j = 0; j < in_flight * width; ++j) {
        F::add(run, x[j / width].x[j % width], y[j / width].x[j % width], parameter);
      }
      total = Add()(total, run);
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const Index first = team.index() * block_size;
    Sums sums;
    for (Index thread = team.rank(); thread < threads; thread += team.size()) {
      if (aligned && first + block_size <= input.size) {
        sum_thread<true>(first + thread * width, sums);
      } else {
        sum_thread<false>(first + thread * width, sums);
      }
    }
    sums = simt::team_reduce(team, sums, team.scratch<Sums>(team.warps()), Add());
    if (team.rank() == 0) add_atomically(*result, of_fast_block<F>(sums, sizeof(Real) == 4, normalize));
  }
};

/// Any other pass, with coalesced loads of one element.
template <class F, bool is_careful>
struct AnyPass {
  Pass pass;
  Segment input;
  Partial* result;

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const Index block = team.index() * block_size;
    const Range range = {block + team.rank(), lesser(block + block_size, input.size)};
    PassSums sums;
    if constexpr (is_careful) {
      sums = careful::sum_carefully<F>(pass, input, range, team.size());
    } else {
      sums = sum_any<F>(pass, input, range, team.size());
    }
    sums = simt::team_reduce(team, sums, team.scratch<PassSums>(team.warps()), Add());
    if (team.rank() != 0) return;
    if (!is_careful && pass.stage == Stage::fast)
      sums = of_fast_block<F>(rounded_sums(sums), pass.f32_lanes, pass.normalize && !pass.logs);
    add_atomically(*result, sums);
  }
};

/// Launches the fast pass if the inputs are plain Reals.
template <class F, class Real>
bool launch_plain(const ExecutionSpace& space, const Pass& pass, const Segment& input, Partial* result) {
  const bool fits =
      (pass.stage == Stage::fast || pass.stage == Stage::totals) && (pass.f32_lanes || sizeof(Real) == 8);
  if (!fits || pass.logs || pass.omits_nan || !input.is_plain<Real>()) return false;
  const Real* const p = static_cast<const Real*>(input.p.data) + input.p.origin;
  const Real* const q = static_cast<const Real*>(input.q.data) + input.q.origin;
  const bool aligned = (reinterpret_cast<std::uintptr_t>(p) | reinterpret_cast<std::uintptr_t>(q)) % 16 == 0;
  simt::for_each_team(
      space, "metrikos::distributions::fast", ceil_div(input.size, block_size),
      simt::scratch_bytes<Sums>(simt::team_shape().warps()),
      FastPass<F, Real>{
          {p, q, input.size}, static_cast<Real>(pass.parameter), aligned, pass.normalize, result});
  return true;
}

Partial partial(const Backend& backend, const Pass& pass, const Segment& input) {
  const ExecutionSpace& space = backend.space;
  const View<Partial> result = backend.workspace.get<Partial>("distributions::partial", 1);
  simt::for_each(space, "metrikos::distributions::clear", Clear::words, Clear{result.data()});
  const Index blocks = ceil_div(input.size, block_size);
  const std::size_t scratch = simt::scratch_bytes<PassSums>(simt::team_shape().warps());
  scalar::with_formula(pass.formula, [&](auto formula) {
    using F = decltype(formula);
    if (launch_plain<F, float>(space, pass, input, result.data()) ||
        launch_plain<F, double>(space, pass, input, result.data()))
      return;
    if (pass.is_careful()) {
      simt::for_each_team(space, pass.label(), blocks, scratch, AnyPass<F, true>{pass, input, result.data()});
    } else {
      simt::for_each_team(space, pass.label(), blocks, scratch, AnyPass<F, false>{pass, input, result.data()});
    }
  });
  return fetch(space, result);
}

PassSums one_block(const Backend& backend, const Pass& pass, const Segment& input) {
  return partial(backend, pass, input).rounded();
}

}  // namespace metrikos::distributions::device
