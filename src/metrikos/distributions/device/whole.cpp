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
template <class F, class Lane, class Real>
struct FastPass {
  static constexpr int threads = 256, width = 16 / sizeof(Real), in_flight = 4;
  struct alignas(16) Packet {
    Real x[width];
  };

  Stretch<Real> input;
  Lane parameter;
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
      scalar::Sums<Lane> run;
      METRIKOS_DEVICE_UNROLL
      for (int j = 0; j < in_flight * width; ++j) {
        F::add(run, static_cast<Lane>(x[j / width].x[j % width]), static_cast<Lane>(y[j / width].x[j % width]),
               parameter);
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
template <class F>
struct CarefulPass {
  Pass pass;
  AnyWeights p, q;
  Index size, first;
  Partial* result;

  KOKKOS_INLINE_FUNCTION void operator()(const device::Team& team) const {
    const Index block = team.index() * block_size;
    const Range own = {block + team.rank(), lesser(block + block_size, size)};
    const Tally tally = device::team_reduce(team, careful::tally_of<F>(pass, p, q, own, team.size(), 1, first),
                                            team.scratch<Tally>(team.warps()), Add());
    if (team.rank() == 0) publish(*result, tally);
  }
};

template <class Real>
Partial partial(const ExecutionSpace& space, Workspace& workspace, const Pass& pass,
                const Stretch<Real>& input) {
  const View<Partial> result = workspace.get<Partial>("distributions::partial", 1);
  device::for_each(space, "metrikos::distributions::clear", Clear::words, Clear{result.data()});
  const Index blocks = ceil_div(input.size, block_size), warps = device::team_shape().warps();
  const auto address = [](const Real* data) { return reinterpret_cast<std::uintptr_t>(data); };
  scalar::with_formula(pass.formula, [&](auto formula) {
    using F = decltype(formula);
    const auto fast = [&](auto parameter) {
      const bool aligned = (address(input.p) | address(input.q)) % 16 == 0;
      device::for_each_team(space, "metrikos::distributions::fast", blocks, device::scratch_bytes<Sums>(warps),
                            FastPass<F, decltype(parameter), Real>{input, parameter, aligned, result.data()});
    };
    if (pass.is_careful()) {
      device::for_each_team(space, "metrikos::distributions::careful", blocks,
                            device::scratch_bytes<Tally>(warps),
                            CarefulPass<F>{pass, AnyWeights(input.p), AnyWeights(input.q), input.size,
                                           input.first, result.data()});
    } else {
      pass.stage == Stage::wide ? fast(pass.parameter) : fast(static_cast<Real>(pass.parameter));
    }
  });
  return fetch(space, result);
}

template Partial partial(const ExecutionSpace&, Workspace&, const Pass&, const Stretch<float>&);
template Partial partial(const ExecutionSpace&, Workspace&, const Pass&, const Stretch<double>&);

}  // namespace metrikos::distributions::simt
