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
