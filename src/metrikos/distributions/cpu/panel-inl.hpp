// The values of a tile of pairs on the CPU. Included in the namespace of each lane type, after prepare-inl.hpp.
//
// Input in f32 first gets the product of its centred factors, in f32. Where a pair's bound fails, its row and
// its strip get the product in f64, which only the pairs that failed take.

using distributions::PairwisePass;

/// The sum of a pair's factors, and a bound on its error.
template <class V>
struct PairSum {
  V sum, slack;
};

/// One row of a, as the sums of centred factors need it.
class CentredRow {
 public:
  CentredRow() = default;
  METRIKOS_FN CentredRow(const Panels& a, Index row)
      : length_(static_cast<double>(a.length)),
        centre_(a.centred.centres[row]),
        total_(a.centred.totals[row]),
        norm_(a.centred.norms[row]),
        lift_(2 * a.centred.depths[row]),
        // Flushing loses at most least_centred times the other row's magnitudes, which sum to at most twice its
        // total. Undoing the centres rounds terms of at most the product of the totals over the length.
        per_total_(2 * least_centred + 0x1p-43 * total_ / length_) {}

  /// `product` is the sum of x y over the centred factors, for the rows of b from j. It errs by `unit` times
  /// the sum of |x y|. That is at most the product of the norms, and at most the sum of (x + 2 depth)(y + 2
  /// depth).
  template <class V>
  METRIKOS_FN PairSum<V> uncentre(V product, double unit, const distributions::CentredFactors& b,
                                  Index j) const {
    const V centre = load<V>(b.centres + j), total = load<V>(b.totals + j);
    const V sum_of_y = mul_add(centre, V(-length_), total);
    const V lifted = mul_add(load<V>(b.depths + j), V(2 * (total_ + length_ * (lift_ - centre_))),
                             mul_add(sum_of_y, V(lift_), magnitude(product)));
    const V size = lesser(load<V>(b.norms + j) * V(norm_), lifted);
    return {at_least(V(0), mul_add(centre, V(total_), mul_add(sum_of_y, V(centre_), product))),
            mul_add(size, V(unit), mul_add(total, V(per_total_), V(2 * least_centred * total_)))};
  }

 private:
  double length_ = 0, centre_ = 0, total_ = 0, norm_ = 0, lift_ = 0, per_total_ = 0;
};

/// Turns a tile's sums into values. With `merges`, only those that are NaN change. Returns whether any is NaN.
template <class F, class Product, class T>
__attribute__((noinline)) bool write_values(const PairwisePass& shared, const TileSums<Product, T>& tile,
                                            bool merges) {
  using V = HalfWide<double>;
  using Kernel = MicroKernel<Product, T>;
  constexpr Index width = Kernel::width, rows_ahead = 8;
  constexpr double single_tolerance = 9.9e-6;  // the contract, less the rounding of a result in f32
  PairwisePass pass = shared;                  // a copy that the stores cannot alias
  if (sizeof(T) == 4) pass.limits.tolerance = single_tolerance;
  V refused(0);
  for (Index s = 0; s < tile.strips(); ++s) {
    const Index j = tile.columns.begin + s * width, count = lesser(width, tile.columns.end - j);
    alignas(64) double edge[width];
    if (count < width) std::fill_n(edge, width, 0.0);
    for (Index r = 0; r < tile.lists[s].size; ++r) {
      const Index i = tile.rows.begin + tile.lists[s].rows[r];
      double *const values = pass.values + i * pass.b.rows + j, *const to = count < width ? edge : values;
      if (r + rows_ahead < tile.lists[s].size)
        prefetch_ahead(pass.values + (tile.rows.begin + tile.lists[s].rows[r + rows_ahead]) * pass.b.rows + j,
                       width, 0);
      if (merges && count < width) std::copy_n(values, count, edge);
      const V row_a(pass.a.row_sums[i]);
      [[maybe_unused]] const CentredRow centred = sizeof(T) == 4 ? CentredRow(pass.a, i) : CentredRow();
      for (Index lane = 0; lane < width; lane += lane_count<V>) {
        PairSum<V> pair = {load<V>(tile.sums[s] + r * width + lane), V(0)};
        if constexpr (sizeof(T) == 4)
          pair = centred.uncentre(pair.sum, Kernel::roundings * 0x1p-24, pass.b.centred, j + lane);
        V value = value_of_pair<F>(pair.sum, pair.slack, row_a, load<V>(pass.b.row_sums + j + lane), pass.plan,
                                   pass.limits);
        if (sizeof(T) == 8 && merges) {
          const V before = load<V>(to + lane);
          value = if_unordered(before, before, value, before);
        }
        store(value, to + lane);
        accumulate(refused, magnitude(value));
      }
      if (count < width) std::copy_n(edge, count, values);
    }
  }
  return std::isnan(RowChunk::sum_of(refused));
}

/// Lists the rows that have a NaN in each strip.
template <class Tile>
void list_refused(const PairwisePass& pass, Tile& tile) {
  using V = RowChunk::V;
  for (Index s = 0; s < tile.strips(); ++s) {
    const Index j = tile.columns.begin + s * tile.width, count = lesser(tile.width, tile.columns.end - j);
    RowList& list = tile.lists[s];
    list.size = 0;
    for (Index r = 0; r < tile.rows.size(); ++r) {
      const double* const values = pass.values + (tile.rows.begin + r) * pass.b.rows + j;
      V lanes(0);
      Index k = 0;
      for (; k + lane_count<V> <= count; k += lane_count<V>) accumulate(lanes, magnitude(load<V>(values + k)));
      double sum = RowChunk::sum_of(lanes);
      for (; k < count; ++k) sum += std::fabs(values[k]);
      if (std::isnan(sum)) list.rows[list.size++] = static_cast<std::uint8_t>(r);
    }
  }
}

/// No bound can prove the zero of two equal rows, and the passes take 20 times as long as comparing them.
inline bool are_equal(const Panels& a, Index i, const Panels& b, Index j) {
  if (a.stored.type != b.stored.type || std::isnan(a.row_sums[i])) return false;
  const Index bytes = bytes_of(a.stored.type);
  const auto start = [&](const Panels& panels, Index row) {
    return static_cast<const char*>(panels.stored.data) + (panels.stored.origin + row * panels.pitch) * bytes;
  };
  return std::memcmp(start(a, i), start(b, j), a.length * bytes) == 0;
}

/// Returns whether any value is still NaN.
template <class Tile>
bool settle_equal_rows(const PairwisePass& pass, Tile& tile) {
  list_refused(pass, tile);
  bool refused = false;
  for (Index s = 0; s < tile.strips(); ++s) {
    const Index first = tile.columns.begin + s * tile.width, end = lesser(first + tile.width, tile.columns.end);
    for (Index r = 0; r < tile.lists[s].size; ++r) {
      const Index i = tile.rows.begin + tile.lists[s].rows[r];
      double* const values = pass.values + i * pass.b.rows;
      for (Index j = first; j < end; ++j) {
        if (!std::isnan(values[j])) continue;
        if (are_equal(pass.a, i, pass.b, j)) {
          values[j] = 0;
        } else {
          refused = true;
        }
      }
    }
  }
  return refused;
}

inline bool has_centred_row(const Panels& panels, Range rows) {
  for (Index row = rows.begin; row < rows.end && panels.centred.factors != nullptr; ++row) {
    if (!std::isnan(panels.centred.totals[row])) return true;
  }
  return false;
}

template <class F>
bool multiply_tile(const PairwisePass& pass, Range rows, Range columns) {
  using Product = typename F::Paired::Product;
  bool merges = false;
  if constexpr (has_centred_sums<F>) {
    merges = has_centred_row(pass.a, rows) && has_centred_row(pass.b, columns);
    if (merges) {
      TileSums<Product, float> tile(rows, columns);
      tile.list_all();
      tile.multiply(pass.a.centred.factors, pass.b.centred.factors, pass.a.length, pass.b.rows);
      if (!write_values<F>(pass, tile, false)) return false;
    }
  }
  TileSums<Product, double> tile(rows, columns);
  merges ? list_refused(pass, tile) : tile.list_all();
  tile.multiply(pass.a.factors, pass.b.factors, pass.a.length, pass.b.rows);
  return write_values<F>(pass, tile, merges) && (!F::compares || settle_equal_rows(pass, tile));
}

template <class F>
constexpr FactorLayout factor_layout = {
    &to_factors<F>, MicroKernel<typename F::Paired::Product, double>::width,
    has_centred_sums<F> ? MicroKernel<typename F::Paired::Product, float>::width : 0};

template <class F>
void prepare_rows(const Preparation& rows, Index first) {
  prepare_group(rows, factor_layout<F>, first);
}

template <class F>
PanelLoops panel_loops_of(F /*formula*/) {
  if constexpr (std::is_void_v<typename F::Paired>) {
    return {};
  } else {
    return {factor_layout<F>.strip, factor_layout<F>.centred_strip, &prepare_rows<F>, &multiply_tile<F>};
  }
}

inline PanelLoops pick_panel_loops(Formula formula) {
  return with_formula(formula, [](auto f) { return panel_loops_of(f); });
}
