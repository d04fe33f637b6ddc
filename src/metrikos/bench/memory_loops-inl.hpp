// Included in the namespace of each lane type.

template <int streams, bool prefetch>
std::uint32_t read_words(const std::uint32_t* a, const std::uint32_t* b, Index count) {
  using V = Narrow<std::uint32_t>;
  constexpr Index line = 16, step = greater<Index>(1, 4 / streams) * line;
  const Index length = count / (streams * step) * step;
  V sums[2] = {V(0), V(0)};
  const auto read = [&](const std::uint32_t* from) __attribute__((always_inline)) {
    METRIKOS_UNROLL
    for (Index k = 0; k < step; k += lane_count<V>) {
      if (prefetch && k % line == 0) __builtin_prefetch(from + k + 512);
      accumulate(sums[k / lane_count<V> % 2], load<V>(from + k));
    }
  };
  for (Index i = 0; i < length; i += step) {
    METRIKOS_UNROLL
    for (Index stream = 0; stream < streams; ++stream) {
      read(a + stream * length + i);
      if (b != nullptr) read(b + stream * length + i);
    }
  }
  std::uint32_t lanes[lane_count<V>], sum = 0;
  store(sums[0] + sums[1], lanes);
  for (const std::uint32_t lane : lanes) sum += lane;
  for (Index i = streams * length; i < count; ++i) sum += a[i] + (b != nullptr ? b[i] : 0);
  return sum;
}

template <bool prefetch>
bench::ReadLoop pick_read_loop(int streams) {
  return streams == 1   ? read_words<1, prefetch>
         : streams == 2 ? read_words<2, prefetch>
         : streams == 4 ? read_words<4, prefetch>
                        : read_words<8, prefetch>;
}

template <bool non_temporal, bool prefetch>
void write_words(std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b, Index count) {
  using V = Narrow<std::uint32_t>;
  constexpr Index line = 16;
  const auto one_word = [&](Index i) { out[i] = 1 + (a != nullptr ? a[i] : 0) + (b != nullptr ? b[i] : 0); };
  Index i = 0;
  for (; i < count && reinterpret_cast<std::uintptr_t>(out + i) % (4 * line) != 0; ++i) one_word(i);
  for (; i + line <= count; i += line) {
    if (prefetch && !non_temporal) __builtin_prefetch(out + i + 512, 1);
    if (prefetch && a != nullptr) __builtin_prefetch(a + i + 512);
    if (prefetch && b != nullptr) __builtin_prefetch(b + i + 512);
    METRIKOS_UNROLL
    for (Index k = 0; k < line; k += lane_count<V>) {
      V sum(1);
      if (a != nullptr) accumulate(sum, load<V>(a + i + k));
      if (b != nullptr) accumulate(sum, load<V>(b + i + k));
      non_temporal ? store_non_temporal(sum, out + i + k) : store(sum, out + i + k);
    }
  }
  for (; i < count; ++i) one_word(i);
  if (non_temporal) hwy::FlushStream();
}

inline bench::WriteLoop pick_write_loop(bool non_temporal, bool prefetch) {
  return non_temporal ? (prefetch ? write_words<true, true> : write_words<true, false>)
                      : (prefetch ? write_words<false, true> : write_words<false, false>);
}
