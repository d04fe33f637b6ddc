// The first pass for bins that a formula finds, in f32. Included in the namespace of each lane type.

/// Packs the pairs that may be in range, and counts those whose error cannot change their slot. It keeps the
/// mask of each vector of pairs, which leads from a pair in doubt back to its two points.
template <class Shape>
class BinPass {
  using Near = Neighbours<double, Shape::norm>;
  using Metric = Binning<Shape::norm>;
  static constexpr int step = lane_count<Floats>, held = lesser(cell_size / step, vector_registers / 8);

 public:
  /// Returns whether to call count(). No pair in range is as far apart as `reach`.
  bool prepare(const Near& near, const Slotting& slotting, int candidates, const Shape& shape, double reach) {
    if (candidates == 0 || near.scale() != 1 || !slotting.has_formula(Shape::has_columns)) return false;
    if (!near.is_sharp(shape.shortest())) return false;
    using points::Drift;
    const Drift columns = Shape::column_drift(slotting.columns);
    const double power = std::log2(Metric::separation_at(2.0));
    const double relative =
        Drift::curvature *
        greater(greater(power * slotting.rows.drift.relative, columns.relative), Drift::least);
    // At a distance r, error_at(r) / r is `rounding` + error_at(0) / r. For any p, and a separation that is a
    // power of r, p / r <= 1 + separation_at(p) / separation_at(r). That saves taking a root.
    const double pivot = shape.shortest() / 4, at_pivot = relative * near.error_at(0) / pivot;
    const double margin =
        relative * Near::rounding + at_pivot + Drift::curvature * columns.absolute * near.error_at(reach);
    const double sure = lesser(slotting.rows.sure, slotting.columns.sure) - margin;
    if (!(sure > least_sure)) return false;
    pairs_.sure = static_cast<float>(sure);
    pairs_.spread = static_cast<float>(greater(at_pivot * Metric::separation_at(pivot), least_spread));
    if (near.step() > 0 && pairs_.nudge.row == 0) {
      pairs_.nudge = {static_cast<float>(slotting.rows.nudge(Metric::separation_at(near.step()))),
                      static_cast<float>(slotting.columns.nudge(Shape::column_step(near.step())))};
    }
    return backoff_.allows(candidates);
  }

  /// `shape` has the leeway. Calls `settle(a, b)` with the tree's coordinates of each pair in doubt, and
  /// returns the number of pairs in range, with those.
  template <class Settle>
  Index count(Near& near, const Candidates& others, const Shape& shape, const Slotting& slotting,
              points::Histogram& histogram, const Settle& settle) {
    Index all = 0;
    int doubts = 0;
    for (int first = 0; first < near.size(); first += held * step) {
      for (int next = 0, end = 0; next < others.count; next = end) {
        end = near.folds() ? pack<true>(near, first, others, next, shape)
                           : pack<false>(near, first, others, next, shape);
        all += pairs_.count;
        pairs_.doubts = 0;
        count_packed<Shape, false>(slotting, pairs_, histogram);
        doubts += pairs_.doubts;
        for (int k = 0, vector = 0, before = 0; k < pairs_.doubts; ++k) {
          const int pair = pairs_.doubted[k];
          while (before + __builtin_popcount(masks_[vector]) <= pair)
            before += __builtin_popcount(masks_[vector++]);
          unsigned mask = masks_[vector];
          for (int skipped = before; skipped < pair; ++skipped) mask &= mask - 1;
          settle(near.own() + first + vector % held * step + __builtin_ctz(mask),
                 near.source(others.id(next + vector / held)));
        }
      }
    }
    backoff_.report(others.count, doubt_cost * doubts);
    return all;
  }

 private:
  static constexpr double least_sure = 0.25, least_spread = 1e-36;
  static constexpr int doubt_cost = 4;

  /// Takes the cell's vectors from `first` and the candidates from `next`. Returns where it ran out of room.
  template <bool folds>
  HWY_NOINLINE int pack(Near& near, int first, const Candidates& others, int next, const Shape shape) {
    const float* const own = near.own_local();
    const Floats sides[3] = {Floats(near.sides()[0]), Floats(near.sides()[1]), Floats(near.sides()[2])};
    Floats targets[held][3];
    METRIKOS_UNROLL
    for (int k = 0; k < 3 * held; ++k)
      targets[k / 3][k % 3] = load<Floats>(own + k % 3 * cell_size + first + k / 3 * step);
    Index count = 0;
    std::uint16_t* mask = masks_;
    Floats point[3];
    near.load_local(others.id(next), point);
    for (const int end = others.count; next < end && count < packed_capacity; ++next) {
      Floats part[held][Shape::parts];
      decltype(is_less(point[0], point[0])) chosen[held];
      METRIKOS_UNROLL
      for (int k = 0; k < held; ++k)
        chosen[k] = shape.measure(pair_of<Shape::norm, folds>(targets[k], point, sides), part[k]);
      near.load_local(others.id(next + 1), point);
      METRIKOS_UNROLL
      for (int k = 0; k < held; ++k) {
        METRIKOS_UNROLL
        for (int p = 0; p < Shape::parts; ++p) store_chosen(part[k][p], chosen[k], pairs_.part[p] + count);
        const unsigned bits = chosen_bits(chosen[k]);
        *mask++ = static_cast<std::uint16_t>(bits);
        count += __builtin_popcount(bits);
      }
    }
    pairs_.count = static_cast<int>(count);
    return next;
  }

  RoughPairs pairs_;
  std::uint16_t masks_[Candidates::capacity * held];
  Backoff backoff_;
};
