// The prepared rows of two matrices against each other, shaped for a GPU. A team takes 64 rows of each, and
// brings a few elements of them at a time into scratch. Each of its 256 seats keeps 4 x 4 sums in registers.
#include "metrikos/distributions/device/sums.hpp"

namespace metrikos::distributions::simt {

template <class F>
struct MultiplyPanels {
  static constexpr int side = 2 * Panels::height, each = 4, across = side / each, depth = 16;
  PairwisePass pass;

  METRIKOS_FN void bring(const device::Team& team, const Panels& from, Index first, Index done,
                         double* to) const {
    for (int k = team.rank(); k < depth * side; k += team.size()) {
      const Index element = done + k / side;
      to[k] = element < from.length ? from.of(first + k % side)[element * Panels::height] : 0;
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(const device::Team& team) const {
    const Index tiles = ceil_div(pass.b.rows, side), i = team.index() / tiles * side,
                j = team.index() % tiles * side;
    double *const a = team.scratch<double>(depth * side), *const b = team.scratch<double>(depth * side);
    for (int seat = team.rank(); seat < across * across; seat += team.size()) {
      const int row = seat / across, column = seat % across;
      double totals[each * each] = {};
      for (Index done = 0; done < pass.a.length; done += depth) {
        team.barrier();
        bring(team, pass.a, i, done, a);
        bring(team, pass.b, j, done, b);
        team.barrier();
        double run[each * each] = {};
        for (int k = 0; k < depth; ++k) {
          METRIKOS_DEVICE_UNROLL
          for (int n = 0; n < each * each; ++n)
            F::Paired::Product::add(run[n], a[k * side + n / each * across + row],
                                    b[k * side + n % each * across + column]);
        }
        METRIKOS_DEVICE_UNROLL
        for (int n = 0; n < each * each; ++n) totals[n] += run[n];
      }
      METRIKOS_DEVICE_UNROLL
      for (int n = 0; n < each * each; ++n) {
        const Index x = i + n / each * across + row, y = j + n % each * across + column;
        if (x >= pass.a.rows || y >= pass.b.rows) continue;
        const double core =
            scalar::certified_pair<F>(totals[n], pass.a.own[x], pass.b.own[y], pass.plan, pass.limits);
        pass.values[x * pass.b.rows + y] = scalar::present<F>(pass.plan, core);
      }
    }
  }
};

void multiply(const ExecutionSpace& space, const PairwisePass& pass) {
  scalar::with_formula(pass.plan.formula, [&](auto formula) {
    using F = decltype(formula);
    if constexpr (!std::is_void_v<typename F::Paired>) {
      using Kernel = MultiplyPanels<F>;
      device::for_each_team(space, "metrikos::distributions::pairwise",
                            ceil_div(pass.a.rows, Kernel::side) * ceil_div(pass.b.rows, Kernel::side),
                            2 * device::scratch_bytes<double>(Index{Kernel::depth} * Kernel::side),
                            Kernel{pass});
    }
  });
}

}  // namespace metrikos::distributions::simt
