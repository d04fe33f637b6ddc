// The filter on a CPU. Included in the namespace of each Highway target.
//
// A vector has a bit for each of hundreds of columns. For each token of a row, it adds the columns that lack
// that token to a counter whose digits are vectors too. The counter starts so that it overflows where more are
// lacking than the row's slack.

constexpr int counter_digits = 5, most_slack = (1 << counter_digits) - 1, tokens_at_once = 8;

struct RowTokens {
  int count;
  std::uint8_t
      tokens[Bag::tokens + tokens_at_once];  ///< padded. The rare ones, which rule out most, come first
};

class Sieve {
  using D = hn::ScalableTag<std::uint64_t>;
  using V = hn::Vec<D>;

 public:
  /// The columns with the row's first letter get the slack of the longest prefix, and the others that of none.
  HWY_INLINE Sieve(const Visit& visit, const Planes& planes) : planes_(planes) {
    const int low = visit.slack.row[0], high = visit.slack.row[longest_prefix];
    const auto spread = [](bool bit) { return bit ? ~std::uint64_t{0} : 0; };
    counts_ = high <= most_slack;
    is_tight_ = high <= 1 && low == high && !visit.slack.skips_same_start;
    needs_initial_ = spread(low < 0);
    skips_same_start_ = visit.slack.skips_same_start;
    for (int digit = 0; digit < counter_digits; ++digit) {
      start_[digit] = spread(((most_slack - low) >> digit & 1) != 0);
      change_[digit] = start_[digit] ^ spread(((most_slack - high) >> digit & 1) != 0);
    }
    const auto begin = static_cast<int>(visit.columns.begin % leaf_size),
               end = begin + static_cast<int>(visit.columns.size());
    for (int word = 0; word < Planes::words; ++word) {
      outside_[word] = low_bits<std::uint64_t>(greater(begin - 64 * word, 0)) |
                       ~low_bits<std::uint64_t>(greater(end - 64 * word, 0));
    }
  }

  /// Stores a bit for each column that passes, and returns whether any does.
  HWY_INLINE bool sift(const RowTokens& row, std::uint32_t prefix, std::uint64_t* passed) const {
    if (is_tight_) return sift_tight(row, passed);
    const D d;
    const V zero = hn::Zero(d), ones = hn::Not(zero);
    const int count = counts_ ? row.count : 0;
    V any = zero;
    for (int word = 0; word < Planes::words; word += hn::MaxLanes(d)) {
      const V initial = hn::Load(d, planes_.start_with[0][Planes::initial_of(prefix, 0)] + word);
      V out = hn::Load(d, outside_ + word) | hn::AndNot(initial, hn::Set(d, needs_initial_));
      if (skips_same_start_) {
        V same = initial;
        for (int k = 1; k < start_letters; ++k)
          same = same & hn::Load(d, planes_.start_with[k][Planes::initial_of(prefix, k)] + word);
        out = out | same;
      }
      V digits[counter_digits];
      METRIKOS_UNROLL
      for (int k = 0; k < counter_digits; ++k)
        digits[k] = hn::Set(d, start_[k]) ^ (initial & hn::Set(d, change_[k]));
      for (int first = 0; first < count; first += tokens_at_once) {
        V carries[tokens_at_once];
        METRIKOS_UNROLL
        for (int k = 0; k < tokens_at_once; ++k)
          carries[k] = hn::Load(d, planes_.lack[row.tokens[first + k]] + word);
        METRIKOS_UNROLL
        for (int k = 0; k < 4; ++k) carries[k] = add(digits[0], carries[2 * k], carries[2 * k + 1]);
        METRIKOS_UNROLL
        for (int k = 0; k < 2; ++k) carries[k] = add(digits[1], carries[2 * k], carries[2 * k + 1]);
        const V eights = add(digits[2], carries[0], carries[1]);
        out = out | add(digits[4], add(digits[3], eights, zero), zero);
        if (hn::AllTrue(d, hn::Eq(out, ones))) break;
      }
      hn::Store(out ^ ones, d, passed + word);
      any = any | (out ^ ones);
    }
    return !hn::AllTrue(d, hn::Eq(any, zero));
  }

 private:
  /// For a slack of 0 or 1, which needs only the counter's lowest digit.
  HWY_INLINE bool sift_tight(const RowTokens& row, std::uint64_t* passed) const {
    const D d;
    const V zero = hn::Zero(d), ones = hn::Not(zero);
    V any = zero;
    for (int word = 0; word < Planes::words; word += hn::MaxLanes(d)) {
      V out = hn::Load(d, outside_ + word), full = hn::Set(d, start_[0]);
      for (int first = 0; first < row.count; first += tokens_at_once) {
        METRIKOS_UNROLL
        for (int k = 0; k < tokens_at_once; ++k) {
          const V lack = hn::Load(d, planes_.lack[row.tokens[first + k]] + word);
          out = hn::OrAnd(out, full, lack);
          full = full | lack;
        }
        if (hn::AllTrue(d, hn::Eq(out, ones))) break;
      }
      hn::Store(out ^ ones, d, passed + word);
      any = any | (out ^ ones);
    }
    return !hn::AllTrue(d, hn::Eq(any, zero));
  }

  /// A full adder. Returns the carry.
  HWY_INLINE static V add(V& digit, V x, V y) {
    const V odd = x ^ y, carry = (x & y) | (odd & digit);
    digit = digit ^ odd;
    return carry;
  }

  alignas(64) std::uint64_t outside_[Planes::words];
  std::uint64_t start_[counter_digits], change_[counter_digits], needs_initial_;
  const Planes& planes_;
  bool counts_, is_tight_, skips_same_start_;
};

/// Each stage lists what is left without a branch, since no predictor could learn which that is.
inline void sift_tile(const SiftJob& job, const std::vector<Visit>& visits, Verifier& verifier) {
  const Range tile = visits[0].rows;
  const Bagged* const rows = job.rows.entries.data() + tile.begin;
  RowTokens tokens[tile_size];
  for (int r = 0; r < tile.size(); ++r) {
    verifier.begin_row(r, rows[r].index);
    std::uint8_t* next = tokens[r].tokens;
    for_each_token(rows[r].bag, [&](int token) { *next++ = static_cast<std::uint8_t>(token); });
    tokens[r].count = static_cast<int>(next - tokens[r].tokens);
    std::fill_n(next, tokens_at_once, Planes::padding);
  }
  for (const Visit& visit : visits) {
    if (verifier.gives_up()) return;
    const Index leaf = visit.columns.begin / leaf_size;
    int near[tile_size], near_count = 0;
    for (int r = 0; r < tile.size(); ++r) {
      near[near_count] = r;
      near_count += Extent{rows[r].bag, rows[r].bag}.may_meet(job.columns.extents[leaf], visit.slack) ? 1 : 0;
    }

    const Sieve sieve(visit, job.planes[leaf]);
    alignas(64) std::uint64_t passed[tile_size * Planes::words];
    int row_count = 0;
    for (int k = 0; k < near_count; ++k) {
      const int r = near[row_count] = near[k];
      row_count += sieve.sift(tokens[r], rows[r].prefix, passed + row_count * Planes::words) ? 1 : 0;
    }

    int words[tile_size * Planes::words], word_count = 0;
    for (int k = 0; k < row_count * Planes::words; ++k) {
      words[word_count] = k;
      word_count += passed[k] != 0 ? 1 : 0;
    }
    for (int k = 0; k < word_count; ++k) {
      const int r = near[words[k] / Planes::words];
      for (std::uint64_t bits = passed[words[k]]; bits != 0; bits &= bits - 1) {
        const Index place = leaf * leaf_size + words[k] % Planes::words * 64 + __builtin_ctzll(bits);
        const Bagged& column = job.columns.entries[place];
        if (!visit.slack.admits(rows[r], column)) continue;
        if (job.triangle ? place > tile.begin + r : job.listing.has(rows[r].index, column.index))
          verifier.add(r, column.index);
      }
    }
  }
}
