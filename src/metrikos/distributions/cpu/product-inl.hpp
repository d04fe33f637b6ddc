// The matrix product of prepared rows on the CPU. Included in the namespace of each lane type.
//
// Each lane holds one pair, and adds its terms in order: a run in a register, the runs of a block in the
// factors' precision, the blocks of a span in f64, and the spans exactly. So no bit depends on where a pair
// lies in a tile.

using distributions::PanelLoops;
using distributions::Panels;

/// The pairs whose sums are in registers at once, for factors of type T.
template <class Product, class T>
struct MicroKernel {
  using V = std::conditional_t<Product::is_light, Narrow<T>, Wide<T>>;
  static constexpr Index rows = Product::is_light ? PanelLoops::kernel_rows : 1;
  static constexpr Index vectors = Product::is_light ? vector_registers / 8 : 1;
  static constexpr Index width = vectors * lane_count<V>;
  static constexpr Index run = sizeof(T) == 4 ? 32 : distributions::run_length<double>, block = 256;
  /// Bounds the roundings that a term goes through in T: those of its factors, its run and its block.
  static constexpr Index roundings = 2 + run + block / run;

  METRIKOS_FN static void step(V (&sum)[rows][vectors], const T* const (&a)[rows], const T* b, Index k,
                               const T* next) {
    __builtin_prefetch(next + k * (64 / Index{sizeof(T)}), 0, 2);
    V right[vectors];
    METRIKOS_UNROLL
    for (Index v = 0; v < vectors; ++v) right[v] = load<V>(b + k * width + v * lane_count<V>);
    METRIKOS_UNROLL
    for (Index r = 0; r < rows; ++r) {
      const V left(a[r][k]);
      METRIKOS_UNROLL
      for (Index v = 0; v < vectors; ++v) Product::add(sum[r][v], left, right[v]);
    }
  }

  /// Adds the terms of `count` elements to `sums`. Meanwhile it prefetches a cache line from `next` for each.
  __attribute__((noinline)) static void add(const T* const (&a)[rows], const T* b, Index count, T* sums,
                                            const T* next) {
    for (Index k = 0; k < count;) {
      V sum[rows][vectors];
      METRIKOS_UNROLL
      for (Index r = 0; r < rows; ++r) {
        METRIKOS_UNROLL
        for (Index v = 0; v < vectors; ++v) sum[r][v] = V(0);
      }
      const Index end = lesser(k + run, count);
      do {
        step(sum, a, b, k, next);
      } while (++k < end);
      METRIKOS_UNROLL
      for (Index r = 0; r < rows; ++r) {
        METRIKOS_UNROLL
        for (Index v = 0; v < vectors; ++v) {
          T* const to = sums + r * width + v * lane_count<V>;
          store(load<V>(to) + sum[r][v], to);
        }
      }
    }
  }
};

/// Whether the formula has sums in f32 too.
template <class F>
constexpr bool has_centred_sums = F::Paired::Product::is_light&& lane_count<Narrow<float>> > 1;

/// Rows of a, counted from the first of a tile.
struct RowList {
  Index size = 0;
  std::uint8_t rows[PanelLoops::tile_rows];
};

/// The sums of a tile: for each strip of b, those of the rows of a that are listed for it.
template <class Product, class T>
struct TileSums {
  using Kernel = MicroKernel<Product, T>;
  static constexpr Index width = Kernel::width, most_strips = PanelLoops::tile_columns / width;
  /// Where weights repeat, as counts do, every run rounds the same way, and the errors do not average out.
  static constexpr Index span = 8 * Kernel::block;
  Range rows, columns;
  RowList lists[most_strips];
  alignas(64) double sums[most_strips][PanelLoops::tile_rows * width];

  TileSums(Range rows, Range columns) : rows(rows), columns(columns) {}

  Index strips() const { return ceil_div(columns.size(), width); }

  void list_all() {
    for (Index s = 0; s < strips(); ++s) {
      lists[s].size = rows.size();
      for (Index r = 0; r < rows.size(); ++r) lists[s].rows[r] = static_cast<std::uint8_t>(r);
    }
  }

  /// A block of a strip is read from the cache by all the rows, while they prefetch the next.
  __attribute__((noinline)) void multiply(const T* a, const T* b, Index length, Index rows_of_b) {
    const Index pitch = PanelLoops::pitch_of(length), last = ceil_div(rows_of_b, width) * width * length;
    const bool has_spans = sizeof(T) == 8 && length > span;
    std::vector<double> carried(has_spans ? most_strips * PanelLoops::tile_rows * width : 0);
    for (Index s = 0; s < strips(); ++s)
      std::fill_n(sums[s], ceil_div(lists[s].size, Kernel::rows) * Kernel::rows * width, 0.0);
    for (Index k = 0; k < length; k += Kernel::block) {
      if (has_spans && k > 0 && k % span == 0) carry(carried.data(), false);
      const Index count = lesser(Kernel::block, length - k), stride = count * (64 / Index{sizeof(T)});
      for (Index s = 0; s < strips(); ++s) {
        const Index here = (columns.begin + s * width) * length + k * width;
        const Index next = s + 1 < strips()     ? here + width * length
                           : k + count < length ? columns.begin * length + (k + count) * width
                                                : here + count * width;
        const RowList& list = lists[s];
        for (Index r = 0, fetched = 0; r < list.size; r += Kernel::rows, fetched += stride) {
          const T* left[Kernel::rows];
          for (Index n = 0; n < Kernel::rows; ++n)
            left[n] = a + (rows.begin + list.rows[lesser(r + n, list.size - 1)]) * pitch + k;
          const bool fetches = fetched < Kernel::block * width && next + fetched + stride <= last;
          add_block(left, b + here, count, sums[s] + r * width, b + (fetches ? next + fetched : here));
        }
      }
    }
    if (has_spans) carry(carried.data(), true);
  }

 private:
  /// Adds the sums to `carried`. They keep what that rounds away or, after the last span, become the totals.
  __attribute__((noinline)) void carry(double* carried, bool is_last) {
    using V = Narrow<double>;
    for (Index s = 0; s < strips(); ++s) {
      for (Index i = 0; i < lists[s].size * width; i += lane_count<V>, carried += lane_count<V>) {
        const V before = load<V>(carried), x = load<V>(sums[s] + i), total = before + x;
        store(total, carried);
        store(is_last ? copy_of(total) : x - (total - before), sums[s] + i);
      }
    }
  }

  METRIKOS_FN static void add_block(const T* const (&a)[Kernel::rows], const T* b, Index count, double* to,
                                    const T* next) {
    if constexpr (sizeof(T) == 8) {
      Kernel::add(a, b, count, to, next);
    } else {
      using V = Narrow<double>;
      alignas(64) T block[Kernel::rows * width];
      METRIKOS_UNROLL
      for (Index i = 0; i < Kernel::rows * width; i += lane_count<HalfWide<T>>)
        store(HalfWide<T>(0), block + i);
      Kernel::add(a, b, count, block, next);
      METRIKOS_UNROLL
      for (Index i = 0; i < Kernel::rows * width; i += lane_count<V>)
        store(load<V>(to + i) + load<V>(block + i), to + i);
    }
  }
};
