// Passes over one long distribution, shaped for a GPU: a team for each block.
#include "metrikos/distributions/device/sums.hpp"

namespace metrikos::distributions::simt {

struct Clear {
  static constexpr Index words = 4 * sizeof(ExactSum) / sizeof(std::int64_t);
  Partial* partial;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    reinterpret_cast<std::int64_t*>(partial->sum)[k] = 0;
    if (k < 2) partial->low[k] = infinity;
  }
};

/// Integer atomics are exact, so the order in which blocks arrive does not change the bits.
METRIKOS_FN void publish(Partial& partial, const Tally& block) {
  const auto add = [](std::int64_t& word, std::int64_t digit) {
    if (digit != 0) device::atomic_add(reinterpret_cast<unsigned long long*>(&word), digit);
  };
  METRIKOS_UNROLL
  for (int k = 0; k < 4; ++k) {
    partial.sum[k].add(block.sum[k].high, add);
    if (block.sum[k].low == block.sum[k].low) partial.sum[k].add(block.sum[k].low, add);
  }
  METRIKOS_UNROLL
  for (int k = 0; k < 2; ++k) {
    if (block.low[k] < device::atomic_load(&partial.low[k])) device::atomic_min(&partial.low[k], block.low[k]);
  }
}

/// Neighbouring threads load neighbouring 16 bytes, four times before any is used.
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
  bool aligned;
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

  KOKKOS_INLINE_FUNCTION void operator()(const device::Team& team) const {
    const Index first = team.index() * block_size;
    Sums sums;
    for (Index thread = team.rank(); thread < threads; thread += team.size()) {
      if (aligned && first + block_size <= input.size) {
        sum_thread<true>(first + thread * width, sums);
      } else {
        sum_thread<false>(first + thread * width, sums);
      }
    }
    sums = device::team_reduce(team, sums, team.scratch<Sums>(team.warps()), Add());
    if (team.rank() == 0)
      publish(*result, {{{sums.p}, {sums.q}, {sums.term}, {sums.extra}}, {sums.least, sums.guard}});
  }
};

/// Neighbouring threads take neighbouring elements.
template <class F, bool is_careful>
struct AnyPass {
  Pass pass;
  Stretch input;
  Partial* result;

  KOKKOS_INLINE_FUNCTION void operator()(const device::Team& team) const {
    const Index block = team.index() * block_size;
    const Range own = {block + team.rank(), lesser(block + block_size, input.size)};
    Tally tally;
    if constexpr (is_careful) {
      tally = careful::tally_of<F>(pass, input, own, team.size());
    } else {
      tally = tally_of_any<F>(pass, input, own, team.size());
    }
    tally = device::team_reduce(team, tally, team.scratch<Tally>(team.warps()), Add());
    if (team.rank() == 0) publish(*result, tally);
  }
};

/// Launches the fast pass if the inputs are plain Reals.
template <class F, class Real>
bool launch_plain(const ExecutionSpace& space, const Pass& pass, const Stretch& input, Partial* result) {
  const auto is_plain = [](const Source& source) { return source.is_stored_as<Real>() && source.step == 1; };
  const bool fits = pass.stage == Stage::fast || (pass.stage == Stage::wide && sizeof(Real) == 8);
  if (!fits || pass.logs || pass.omits_nan || !is_plain(input.p) || !is_plain(input.q)) return false;
  const Real* const p = static_cast<const Real*>(input.p.data) + input.p.origin;
  const Real* const q = static_cast<const Real*>(input.q.data) + input.q.origin;
  const bool aligned = (reinterpret_cast<std::uintptr_t>(p) | reinterpret_cast<std::uintptr_t>(q)) % 16 == 0;
  device::for_each_team(
      space, "metrikos::distributions::fast", ceil_div(input.size, block_size),
      device::scratch_bytes<Sums>(device::team_shape().warps()),
      FastPass<F, Real>{{p, q, input.size}, static_cast<Real>(pass.parameter), aligned, result});
  return true;
}

Partial partial(const ExecutionSpace& space, Workspace& workspace, const Pass& pass, const Stretch& input) {
  const View<Partial> result = workspace.get<Partial>("distributions::partial", 1);
  device::for_each(space, "metrikos::distributions::clear", Clear::words, Clear{result.data()});
  const Index blocks = ceil_div(input.size, block_size);
  const std::size_t scratch = device::scratch_bytes<Tally>(device::team_shape().warps());
  scalar::with_formula(pass.formula, [&](auto formula) {
    using F = decltype(formula);
    if (launch_plain<F, float>(space, pass, input, result.data()) ||
        launch_plain<F, double>(space, pass, input, result.data()))
      return;
    if (pass.is_careful()) {
      device::for_each_team(space, "metrikos::distributions::careful", blocks, scratch,
                            AnyPass<F, true>{pass, input, result.data()});
    } else {
      device::for_each_team(
          space, pass.is_steady() ? "metrikos::distributions::steady" : "metrikos::distributions::fast", blocks,
          scratch, AnyPass<F, false>{pass, input, result.data()});
    }
  });
  return fetch(space, result);
}

}  // namespace metrikos::distributions::simt
