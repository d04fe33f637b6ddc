// Pairs of rows that are not to be normalised, from the product of the normalised ones and the rows' totals.
#include "metrikos/distributions/formulas.hpp"
#include "metrikos/distributions/pairwise/pairs.hpp"

namespace metrikos::distributions {
namespace detail {

struct FindScales {
  AnyRows rows;
  bool logs;
  AsGiven::Scale* scales;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    const Line line = rows[row];
    DoubleDouble sum;
    for (Index k = 0; k < line.size; ++k) sum += logs ? std::exp(line.values[k]) : line.values[k];
    // Within this range, the rounding of the logarithm is no more than the error of a pair's sum.
    const double total = sum.value() > 0x1p-64 && sum.value() < 0x1p64 ? sum.value() : double{not_a_number};
    scales[row] = {total, std::log(total)};
  }
};

/// Each call takes a run of one row's values.
template <class F>
struct Unnormalise {
  static constexpr Index run = on_gpu ? 1 : 256;
  Plan plan;
  Index columns;
  const AsGiven::Scale *of_a, *of_b;
  double* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index runs = ceil_div(columns, run), row = item / runs, begin = item % runs * run;
    double* const own = values + row * columns;
    for (Index j = begin, end = lesser(begin + run, columns); j < end; ++j) {
      const AsGiven::Scale p = plan.swapped ? of_b[j] : of_a[row], q = plan.swapped ? of_a[row] : of_b[j];
      const Scales scales{p.total, q.total, p.log, q.log, p.log - q.log};
      const Rescaled given = F::unnormalise(plan, own[j], scales);
      // Of equal rows, only the rounding of their totals might be left.
      const bool is_proved = given.keeps_accuracy && own[j] != 0 && scales.log_ratio == scales.log_ratio;
      own[j] = is_proved ? scalar::value_of_core<F>(plan, given.core) : double{not_a_number};
    }
  }
};

}  // namespace detail

/// A formula that matches the sums, as JS does, has other terms when they differ.
bool has_product_form(const Plan& plan) {
  const bool matches_sums =
      scalar::with_formula(plan.formula, [](auto f) { return decltype(f)::matches_sums; });
  return can_use_panels(plan.formula) && (plan.normalize || !matches_sums);
}

AsGiven::AsGiven(const Backend& backend, const Plan& plan, const AnyRows& b)
    : backend_(backend), plan_(plan), columns_(b.count), of_b_(scales(b, "distributions::b scales")) {}

const AsGiven::Scale* AsGiven::scales(const AnyRows& rows, const char* label) const {
  constexpr Index sparse_length = 256;  // a guess, which only sizes the tasks
  Scale* const found = backend_.workspace.get<Scale>(label, rows.count).data();
  spread(backend_.space, "metrikos::distributions::row_totals", rows.count,
         8 * (rows.is_sparse() ? sparse_length : rows.width), detail::FindScales{rows, plan_.logs, found});
  return found;
}

void AsGiven::finish(const AnyRows& a, double* values) const {
  const Scale* const of_a = scales(a, "distributions::a scales");
  scalar::with_formula(plan_.formula, [&](auto formula) {
    using F = decltype(formula);
    if constexpr (has_factors<F> && !F::matches_sums) {
      using Kernel = detail::Unnormalise<F>;
      spread(backend_.space, "metrikos::distributions::unnormalise", a.count * ceil_div(columns_, Kernel::run),
             8 * lesser(columns_, Kernel::run), Kernel{plan_, columns_, of_a, of_b_, values});
    }
  });
}

}  // namespace metrikos::distributions
