// Choosing and counting lanes. Included after vector_lanes-inl.hpp; scalar_lanes.hpp has the same operations.

constexpr int vector_registers = HWY_TARGET == HWY_AVX2 ? 16 : 32;

template <class T>
struct Chosen {
  hn::Mask<hn::ScalableTag<T>> mask;

#if HWY_TARGET == HWY_NEON  // its masks have a constructor, which an implicit one of ours could not inline
  HWY_INLINE Chosen() {}
  HWY_INLINE Chosen(decltype(mask) lanes) : mask(lanes) {}
#endif
};

template <class T>
HWY_INLINE Chosen<T> is_less(Narrow<T> a, Narrow<T> b) {
  return {hn::Lt(a.v[0], b.v[0])};
}

template <class T>
HWY_INLINE Chosen<T> is_at_most(Narrow<T> a, Narrow<T> b) {
  return {hn::Le(a.v[0], b.v[0])};
}

template <class T>
HWY_INLINE Chosen<T> both(Chosen<T> a, Chosen<T> b) {
#if HWY_TARGET == HWY_AVX3
  return {
      {static_cast<decltype(a.mask.raw)>(a.mask.raw & b.mask.raw)}};  // the compiler joins this to a comparison
#else
  return {hn::And(a.mask, b.mask)};
#endif
}

template <class T>
HWY_INLINE Chosen<T> but_not(Chosen<T> a, Chosen<T> b) {
  return {hn::AndNot(b.mask, a.mask)};
}

/// Adds a times b in the chosen lanes. All must be finite.
HWY_INLINE void accumulate_chosen(Narrow<double>& sum, Chosen<double> chosen, Narrow<double> a,
                                  Narrow<double> b) {
#if HWY_TARGET == HWY_AVX3
  sum.v[0].raw = _mm512_mask3_fmadd_pd(a.v[0].raw, b.v[0].raw, sum.v[0].raw, chosen.mask.raw);
#else
  sum.v[0] = hn::MulAdd(hn::IfThenElseZero(chosen.mask, a.v[0]), b.v[0], sum.v[0]);
#endif
}

template <class T>
HWY_INLINE int count_chosen(Chosen<T> chosen) {
  return static_cast<int>(hn::CountTrue(hn::ScalableTag<T>(), chosen.mask));
}

template <class T>
HWY_INLINE unsigned chosen_bits(Chosen<T> chosen) {
#if HWY_TARGET == HWY_AVX3
  return chosen.mask.raw;
#else
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(hn::ScalableTag<T>(), chosen.mask, bytes);
  return bytes[0];
#endif
}

#if HWY_TARGET == HWY_AVX2
/// For each mask of eight lanes, the indices of the chosen ones, a byte each.
constexpr std::array<std::uint64_t, 256> chosen_lanes = [] {
  std::array<std::uint64_t, 256> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (int lane = 7; lane >= 0; --lane)
      table[mask] = (mask >> lane & 1) != 0 ? table[mask] << 8 | lane : table[mask];
  }
  return table;
}();
#endif

/// Writes a whole vector, with the chosen lanes first. AVX-512's own compressing store is microcode on Zen 4,
/// and GCC copies the table of Highway's AVX2 Compress to the stack on every call.
template <class T>
HWY_INLINE void store_chosen(Narrow<T> x, Chosen<T> chosen, T* to) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(T) == 4) {
    _mm512_storeu_ps(to, _mm512_mask_compress_ps(x.v[0].raw, chosen.mask.raw, x.v[0].raw));
  } else {
    _mm512_storeu_pd(to, _mm512_mask_compress_pd(x.v[0].raw, chosen.mask.raw, x.v[0].raw));
  }
#elif HWY_TARGET == HWY_AVX2
  const hn::ScalableTag<float> halves;  // a double moves as two
  const int mask =
      _mm256_movemask_ps(hn::BitCast(halves, hn::VecFromMask(hn::ScalableTag<T>(), chosen.mask)).raw);
  const __m256i lanes =
      _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(&chosen_lanes[mask])));
  _mm256_storeu_ps(reinterpret_cast<float*>(to),
                   _mm256_permutevar8x32_ps(hn::BitCast(halves, x.v[0]).raw, lanes));
#else
  hn::StoreU(hn::Compress(x.v[0], chosen.mask), hn::ScalableTag<T>(), to);
#endif
}

template <class T>
HWY_INLINE void count_if_less(Bits<Narrow<T>>& counts, Narrow<T> a, Narrow<T> b) {
  auto& lanes = counts.v[0];
  const auto mask = hn::Lt(a.v[0], b.v[0]);
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(T) == 4) {
    lanes.raw = _mm512_mask_add_epi32(lanes.raw, mask.raw, lanes.raw, _mm512_set1_epi32(1));
  } else {
    lanes.raw = _mm512_mask_add_epi64(lanes.raw, mask.raw, lanes.raw, _mm512_set1_epi64(1));
  }
#else
  lanes =
      hn::Sub(lanes, hn::BitCast(typename Bits<Narrow<T>>::Tag(), hn::VecFromMask(hn::ScalableTag<T>(), mask)));
#endif
}

template <class T>
HWY_INLINE Index total_of(Narrow<T> counts) {
  return static_cast<Index>(hn::GetLane(hn::SumOfLanes(hn::ScalableTag<T>(), counts.v[0])));
}

template <class T>
HWY_INLINE Narrow<T> shift_right_by(Narrow<T> bits, int count) {
  bits.v[0] = hn::ShiftRightSame(bits.v[0], count);
  return bits;
}
