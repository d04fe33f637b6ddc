// Included in the namespace of each lane type, after widen-inl.hpp.

using distributions::ColumnPass;

/// Gives a pack of columns side by side, a run of rows at a time. Adjacent doubles are read in place.
/// Other weights are transposed into a buffer, where a short column stays for its next pass.
class ColumnReader {
 public:
  static constexpr Index width = lane_count<Wide<double>>, run = distributions::run_length<double>;

  explicit ColumnReader(const ColumnPass& pass)
      : pass_(pass),
        inputs_(pass.plan.nan == distributions::NanPolicy::omit ? 2 : pass.plan.inputs),
        zero_weight_(pass.plan.logs ? -infinity : 0) {}

  /// Goes to `count` columns from `first`. The other lanes get weights of zero.
  void seek(Index first, Index count) {
    const distributions::LaneColumns& columns = pass_.columns;
    const distributions::Column head = columns[first], tail = columns[first + count - 1];
    const AxisShape& shape = pass_.shape;
    buffered_row_ = -1;
    steps_ = head.steps;
    // Whether every lane has a column, and all are as long.
    const bool uniform = count == width && pass_.starts == nullptr && pass_.p_strides.listed == nullptr &&
                         tail.steps == head.steps;
    const bool in_one_row =
        tail.first == head.first && (shape.inner == 1 || head.slice % shape.inner + width <= shape.inner);
    for (int k = 0; k < inputs_; ++k) {
      const distributions::Strides& strides = k == 0 ? pass_.p_strides : pass_.q_strides;
      Lanes& lanes = lanes_[k];
      lanes.source = k == 0 ? pass_.p : pass_.q;
      lanes.source.step *= columns.folded() ? columns.fold : 1;
      const Index origin = lanes.source.origin;
      const bool adjacent =
          tail.offset == head.offset + width - 1 && strides == distributions::row_major(shape);
      lanes.regular = uniform && (adjacent || (in_one_row && (shape.inner > 1 || !columns.folded())));
      lanes.stride = adjacent ? 1 : shape.inner == 1 ? strides.outer : strides.inner;
      lanes.source.origin += pass_.start_of(strides, head.slice) + head.first * strides.step;
      for (Index lane = 0; lane < width && !lanes.regular; ++lane) {
        const distributions::Column col = column(first + lesser(lane, count - 1));
        lanes.origins[lane] =
            origin + (pass_.starts != nullptr ? col.offset
                                              : pass_.start_of(strides, col.slice) + col.first * strides.step);
        lanes.steps[lane] = lane < count ? col.steps : 0;
      }
      if (!lanes.regular) steps_ = *std::max_element(lanes.steps, lanes.steps + width);
    }
  }

  Index steps() const { return steps_; }

  /// Whether the columns are neighbours that hold Real, with one pitch in both inputs.
  template <class Real>
  bool can_read_in_place() const {
    const auto fits = [&](const Lanes& lanes) {
      return lanes.regular && lanes.stride == 1 && lanes.source.is_stored_as<Real>() &&
             lanes.source.step == lanes_[0].source.step;
    };
    return pass_.plan.nan != distributions::NanPolicy::omit && fits(lanes_[0]) && fits(lanes_[inputs_ - 1]);
  }

  /// Where such columns are, from the row `done`.
  template <class Real>
  Strip<Real> in_place(Index done) const {
    const Source p = lanes_[0].source.from(done), q = lanes_[inputs_ - 1].source.from(done);
    return {static_cast<const Real*>(p.data) + p.origin, static_cast<const Real*>(q.data) + q.origin, p.step,
            ahead()};
  }

  /// The stored values, from the row `done`. Both inputs have the same pitch.
  Strip<double> read(Index done, Index rows) {
    if (can_read_in_place<double>()) return in_place<double>(done);
    const bool omits = pass_.plan.nan == distributions::NanPolicy::omit;
    if (buffered_row_ != done) {
      for (int k = 0; k < inputs_; ++k) copy_transposed(lanes_[k], done, rows, transposed_[k]);
      if (omits) omit_nans(transposed_[0], transposed_[1], rows * width, zero_weight_);
      buffered_row_ = done;
    }
    return {transposed_[0], transposed_[inputs_ - 1], width};
  }

  /// The same as weights, where logarithms are stored.
  Strip<double> read_weights(Index done, Index rows, const double* peaks_p, const double* peaks_q) {
    const Strip<double> stored = read(done, rows);
    if (!pass_.plan.logs) return stored;
    to_weights(stored.p, stored.pitch, stored.ahead, rows, peaks_p, false, weights_[0]);
    if (pass_.plan.inputs == 2)
      to_weights(stored.q, stored.pitch, stored.ahead, rows, peaks_q, is_log_of_q_taken(pass_.plan.formula),
                 weights_[1]);
    return {weights_[0], weights_[pass_.plan.inputs - 1], width};
  }

 private:
  /// Where one input's columns start: `stride` apart if they are regular, and otherwise as listed.
  struct Lanes {
    Source source;
    bool regular;
    Index stride, origins[width], steps[width];
  };

  /// The bytes from a row to the same row of a later pack: the next one, if the columns are long. Prefetching a
  /// later row of this pack instead takes up to three times as long.
  Index ahead() const { return steps_ > 32 ? width * Index{sizeof(double)} : prefetch_bytes / 4; }

  /// Among slices of differing lengths, a long one is left empty here.
  distributions::Column column(Index k) const {
    if (pass_.starts == nullptr) return pass_.columns[k];
    const Index length = pass_.starts[k + 1] - pass_.starts[k];
    return {k, pass_.starts[k], length < distributions::shortest_row ? length : 0};
  }

  template <class T>
  static void transpose(const T* from, Index stride, Index step, Index rows, double* to) {
    constexpr Index together = lesser<Index>(width, 8);
    for (Index lane = 0; lane < width; lane += together) {
      for (Index row = 0; row < rows; ++row) {
        METRIKOS_UNROLL
        for (Index k = lane; k < lane + together; ++k) to[row * width + k] = from[row * step + k * stride];
      }
    }
  }

  void copy_transposed(const Lanes& lanes, Index done, Index rows, double* to) const {
    Source source = lanes.source.from(done);
    const Index step = source.step, origin = source.origin;
    if (lanes.regular && lanes.stride == 1) return widen_rows(source, rows, to);
    if (lanes.regular && source.type == ElementType::f64)
      return transpose(static_cast<const double*>(source.data) + origin, lanes.stride, step, rows, to);
    if (lanes.regular && source.type == ElementType::f32)
      return transpose(static_cast<const float*>(source.data) + origin, lanes.stride, step, rows, to);
    double columns[width * run];
    const bool one_run = lanes.regular && lanes.stride == rows * step;
    for (Index lane = 0; lane < (one_run ? 1 : width); ++lane) {
      const Index count = one_run         ? width * rows
                          : lanes.regular ? rows
                                          : std::clamp<Index>(lanes.steps[lane] - done, 0, rows);
      source.origin = lanes.regular ? origin + lane * lanes.stride : lanes.origins[lane] + done * step;
      if (count > 0) widen(source, count, columns + lane * rows);
      for (Index row = count; row < rows; ++row) columns[lane * rows + row] = zero_weight_;
    }
    transpose(columns, rows, 1, rows, to);
  }

  /// For columns that are neighbours.
  __attribute__((noinline)) void widen_rows(const Source& source, Index rows, double* to) const {
    with_elements(source.type, source.data, [&](const auto* data) {
      convert_rows(data + source.origin, source.step, ahead(), rows, to);
    });
  }

  template <class T>
  __attribute__((noinline)) static void convert_rows(const T* from, Index pitch, Index ahead, Index rows,
                                                     double* to) {
    for (Index row = 0; row < rows; ++row)
      convert_pack<Wide<double>>(from + row * pitch, ahead, to + row * width);
  }

  const ColumnPass& pass_;
  int inputs_;
  double zero_weight_;
  Index steps_ = 0;
  Index buffered_row_ = -1;  ///< the first row in transposed_, or -1
  Lanes lanes_[2];
  alignas(64) double transposed_[2][run * width], weights_[2][run * width];
};
