// Chooses the loop for a block. Included in the namespace of each lane type, after close-inl.hpp.

inline bool is_single_input(const Segment& input) {
  return is_single_type(input.p.type) && is_single_type(input.q.type);
}

template <class F>
distributions::BlockFunction pick_plain_block(const Pass& pass, const Segment& input) {
  if constexpr (F::is_mean_log) {
    if (pass.logs && pass.normalize)
      return is_single_input(input) ? &logs_block<F, float> : &logs_block<F, double>;
  }
  if (pass.f32_lanes && input.p.type == input.q.type && input.p.step == 1 && input.q.step == 1 &&
      !pass.omits_nan) {
    if (input.p.type == ElementType::f16) return &short_block<F, Float16>;
    if (input.p.type == ElementType::bf16) return &short_block<F, BFloat16>;
  }
  return pass.f32_lanes ? &fast_block<F, float> : &fast_block<F, double>;
}

/// The plain loop stops where a q vanishes. The terms are then of no use, but the totals are, and so is whether
/// that q is zero.
template <class F>
distributions::PassSums supported_block(const Pass& pass, const Segment& input) {
  const distributions::PassSums sums = pick_plain_block<F>(pass, input)(pass, input);
  if (!(sums.low[1] < 0)) return sums;
  distributions::PassSums totals = pass.f32_lanes ? fast_block<SupportFormula, float>(pass, input)
                                                  : fast_block<SupportFormula, double>(pass, input);
  totals.low[1] = lesser(totals.low[1], -1.0);
  return totals;
}

inline distributions::PassSums kl_block(const Pass& pass, const Segment& input) {
  if (pass.normalize && !pass.logs) {
    const auto close = pass.f32_lanes ? close_block<float>(pass, input) : close_block<double>(pass, input);
    if (close) return *close;
  }
  const double unit = distributions::limits_of(pass.f32_lanes, false, 0).unit;
  // The bias is the relative error of short_log2()'s series, which gives at most ln 1.5 < 1/2 nats.
  return kl_blocks::of_plain(rounded_sums(supported_block<KlFormula>(pass, input)),
                             pass.logs && is_single_input(input) ? exp2_error : unit,
                             pass.logs && pass.normalize ? 0 : log2_error / 2);
}

template <class F>
distributions::BlockFunction pick_block_of(F /*formula*/, const Pass& pass, const Segment& input) {
  if (pass.stage == Stage::peaks)
    return is_single_input(input) ? &fast_block<PeaksFormula, float> : &fast_block<PeaksFormula, double>;
  if (pass.is_steady() && pass.logs) return &steady_block<F, double, LogFrame>;
  if (pass.is_steady())
    return pass.f32_lanes ? &steady_block<F, float, WeightFrame> : &steady_block<F, double, WeightFrame>;
  if constexpr (std::is_same_v<F, KlFormula>) {
    return &kl_block;
  } else if constexpr (F::takes_log_of_q) {
    return &supported_block<F>;
  } else {
    return pick_plain_block<F>(pass, input);
  }
}

inline distributions::BlockFunction pick_block(const Pass& pass, const Segment& input) {
  return with_formula(pass.formula, [&](auto f) { return pick_block_of(f, pass, input); });
}
