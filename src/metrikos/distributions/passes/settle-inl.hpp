// Turns the sums of a vector pass into a slice's value, or into the Anchor of its next pass. Included in the
// namespace of each lane type, so that a CPU handles many slices at once.

/// The parameter of a fast pass's add().
template <class F, class V>
METRIKOS_FN V fast_parameter(const Anchor<V>& anchor, const Plan& plan) {
  return !F::matches_sums ? V(plan.t) : plan.normalize ? anchor.p / anchor.q : V(1);
}

/// Takes the sums of any pass but the steady one. Returns the core quantity if they prove it, and otherwise
/// NaN.
template <class F, class V>
METRIKOS_FN V take_pass(Stage stage, const Sums<V>& s, Anchor<V>& anchor, const Plan& plan,
                        const Limits& limits) {
  if (stage == Stage::peaks) {
    anchor.peak_p = V(0) - s.least;
    anchor.peak_q = V(0) - s.guard;
  } else if (stage == Stage::totals || !F::matches_sums || !plan.normalize) {
    take_sums<F>(anchor, s);
  }
  if (stage != Stage::fast) return V(not_a_number);
  return certified<F>(s, F::estimate(s, plan, V(limits.floor)), plan, limits);
}

/// The same for the steady pass. The core quantity is in F::steady_unit. It is also NaN if the passes before
/// found a bad weight, or totals that no frame can scale.
template <class F, class Frame, class V>
METRIKOS_FN V take_steady_pass(const Sums<V>& s, const Anchor<V>& anchor, const Frame& frame, const Plan& plan,
                               const Limits& limits) {
  const V core = certified_steadily<F>(s, frame.scale, frame.total, plan, limits);
  return if_less(V(0), anchor.p * frame.scale, core, V(not_a_number));
}
