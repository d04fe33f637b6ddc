// A Spacing's formula. Included in the namespace of each lane type.

template <class Real, class V>
class Positions {
  using Kind = points::Spacing::Kind;

 public:
  METRIKOS_FN explicit Positions(const points::Spacing& spacing)
      : kind_(spacing.kind),
        slopes_(spacing.slopes),
        low_(static_cast<Real>(spacing.low)),
        high_(static_cast<Real>(spacing.high)),
        scale_(static_cast<Real>(spacing.scale)),
        offset_(static_cast<Real>(spacing.offset)) {}

  METRIKOS_FN V of(V x) const {
    x = lesser(greater(x, low_), high_);
    if (kind_ == Kind::logarithm) return mul_add(log2_unchecked(x), scale_, offset_);
    if (kind_ == Kind::root) return mul_add(root(x), scale_, offset_);
    if (kind_ == Kind::linear) return mul_add(x, scale_, offset_);
    const V start(static_cast<Real>(0.5 - 0.5 / points::Spacing::ramp));
    V sum = offset_;
    for (const float slope : slopes_) sum = sum + lesser(greater(mul_add(x, V(slope), start), V(0)), V(1));
    return sum;
  }

 private:
  Kind kind_;
  const std::vector<float>& slopes_;
  V low_, high_, scale_, offset_;
};

/// Rounds positions to whole slots, and sets `doubt` to the distance moved. Adding 1.5 x 2^23 in f32, or 1.5 x
/// 2^52 in f64, rounds the fraction away.
template <class V>
METRIKOS_FN V slots_at(V position, V& doubt) {
  const V rounder = by_precision<V>(0x3p22F, 0x3p51), slot = (position + rounder) - rounder;
  doubt = magnitude(position - slot);
  return slot;
}

/// Whole numbers below 2^52, as integers.
METRIKOS_FN Bits<Narrow<double>> as_integers(Narrow<double> whole) {
  const Narrow<double> rounder(0x1p52);
  return to_bits(whole + rounder) - to_bits(rounder);
}
