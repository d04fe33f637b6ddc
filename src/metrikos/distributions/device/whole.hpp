// Passes over one long distribution, shaped for a GPU.
#pragma once

#include "metrikos/core/kokkos.hpp"
#include "metrikos/distributions/careful_terms.hpp"
#include "metrikos/distributions/formulas.hpp"

namespace metrikos::distributions::simt {

/// The reduction value of a team: six numbers.
struct TeamSums : scalar::Sums<double> {
  template <class A, class B>
  KOKKOS_INLINE_FUNCTION static void merge(A& into, const B& from) {
    into.p = into.p + from.p;
    into.q = into.q + from.q;
    into.term = into.term + from.term;
    into.extra = into.extra + from.extra;
    into.least = lesser<double>(into.least, from.least);
    into.guard = lesser<double>(into.guard, from.guard);
  }
};

/// Integer atomics are exact, so the order in which blocks arrive does not change the bits.
KOKKOS_INLINE_FUNCTION void publish(Partial& partial, const Tally& block) {
  const auto add = [](std::int64_t& word, std::int64_t digit) {
    if (digit != 0)
      Kokkos::atomic_add(reinterpret_cast<unsigned long long*>(&word), static_cast<unsigned long long>(digit));
  };
  METRIKOS_UNROLL
  for (int k = 0; k < 4; ++k) {
    partial.sum[k].add(block.sum[k].high, add);
    if (block.sum[k].low == block.sum[k].low) partial.sum[k].add(block.sum[k].low, add);
  }
  METRIKOS_UNROLL
  for (int k = 0; k < 2; ++k) {
    if (block.low[k] < partial.low[k]) Kokkos::atomic_fetch_min(&partial.low[k], block.low[k]);
  }
}

/// A team for each block. Neighbouring threads load neighbouring 16 bytes, four times before any is used.
template <class F, class Lane, class Real>
struct FastPass {
  static constexpr int threads = 256, width = 16 / sizeof(Real), in_flight = 4;
  struct alignas(16) Packet {
    Real x[width];
  };

  const Real *p, *q;
  Index size;
  Lane parameter;
  bool aligned;
  Partial* result;

  template <bool whole>
  KOKKOS_INLINE_FUNCTION Packet fetch(const Real* from, Index i) const {
    if constexpr (whole) {
      return *reinterpret_cast<const Packet*>(from + i);
    } else {
      Packet packet;
      METRIKOS_UNROLL
      for (int k = 0; k < width; ++k) packet.x[k] = i + k < size ? from[i + k] : 0;
      return packet;
    }
  }

  template <bool whole>
  KOKKOS_INLINE_FUNCTION void sum_thread(Index first, TeamSums& total) const {
    constexpr Index pitch = Index{threads} * width;
    for (Index i = 0; i < block_size; i += in_flight * pitch) {
      Packet x[in_flight], y[in_flight];
      METRIKOS_UNROLL
      for (int j = 0; j < in_flight; ++j) {
        x[j] = fetch<whole>(p, first + i + j * pitch);
        y[j] = F::inputs == 2 ? fetch<whole>(q, first + i + j * pitch) : x[j];
      }
      scalar::Sums<Lane> run;
      METRIKOS_UNROLL
      for (int j = 0; j < in_flight * width; ++j) {
        F::add(run, static_cast<Lane>(x[j / width].x[j % width]), static_cast<Lane>(y[j / width].x[j % width]),
               parameter);
      }
      TeamSums::merge(total, run);
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Index first = team.league_rank() * block_size;
    TeamSums sums;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, static_cast<int>(threads)),
        [&](int thread, TeamSums& own) {
          if (aligned && first + block_size <= size) {
            sum_thread<true>(first + Index{thread} * width, own);
          } else {
            sum_thread<false>(first + Index{thread} * width, own);
          }
        },
        Merge<TeamSums>(sums));
    if (team.team_rank() == 0) {
      publish(*result, {{{sums.p}, {sums.q}, {sums.term}, {sums.extra}}, {sums.least, sums.guard}});
    }
  }
};

/// A thread for each short stretch.
template <class Real>
struct CarefulPass {
  static constexpr Index stretch = 256;
  Pass pass;
  const Real *p, *q;
  Index size, first;
  Partial* result;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const Index i = thread * stretch;
    publish(*result, careful::tally_of(pass, p + i, q + i, lesser(Index{stretch}, size - i), 1, first + i));
  }
};

}  // namespace metrikos::distributions::simt
