// One step of an edit distance, bit-parallel. Included in the namespace of each kind of word: an integer, or a
// vector of them.
//
// The table of distances has a row for each letter of the pattern and a column for each letter of the text.
// Neighbouring entries differ by at most 1, so a column is a bit for each rise and each fall. The steps are
// Myers's and Hyyrö's; Indel's is that of the longest common subsequence. A pattern that is longer than a word
// is taken a word at a time, and each word carries a few bits into the next at every step.

/// Going into a word each is 0 or 1. Coming out it is the word's top bit.
template <class W>
struct Carries {
  W rise, fall, swap;
};

template <Edit kind, class W>
class EditColumn {
 public:
  EditColumn() = default;
  METRIKOS_FN EditColumn(W zero, W ones) : rises_(ones), falls_(zero), same_(zero), last_(zero) {}
  METRIKOS_FN EditColumn(W rises, W falls, W same, W last)
      : rises_(rises), falls_(falls), same_(same), last_(last) {}

  /// Into the pattern's first word.
  METRIKOS_FN static Carries<W> first(W zero, W one) { return {kind == Edit::indel ? zero : one, zero, zero}; }

  /// `equal` has the places in the pattern of the text's next letter.
  METRIKOS_FN Carries<W> step(W equal, const Carries<W>& in, W ones) {
    if constexpr (kind == Edit::indel) {
      const W taken = rises_ & equal, sum = rises_ + taken + in.rise;
      const Carries<W> out = {taken | (rises_ & (sum ^ ones)), in.fall, in.swap};
      rises_ = sum | (rises_ ^ taken);
      return out;
    } else {
      const W free = equal | in.fall, swaps = (same_ ^ ones) & equal;
      const W sum = (free & rises_) + rises_;
      W known = free | falls_;
      if constexpr (kind == Edit::osa) known = known | (((swaps + swaps) | in.swap) & last_);
      same_ = (sum ^ rises_) | known;
      last_ = equal;
      // A scalar step waits for the last one, so it takes the shorter chain. Vectors take the fewer operations.
      const W level = std::is_integral_v<W> ? sum | (known | rises_) : same_ | rises_;
      const W up = falls_ | (level ^ ones), down = same_ & rises_, next_up = (up + up) | in.rise;
      rises_ = (down + down) | in.fall | ((same_ | next_up) ^ ones);
      falls_ = next_up & same_;
      return {up, down, swaps};
    }
  }

  // The distance is the text's length, plus the rises, less the falls, among the pattern's letters.
  METRIKOS_FN W rises() const { return rises_; }
  METRIKOS_FN W falls(W ones) const { return kind == Edit::indel ? rises_ ^ ones : falls_; }
  METRIKOS_FN W same() const { return same_; }

 private:
  W rises_, falls_;
  W same_, last_;  ///< where the diagonal did not rise, and the last step's `equal`
};
