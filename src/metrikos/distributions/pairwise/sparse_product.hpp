// The product of rows' factors by Gustavson's method: each stored value of a row of a meets those of b that are
// in its column. A pair's terms are added in order of column.
#pragma once

#include "metrikos/distributions/formulas.hpp"
#include "metrikos/distributions/pairwise/pairs.hpp"

namespace metrikos::distributions::detail {

/// What a pair needs of each of its rows.
struct SparseRow {
  double row_sum;  ///< as in Panels
  double alone;    ///< the pair's sum if the other row were all zero
  double support;  ///< the number of its weights above zero
};

/// The factors of b, column by column.
struct Postings {
  static constexpr double absent = -1;  ///< the factor of a weight of zero
  Index count;                          ///< of the columns that are listed
  const Index* columns;                 ///< their indices, rising; null if all are listed
  const Index *starts, *rows;           ///< as in CSC; null if b is dense
  double* factors;

  /// The place of this column in the list, or of the next one that is there. It is at least `from`.
  METRIKOS_FN Index find(Index column, Index from) const {
    if (columns == nullptr) return column;
    if (from == count || columns[from] >= column) return from;
    for (Index end = count; from < end;) {
      const Index middle = (from + end) / 2;
      if (columns[middle] < column) {
        from = middle + 1;
      } else {
        end = middle;
      }
    }
    return from;
  }
};

/// What both kernels know of a call.
struct SparseProduct {
  Plan plan;
  AnyRows b;
  Postings postings;
  SparseRow* b_rows;
};

template <class F>
METRIKOS_FN double term_of(double left, double right) {
  double term = 0;
  F::Paired::Product::add(term, left, right);
  return term;
}

/// Calls `visit(k, factor)` for each weight of the row that is above zero.
template <class F, class Visit>
METRIKOS_FN SparseRow for_each_factor(const Line& line, bool as_second, double t, const Visit& visit) {
  DoubleDouble total, row_sum, alone;
  for (Index k = 0; k < line.size; ++k) total += line.values[k];
  const double inverse = 1 / total.value();
  double support = 0;
  bool in_range = Preparation::is_in_range(0, inverse);
  for (Index k = 0; k < line.size; ++k) {
    const double weight = line.values[k], share = weight * inverse;
    if (!(weight > 0)) continue;
    const double factor = scalar::factor_of<F>(share, as_second, t);
    in_range = in_range && Preparation::is_in_range(weight, inverse) && factor == factor;
    support += 1;
    row_sum += F::Paired::row_term(share);
    if (!F::Paired::Product::is_light) alone += term_of<F>(factor, 0);
    visit(k, factor);
  }
  return {in_range ? row_sum.value() : not_a_number, alone.value(), support};
}

template <class F>
struct PostFactors : SparseProduct {
  const Index* places;  ///< in the postings, of each stored value; null if b is dense

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    const Line line = b[row];
    const Index *const own = places != nullptr ? places + line.first : nullptr, step = b.count;
    double* const to = postings.factors;
    b_rows[row] = for_each_factor<F>(line, !plan.swapped, plan.t, [=](Index k, double factor) {
      to[own != nullptr ? own[k] : k * step + row] = factor;
    });
  }
};

/// Each call takes a row of a.
template <class F>
struct MultiplySparse : SparseProduct {
  AnyRows a;
  Limits limits;
  bool needs_support;
  double *values, *shared;  ///< the second counts the columns in which both rows have a weight

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    const Index columns = b.count;
    double *const sums = values + row * columns, *const counts = shared + row * columns;
    for (Index j = 0; j < columns; ++j) sums[j] = counts[j] = 0;
    const Line line = a[row];
    const Postings list = postings;
    Index at = 0;
    const SparseRow own = for_each_factor<F>(line, plan.swapped, plan.t, [&](Index k, double factor) {
      constexpr bool is_light = F::Paired::Product::is_light;
      at = list.find(line.index(k), at);
      if (list.columns != nullptr && (at == list.count || list.columns[at] != line.index(k))) return;
      const Index begin = list.starts != nullptr ? list.starts[at] : at * columns;
      const Index end = list.starts != nullptr ? list.starts[at + 1] : begin + columns;
      const double alone = is_light ? 0 : term_of<F>(factor, 0);
      for (Index place = begin; place < end; ++place) {
        const double other = list.factors[place];
        if (other == Postings::absent) continue;
        const Index j = list.rows != nullptr ? list.rows[place] : place - begin;
        sums[j] += is_light ? factor * other : term_of<F>(factor, other) - alone - term_of<F>(0, other);
        counts[j] += 1;
      }
    });
    for (Index j = 0; j < columns; ++j) {
      const SparseRow other = b_rows[j];
      const bool unsupported = needs_support && counts[j] < (plan.swapped ? other.support : own.support);
      const double sum = unsupported ? double{scalar::unsupported_factor} : sums[j] + (own.alone + other.alone);
      const double slack = counts[j] * 0x1p-53 * std::fabs(sums[j]);  // a rounding for each term
      sums[j] = scalar::value_of_pair<F>(sum, slack, own.row_sum, other.row_sum, plan, limits);
    }
  }
};

}  // namespace metrikos::distributions::detail
