// The lane type of the CPU kernels, with the operations of scalar_lanes.hpp.
// Included once in the namespace of each Highway target.

namespace hn = hwy::HWY_NAMESPACE;
using metrikos::greater;
using metrikos::lesser;

#define METRIKOS_EACH(k) METRIKOS_UNROLL for (int k = 0; k < N; ++k)

/// N vectors that go through each operation together. A logarithm is one long chain of dependent
/// instructions; interleaving N chains is what fills the pipelines.
template <class T, int N>
struct Pack {
  using Lane = T;
  using Tag = hn::ScalableTag<T>;
  static constexpr int vectors = N;
  static constexpr Index step = hn::MaxLanes(Tag());
  hn::Vec<Tag> v[N];

  Pack() = default;
  HWY_INLINE explicit Pack(T x) { METRIKOS_EACH(k) v[k] = hn::Set(Tag(), x); }
};

template <class T>
using Wide = Pack<T, 4>;
/// For formulas that keep too many values for the registers to hold a Wide of each.
template <class T>
using HalfWide = Pack<T, 2>;
template <class T>
using Narrow = Pack<T, 1>;
template <class V>
using Bits = Pack<hwy::MakeUnsigned<typename V::Lane>, V::vectors>;
template <class V>
constexpr bool is_single = sizeof(typename V::Lane) == 4;
template <class V>
constexpr Index lane_count = V::step* V::vectors;
constexpr bool has_table_lookup = HWY_TARGET == HWY_AVX3;

#define METRIKOS_LANEWISE(signature, expression) \
  template <class T, int N>                      \
  HWY_INLINE Pack<T, N> signature {              \
    Pack<T, N> result;                           \
    METRIKOS_EACH(k) result.v[k] = (expression); \
    return result;                               \
  }

METRIKOS_LANEWISE(operator+(Pack<T, N> a, Pack<T, N> b), hn::Add(a.v[k], b.v[k]))
METRIKOS_LANEWISE(operator-(Pack<T, N> a, Pack<T, N> b), hn::Sub(a.v[k], b.v[k]))
METRIKOS_LANEWISE(operator*(Pack<T, N> a, Pack<T, N> b), hn::Mul(a.v[k], b.v[k]))
METRIKOS_LANEWISE(operator/(Pack<T, N> a, Pack<T, N> b), hn::Div(a.v[k], b.v[k]))
METRIKOS_LANEWISE(operator&(Pack<T, N> a, Pack<T, N> b), hn::And(a.v[k], b.v[k]))
METRIKOS_LANEWISE(operator|(Pack<T, N> a, Pack<T, N> b), hn::Or(a.v[k], b.v[k]))
METRIKOS_LANEWISE(lesser(Pack<T, N> a, Pack<T, N> b), hn::Min(a.v[k], b.v[k]))
METRIKOS_LANEWISE(greater(Pack<T, N> a, Pack<T, N> b), hn::Max(a.v[k], b.v[k]))
/// GCC may copy a whole pack through memory in pieces, and the next load of a vector then stalls.
METRIKOS_LANEWISE(copy_of(Pack<T, N> x), x.v[k])
METRIKOS_LANEWISE(quotient(Pack<T, N> a, Pack<T, N> b), hn::Div(a.v[k], b.v[k]))
METRIKOS_LANEWISE(root(Pack<T, N> x), hn::Sqrt(x.v[k]))
METRIKOS_LANEWISE(magnitude(Pack<T, N> x), hn::Abs(x.v[k]))
METRIKOS_LANEWISE(mul_add(Pack<T, N> a, Pack<T, N> b, Pack<T, N> c), hn::MulAdd(a.v[k], b.v[k], c.v[k]))
METRIKOS_LANEWISE(fused(Pack<T, N> a, Pack<T, N> b, Pack<T, N> c), hn::MulAdd(a.v[k], b.v[k], c.v[k]))
METRIKOS_LANEWISE(mul_sub(Pack<T, N> a, Pack<T, N> b, Pack<T, N> c), hn::MulSub(a.v[k], b.v[k], c.v[k]))
METRIKOS_LANEWISE(if_less(Pack<T, N> a, Pack<T, N> b, Pack<T, N> then, Pack<T, N> otherwise),
                  hn::IfThenElse(hn::Lt(a.v[k], b.v[k]), then.v[k], otherwise.v[k]))
METRIKOS_LANEWISE(if_unordered(Pack<T, N> a, Pack<T, N> b, Pack<T, N> then, Pack<T, N> otherwise),
                  hn::IfThenElse(hn::And(hn::Eq(a.v[k], a.v[k]), hn::Eq(b.v[k], b.v[k])), otherwise.v[k],
                                 then.v[k]))

/// The greater, and NaN where x is. That is what x86 does.
template <class T, int N>
HWY_INLINE Pack<T, N> at_least(Pack<T, N> low, Pack<T, N> x) {
  return HWY_ARCH_X86 ? greater(low, x) : if_less(x, low, low, x);
}

/// False if any lane is NaN.
template <class T, int N>
HWY_INLINE bool all_between(Pack<T, N> low, Pack<T, N> x, Pack<T, N> high) {
  const hn::ScalableTag<T> tag;
  auto inside = hn::FirstN(tag, x.step);
  METRIKOS_EACH(k) inside = hn::And(inside, hn::And(hn::Lt(low.v[k], x.v[k]), hn::Lt(x.v[k], high.v[k])));
  return hn::AllTrue(tag, inside);
}

/// Whether every lane of x and y holds `value`.
template <class T, int N>
HWY_INLINE bool all_are(Pack<T, N> value, Pack<T, N> x, Pack<T, N> y) {
  auto same = hn::And(hn::Eq(x.v[0], value.v[0]), hn::Eq(y.v[0], value.v[0]));
  METRIKOS_EACH(k) same = hn::And(same, hn::And(hn::Eq(x.v[k], value.v[k]), hn::Eq(y.v[k], value.v[k])));
  return hn::AllTrue(hn::ScalableTag<T>(), same);
}

template <class V, class T, int N>
HWY_INLINE V from_bits(Pack<T, N> bits) {
  V result;
  METRIKOS_EACH(k) result.v[k] = hn::BitCast(typename V::Tag(), bits.v[k]);
  return result;
}

template <class V>
HWY_INLINE Bits<V> to_bits(V x) {
  return from_bits<Bits<V>>(x);
}

template <int count, class T, int N>
HWY_INLINE Pack<T, N> shift_left(Pack<T, N> bits) {
  METRIKOS_EACH(k) bits.v[k] = hn::ShiftLeft<count>(bits.v[k]);
  return bits;
}

template <int count, class T, int N>
HWY_INLINE Pack<T, N> shift_right(Pack<T, N> bits) {
  METRIKOS_EACH(k) bits.v[k] = hn::ShiftRight<count>(bits.v[k]);
  return bits;
}

/// The bits above a float's mantissa, as a signed number.
template <int N>
HWY_INLINE Pack<float, N> signed_exponent(Pack<std::uint32_t, N> bits) {
  Pack<float, N> result;
  METRIKOS_EACH(k) {
    const auto field = hn::ShiftRight<23>(hn::BitCast(hn::ScalableTag<std::int32_t>(), bits.v[k]));
    result.v[k] = hn::ConvertTo(hn::ScalableTag<float>(), field);
  }
  return result;
}

/// Narrower floats may be loaded into wider lanes.
template <class V, class T>
HWY_INLINE V load(const T* from) {
  constexpr int N = V::vectors;
  const typename V::Tag tag;
  V result;
  METRIKOS_EACH(k) {
    if constexpr (std::is_same_v<T, typename V::Lane>) {
      result.v[k] = hn::LoadU(tag, from + k * V::step);
    } else if constexpr (sizeof(T) == 2) {
      using Bits16 = std::conditional_t<std::is_same_v<T, Float16>, hwy::float16_t, hwy::bfloat16_t>;
      const auto* const halves = reinterpret_cast<const Bits16*>(from + k * V::step);
      const auto floats = hn::PromoteTo(hn::Rebind<float, typename V::Tag>(),
                                        hn::LoadU(hn::Rebind<Bits16, typename V::Tag>(), halves));
      if constexpr (is_single<V>) {
        result.v[k] = floats;
      } else {
        result.v[k] = hn::PromoteTo(tag, floats);
      }
    } else {
      result.v[k] = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<T, typename V::Tag>(), from + k * V::step));
    }
  }
  return result;
}

template <class T, int N>
HWY_INLINE void store(Pack<T, N> x, T* to) {
  METRIKOS_EACH(k) hn::StoreU(x.v[k], hn::ScalableTag<T>(), to + k * x.step);
}

#if HWY_TARGET == HWY_AVX3
/// Splits x into a power of two, one of 16 table entries, and 1 + r. Gives r, and log2 of the other two, which
/// is finite for zero. The tables stay in registers. Their entries are the mantissas k/15 from 1 to 2, so r is
/// 0 for a power of two, whose logarithm is then exact.
template <class T, int N>
HWY_INLINE void split_by_table(Pack<T, N> x, const T* table, Pack<T, N>& r, Pack<T, N>& known) {
  Pack<T, N> mantissa, inverse, exponent;
  METRIKOS_EACH(k) {
    // Adding 2^23 or 2^52 rounds k into the lowest bits, of which a permutation reads four.
    if constexpr (sizeof(T) == 4) {
      const __m512 fraction = mantissa.v[k].raw =
          _mm512_getmant_ps(x.v[k].raw, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_nan);
      const __m512i entry =
          _mm512_castps_si512(_mm512_fmadd_ps(fraction, _mm512_set1_ps(15), _mm512_set1_ps(0x1p23F)));
      exponent.v[k].raw = _mm512_getexp_ps(x.v[k].raw);
      inverse.v[k].raw = _mm512_permutexvar_ps(entry, _mm512_load_ps(table));
      known.v[k].raw = _mm512_permutexvar_ps(entry, _mm512_load_ps(table + 16));
    } else {
      const __m512d fraction = mantissa.v[k].raw =
          _mm512_getmant_pd(x.v[k].raw, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_nan);
      const __m512i entry =
          _mm512_castpd_si512(_mm512_fmadd_pd(fraction, _mm512_set1_pd(15), _mm512_set1_pd(0x1p52)));
      exponent.v[k].raw = _mm512_getexp_pd(x.v[k].raw);
      inverse.v[k].raw = _mm512_permutex2var_pd(_mm512_load_pd(table), entry, _mm512_load_pd(table + 8));
      known.v[k].raw = _mm512_permutex2var_pd(_mm512_load_pd(table + 16), entry, _mm512_load_pd(table + 24));
    }
  }
  r = mul_sub(mantissa, inverse, Pack<T, N>(1));
  known = known + greater(exponent, Pack<T, N>(-2000));
}
#endif

// A sum has either a lane for each lane of its terms, or one vector that takes them all.

template <class T, int M, int N>
HWY_INLINE void accumulate(Pack<T, M>& sum, Pack<T, N> x) {
  METRIKOS_EACH(k) sum.v[k % M] = hn::Add(sum.v[k % M], x.v[k]);
}

template <class T, int M, int N>
HWY_INLINE void accumulate(Pack<T, M>& sum, Pack<T, N> a, Pack<T, N> b) {
  METRIKOS_EACH(k) sum.v[k % M] = hn::MulAdd(a.v[k], b.v[k], sum.v[k % M]);
}

template <class T, int M, int N>
HWY_INLINE void keep_least(Pack<T, M>& least, Pack<T, N> x) {
  static_assert(M <= N);
  // `least` joins last, since it may be kept in memory, and each step on it then waits for the one before.
  METRIKOS_UNROLL
  for (int k = M; k < N; ++k) x.v[k % M] = hn::Min(x.v[k % M], x.v[k]);
  METRIKOS_UNROLL
  for (int k = 0; k < M; ++k) least.v[k] = hn::Min(least.v[k], x.v[k]);
}

template <int N>
HWY_INLINE void accumulate_wide(Pack<double, N>& sum, Pack<double, N> x) {
  accumulate(sum, x);
}

HWY_INLINE void accumulate_wide(Narrow<double>& sum, Narrow<float> x) {
  const Narrow<double>::Tag wide;
  const hn::Half<Narrow<float>::Tag> half;
  sum.v[0] = hn::Add(sum.v[0], hn::Add(hn::PromoteTo(wide, hn::LowerHalf(half, x.v[0])),
                                       hn::PromoteTo(wide, hn::UpperHalf(half, x.v[0]))));
}

template <int twice>
HWY_INLINE Pack<float, twice / 2> to_single(Pack<double, twice> x) {
  constexpr int N = twice / 2;
  Pack<float, N> result;
  METRIKOS_EACH(k) {
    const auto low = x.v[2 * k], high = x.v[2 * k + 1];
#if HWY_TARGET == HWY_AVX3  // Highway would first clamp each half to the finite floats
    result.v[k].raw = _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_maskz_cvtpd_ps(0xff, low.raw)),
                                         _mm512_maskz_cvtpd_ps(0xff, high.raw), 1);
#else
    const hn::Half<Narrow<float>::Tag> half;
    result.v[k] = hn::Combine(Narrow<float>::Tag(), hn::DemoteTo(half, high), hn::DemoteTo(half, low));
#endif
  }
  return result;
}

/// For whole numbers from 0 up to 2^31.
HWY_INLINE HalfWide<std::uint64_t> to_wide_integers(Narrow<float> whole) {
  using Tag = Narrow<std::uint32_t>::Tag;
  hn::Vec<Tag> integers;
#if HWY_TARGET == HWY_AVX3  // Highway adds a correction for numbers that are too large
  integers.raw = _mm512_maskz_cvttps_epi32(0xffff, whole.v[0].raw);
#elif HWY_TARGET == HWY_AVX2
  integers.raw = _mm256_cvttps_epi32(whole.v[0].raw);
#else
  integers = hn::BitCast(Tag(), hn::ConvertTo(Narrow<std::int32_t>::Tag(), whole.v[0]));
#endif
  const hn::Half<Tag> half;
  HalfWide<std::uint64_t> result;
  result.v[0] = hn::PromoteTo(Narrow<std::uint64_t>::Tag(), hn::LowerHalf(half, integers));
  result.v[1] = hn::PromoteTo(Narrow<std::uint64_t>::Tag(), hn::UpperHalf(half, integers));
  return result;
}

HWY_INLINE double sum_of_lanes(Narrow<double> x) {
  return hn::GetLane(hn::SumOfLanes(Narrow<double>::Tag(), x.v[0]));
}

template <class T>
HWY_INLINE double least_of_lanes(Narrow<T> x) {
  return hn::GetLane(hn::MinOfLanes(hn::ScalableTag<T>(), x.v[0]));
}

#undef METRIKOS_LANEWISE
#undef METRIKOS_EACH

// clang-format off
#include "metrikos/numerics/polynomials-inl.hpp"
#include "metrikos/numerics/logarithm-inl.hpp"
// clang-format on
