// The prepared rows of two matrices against each other, shaped for a GPU. A team takes a tile of 64
// rows of each, and loads 16 elements of them at a time into scratch. Each of its 256 threads keeps 4 x 4
// sums in registers.
#include "metrikos/distributions/device/panels.hpp"
#include "metrikos/distributions/device/sums.hpp"

namespace metrikos::distributions::device {

template <class F>
METRIKOS_FN void finish_pair(const PairwisePass& pass, Index x, Index y, double sum) {
  pass.values[x * pass.b.rows + y] =
      scalar::value_of_pair<F>(sum, 0.0, pass.a.row_sums[x], pass.b.row_sums[y], pass.plan, pass.limits);
}

template <class F>
struct MultiplyPanels {
  static constexpr int side = 2 * panel_height, each = 4, across = side / each, depth = 16;
  PairwisePass pass;
  double* parts;  ///< the sum of each chunk and pair; null when a row is one chunk

  METRIKOS_FN void load_tile(const simt::Team& team, const Panels& from, Index first, Index done,
                             double* to) const {
    for (int k = team.rank(); k < depth * side; k += team.size()) {
      const Index element = done + k / side;
      to[k] = element < from.length ? factors_of(from, first + k % side)[element * panel_height] : 0;
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(const simt::Team& team) const {
    const Index wide = ceil_div(pass.b.rows, side), tiles = ceil_div(pass.a.rows, side) * wide;
    const Index chunk = team.index() / tiles, i = team.index() % tiles / wide * side,
                j = team.index() % wide * side;
    const Range terms = {chunk * PairwisePass::chunk, lesser((chunk + 1) * PairwisePass::chunk, pass.a.length)};
    double *const a = team.scratch<double>(depth * side), *const b = team.scratch<double>(depth * side);
    for (int thread = team.rank(); thread < across * across; thread += team.size()) {
      const int row = thread / across, column = thread % across;
      double totals[each * each] = {};
      for (Index done = terms.begin; done < terms.end; done += depth) {
        team.barrier();
        load_tile(team, pass.a, i, done, a);
        load_tile(team, pass.b, j, done, b);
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
        if (parts == nullptr) {
          finish_pair<F>(pass, x, y, totals[n]);
        } else {
          parts[(chunk * pass.a.rows + x) * pass.b.rows + y] = totals[n];
        }
      }
    }
  }
};

template <class F>
struct MergeChunks {
  PairwisePass pass;
  const double* parts;

  KOKKOS_INLINE_FUNCTION void operator()(Index pair) const {
    DoubleDouble sum;
    for (Index chunk = 0; chunk < PairwisePass::chunks_in(pass.a.length); ++chunk)
      sum += parts[chunk * pass.a.rows * pass.b.rows + pair];
    finish_pair<F>(pass, pair / pass.b.rows, pair % pass.b.rows, sum.value());
  }
};

bool multiply(const Backend& backend, const PairwisePass& pass) {
  const Index chunks = PairwisePass::chunks_in(pass.a.length), pairs = pass.a.rows * pass.b.rows;
  double* const parts =
      chunks == 1 ? nullptr : backend.workspace.get<double>("distributions::chunks", chunks * pairs).data();
  scalar::with_formula(pass.plan.formula, [&](auto formula) {
    using F = decltype(formula);
    if constexpr (has_factors<F>) {
      using Kernel = MultiplyPanels<F>;
      simt::for_each_team(backend.space, "metrikos::distributions::pairwise",
                          chunks * ceil_div(pass.a.rows, Kernel::side) * ceil_div(pass.b.rows, Kernel::side),
                          2 * simt::scratch_bytes<double>(Index{Kernel::depth} * Kernel::side),
                          Kernel{pass, parts});
      if (parts != nullptr)
        simt::for_each(backend.space, "metrikos::distributions::merge_chunks", pairs,
                       MergeChunks<F>{pass, parts});
    }
  });
  return true;
}

}  // namespace metrikos::distributions::device
