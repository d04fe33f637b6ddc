// Edit distances to columns of any length. Included in the namespace of each Highway target.
//
// The columns are cut into slices, each of which fills a vector, in one of two ways:
// - Bit-sliced: a bit for each of hundreds of columns, at one position. A step is then one cell of the table of
//   distances, with no sum or shift, and takes under half the operations.
// - In words: 32 positions for each of a few columns. This serves columns too few, or too unlike in length, to
//   fill the bits.
// A row passes a few slices that stay in registers, and leaves carries for the next at each of its letters.

using SliceTag = hn::ScalableTag<std::uint32_t>;
using Bits = hn::Vec<SliceTag>;
constexpr int word_bits = 32, slice_words = hn::MaxLanes(SliceTag()), slice_bits = word_bits * slice_words;

struct alignas(sizeof(Bits)) Slice {
  std::uint32_t words[slice_words];

  HWY_INLINE Bits load() const { return hn::Load(SliceTag(), words); }
  HWY_INLINE void store(Bits bits) { hn::Store(bits, SliceTag(), words); }
};

#if HWY_TARGET == HWY_AVX3
// Any function of three bits is one instruction, which takes its value on these three as its truth table.
constexpr int bits_a = 0xf0, bits_b = 0xcc, bits_c = 0xaa;

HWY_INLINE Bits or_and_not(Bits a, Bits b, Bits c) {
  return {_mm512_ternarylogic_epi32(a.raw, b.raw, c.raw, bits_a | (bits_b & ~bits_c))};
}
HWY_INLINE Bits either_unless(Bits a, Bits b, Bits c) {
  return {_mm512_ternarylogic_epi32(a.raw, b.raw, c.raw, (bits_a | bits_b) & ~bits_c)};
}
#else
HWY_INLINE Bits or_and_not(Bits a, Bits b, Bits c) { return a | hn::AndNot(c, b); }
HWY_INLINE Bits either_unless(Bits a, Bits b, Bits c) { return hn::AndNot(c, a | b); }
#endif

/// How the distance changes with one more letter of the row. All zero is a rise, as against an empty column.
struct RowStep {
  Bits no_rise, fall, swap;
};

/// EditColumn's step, with the row's rises negated so that it needs no NOT.
template <Edit kind, bool sliced>
struct SliceState {
  static constexpr int carries = kind == Edit::indel ? 1 : kind == Edit::osa ? 3 : 2;
  Bits rises, falls, same;

  HWY_INLINE SliceState() : rises(hn::Not(hn::Zero(SliceTag()))), falls(hn::Zero(SliceTag())), same(rises) {}

  /// `equal` has the places of the row's letter, and `last` those of the letter before.
  HWY_INLINE void step(Bits equal, Bits last, RowStep& carry) {
    // In words, each position takes the bit of the one before.
    const auto pass_on = [](Bits out, Bits& carried) HWY_ATTR {
      const Bits in = carried;
      carried = sliced ? out : hn::ShiftRight<word_bits - 1>(out);
      return sliced ? in : (out + out) | in;
    };
    if constexpr (kind == Edit::indel && sliced) {
      const Bits gained = either_unless(equal, carry.no_rise, falls);
      falls = either_unless(equal, falls, carry.no_rise);
      carry.no_rise = gained;
    } else if constexpr (kind == Edit::indel) {
      const Bits taken = rises & equal, sum = rises + taken + carry.no_rise;
      carry.no_rise = hn::ShiftRight<word_bits - 1>(or_and_not(taken, rises, sum));
      rises = or_and_not(sum, rises, equal);
    } else {
      const Bits swaps = hn::AndNot(same, equal), free = equal | carry.fall;
      same =
          sliced ? hn::Or3(equal, falls, carry.fall) : hn::Or3(((free & rises) + rises) ^ rises, free, falls);
      if constexpr (kind == Edit::osa) same = hn::OrAnd(same, pass_on(swaps, carry.swap), last);
      const Bits no_rise = pass_on(either_unless(rises, same, falls), carry.no_rise);
      rises = or_and_not(pass_on(same & rises, carry.fall), no_rise, same);
      falls = hn::AndNot(no_rise, same);
    }
  }

  // Each letter of a column changes the distance by these two bits, less 1.
  HWY_INLINE Bits rose() const { return kind == Edit::indel && sliced ? hn::Not(falls) : rises; }
  HWY_INLINE Bits held() const { return kind == Edit::indel ? rose() : hn::Not(falls); }
};

/// Rows against the columns that one vector holds. Many rows share each part of the table of letters.
class LongEdits {
 public:
  struct Row {
    String text;
    Band band;
  };

  LongEdits(Edit kind, Index alphabet) : kind_(kind), offsets_(alphabet) {}

  /// Rows of this many letters in all repay the making of a table, and keep their carries in the cache.
  static constexpr Index best_letters = 8192;

  /// Cuts columns that come in order of falling length into the vectors that take the least time. One of more
  /// than `slice_words` columns is bit-sliced.
  static std::vector<Range> cut(Text text, const std::vector<Index>& columns) {
    constexpr Index sliced_cost = 1, word_cost = 3;  // of a step, as measured
    const auto count = static_cast<Index>(columns.size()), groups = ceil_div(count, slice_words);
    std::vector<Index> costs(groups + word_bits), takes(groups);
    for (Index k = groups; k-- > 0;) {
      const int longest = text[columns[k * slice_words]].length;
      const Index sliced = sliced_cost * longest + costs[k + word_bits];
      costs[k] = lesser(sliced, word_cost * ceil_div(longest, word_bits) + costs[k + 1]);
      takes[k] = costs[k] == sliced ? slice_bits : slice_words;
    }
    std::vector<Range> vectors;
    for (Index first = 0; first < count; first = vectors.back().end)
      vectors.push_back({first, lesser(first + takes[first / slice_words], count)});
    return vectors;
  }

  /// The columns are one vector's.
  void compare(const std::vector<Row>& rows, const std::vector<String>& columns) {
    sliced_ = columns.size() > slice_words;
    if (kind_ == Edit::levenshtein) return compare_as<Edit::levenshtein>(rows, columns);
    kind_ == Edit::indel ? compare_as<Edit::indel>(rows, columns) : compare_as<Edit::osa>(rows, columns);
  }

  /// For each column, its distance from row r, plus its length, less the row's.
  void write_sums(Index r, std::uint32_t* out) const {
    const Slice* const sums = &sums_[r * planes_];
    const SliceTag d;
    if (!sliced_) return hn::Store(sums->load(), d, out);
    for (int bit = 0; bit < word_bits; ++bit) {
      Bits sum = hn::Zero(d);
      for (int plane = planes_; plane-- > 0;)
        sum = hn::OrAnd(sum + sum, hn::ShiftRightSame(sums[plane].load(), bit), hn::Set(d, 1));
      hn::Store(sum, d, out + bit * slice_words);
    }
  }

 private:
  /// The slices that stay in registers, of which AVX2 has 16.
  template <Edit kind, bool sliced>
  static constexpr int held = !sliced                                         ? 2
                              : HWY_TARGET != HWY_AVX2 || kind == Edit::indel ? 8
                              : kind == Edit::osa                             ? 3
                                                                              : 4;
  /// The slices of a table, which then fits the L1 cache for most text.
  template <Edit kind, bool sliced>
  static constexpr int tabled = sliced ? 16 - 16 % held<kind, sliced> : 4;

  template <Edit kind>
  void compare_as(const std::vector<Row>& rows, const std::vector<String>& columns) {
    sliced_ ? compare_in<kind, true>(rows, columns) : compare_in<kind, false>(rows, columns);
  }

  template <Edit kind, bool sliced>
  void compare_in(const std::vector<Row>& rows, const std::vector<String>& columns) {
    constexpr int depth = sliced ? 1 : word_bits, carries = SliceState<kind, sliced>::carries;
    constexpr int count = held<kind, sliced>, slices = tabled<kind, sliced>;
    int longest = 0;
    Index letters = 0;
    for (const String& column : columns) longest = greater(longest, column.length);
    for (const Row& row : rows) letters += row.text.length;
    for (planes_ = 1; sliced && 2 * greater(longest, count) >> planes_ != 0;) ++planes_;
    carries_.assign(letters * carries, Slice{});
    sums_.assign(rows.size() * planes_, Slice{});
    for (int first = 0; first < longest && !call_limits().must_stop(); first += slices * depth) {
      make_table<sliced>(columns, first, slices);
      Slice *carried = carries_.data(), *sums = sums_.data();
      for (const Row& row : rows) {
        for (int k = 0; k < slices && first + k * depth < longest; k += count) {
          const Range met = row.band.rows_for({first + k * depth, first + (k + count) * depth});
          pass<kind, sliced>(row.text.letters, met, &table_[k], carried, sums);
        }
        carried += row.text.length * carries;
        sums += planes_;
      }
    }
  }

  /// The table has `slices` for no letter, as many for any letter, and as many for each letter that occurs.
  template <bool sliced>
  HWY_NOINLINE void make_table(const std::vector<String>& columns, int first, int slices) {
    const int positions = sliced ? slices : slices * word_bits;
    for (const Letter letter : letters_) offsets_[letter] = 0;
    letters_.clear();
    table_.assign(Index{2} * slices, Slice{});
    std::uint32_t* const offsets = offsets_.data();
    Slice* table = table_.data();
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const int count = lesser(columns[c].length - first, positions);
      if (count <= 0) continue;
      const Letter* const letters = columns[c].letters + first;
      const std::size_t word = c % slice_words;
      const std::uint32_t column_bit = 1U << c / slice_words;
      __builtin_prefetch(letters + lesser(columns[c].length - first, 2 * positions));
      for (Index j = 0; j < count; ++j) {
        const Letter letter = letters[j];
        if (HWY_UNLIKELY(offsets[letter] == 0)) table = add_letter(letter, slices);
        table[offsets[letter] + (sliced ? j : j / word_bits)].words[word] |=
            sliced ? column_bit : 1U << j % word_bits;
      }
    }
    for (std::size_t k = 2 * slices; k < table_.size(); k += slices) {
      for (int s = 0; s < slices; ++s) table[slices + s].store(table[slices + s].load() | table[k + s].load());
    }
    offsets[0] = 0;  // a missing string matches nothing
  }

  HWY_NOINLINE Slice* add_letter(Letter letter, int slices) {
    letters_.push_back(letter);
    offsets_[letter] = static_cast<std::uint32_t>(table_.size());
    table_.resize(table_.size() + slices);
    return table_.data();
  }

  template <Edit kind, bool sliced>
  HWY_NOINLINE void pass(const Letter* letters, Range met, const Slice* table, Slice* carried,
                         Slice* sums) const {
    using State = SliceState<kind, sliced>;
    constexpr int count = held<kind, sliced>;
    const Bits zero = hn::Zero(SliceTag());
    const std::uint32_t* const offsets = offsets_.data();
    State states[count];
    const Slice* last = table;
    for (Index i = met.begin; i < met.end; ++i) {
      const Slice* const equal = table + offsets[letters[i]];
      Slice* const at = carried + i * State::carries;
      RowStep carry = {at[0].load(), State::carries > 1 ? at[1].load() : zero,
                       State::carries > 2 ? at[2].load() : zero};
      METRIKOS_EACH(k, count) states[k].step(equal[k].load(), last[k].load(), carry);
      at[0].store(carry.no_rise);
      if constexpr (State::carries > 1) at[1].store(carry.fall);
      if constexpr (State::carries > 2) at[2].store(carry.swap);
      last = equal;
    }
    Bits terms[2 * count];
    METRIKOS_EACH(k, count) {
      const Bits filled = table[tabled<kind, sliced> + k].load();
      terms[2 * k] = states[k].rose() & filled;
      terms[2 * k + 1] = states[k].held() & filled;
    }
    if constexpr (sliced) {
      add_planes<2 * count>(terms, sums, sums + planes_);
    } else {
      METRIKOS_EACH(k, 2 * count) sums->store(sums->load() + hn::PopulationCount(terms[k]));
    }
  }

  /// Adds `count` bits to each counter, whose binary digits are in consecutive planes. A full adder turns two
  /// terms into one of the next plane.
  template <int count>
  HWY_INLINE static void add_planes(Bits* terms, Slice* plane, const Slice* end) {
    if constexpr (count == 1) {
      for (; plane != end; ++plane) {
        const Bits digit = plane->load();
        plane->store(digit ^ terms[0]);
        terms[0] = digit & terms[0];
      }
    } else {
      Bits digit = plane->load();
      METRIKOS_EACH(k, (count + 1) / 2) {
        const Bits a = terms[2 * k], b = 2 * k + 1 < count ? terms[2 * k + 1] : hn::Zero(SliceTag());
        terms[k] = hn::OrAnd(a & b, a ^ b, digit);
        digit = digit ^ (a ^ b);
      }
      plane->store(digit);
      add_planes<(count + 1) / 2>(terms, plane + 1, end);
    }
  }

  Edit kind_;
  bool sliced_ = false;
  int planes_ = 1;
  std::vector<Letter> letters_;         ///< those in the table
  std::vector<std::uint32_t> offsets_;  ///< each letter's place in the table, or 0
  std::vector<Slice> table_, carries_, sums_;
};
