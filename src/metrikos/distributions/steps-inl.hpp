// The vector passes over slices that are summed side by side, in f64 lanes. Included in the namespace of each
// lane type. evaluate.cpp has the same sequence for one distribution.

using distributions::Step;

/// The parameter of a fast step's add().
template <class F, class V>
METRIKOS_FN V fast_parameter(const Anchor<V>& anchor, const Plan& plan) {
  return !F::matches_sums ? V(plan.t) : plan.normalize ? anchor.p / anchor.q : V(1);
}

/// Takes what any step but the steady one has summed. Gives the core quantity, or NaN.
template <class F, class V>
METRIKOS_FN V take_step(Step step, const Sums<V>& s, Anchor<V>& anchor, const Plan& plan,
                        const Limits& limits) {
  if (step == Step::peaks) {
    anchor.peak_p = V(0) - s.least;
    anchor.peak_q = V(0) - s.guard;
  } else if (step == Step::totals || !F::matches_sums || !plan.normalize) {
    take_sums<F>(anchor, s);
  }
  return step == Step::fast ? certified<F>(s, plan, limits) : V(not_a_number);
}

/// Takes what the steady step has summed. Gives what present_steady() needs, or NaN.
template <class F, class Frame, class V>
METRIKOS_FN V take_steady_step(const Sums<V>& s, const Anchor<V>& anchor, const Frame& frame, const Plan& plan,
                               const Limits& limits) {
  const V core = certified_steadily<F>(s, frame.scale, frame.total, plan, limits);
  return if_less(V(0), anchor.p * frame.scale, core, V(not_a_number));
}
