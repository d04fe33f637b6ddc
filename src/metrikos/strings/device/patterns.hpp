// A group of short rows in team scratch: for each letter, the places where each row has it.
#pragma once

#include "metrikos/core/team.hpp"
#include "metrikos/strings/device/blocks.hpp"

namespace metrikos::strings::device {

/// The rows have one length, and at most 256 letters between them. So a table of 257 slots serves any alphabet.
/// A letter of 8 bits is its own slot, and a wider one is looked up in a hash table.
template <class W>
class Patterns {
 public:
  using Word = W;
  static constexpr int most = 32 / sizeof(Word);

  static std::size_t scratch_bytes() {
    return simt::scratch_bytes<unsigned>(planes * slots) + simt::scratch_bytes<unsigned>(buckets);
  }

  METRIKOS_FN Patterns(const simt::Team& team, const List& rows)
      : table_(team.scratch<unsigned>(planes * slots)),
        buckets_(team.scratch<unsigned>(buckets)),
        hashed_(rows.letter_bits > 8) {}

  /// Called by the whole team, when no thread still reads the group before. Rows past the group's are blank.
  METRIKOS_FN void load(const simt::Team& team, const List& rows, Group group) {
    length_ = longest_in(group.bin);
    const int letters = group.bin == missing_bin ? 0 : group.size * length_;
    const auto letter_at = [&](int k) {
      return rows.text(rows.entries[group.first_place + k / length_])[k % length_];
    };
    for (int k = team.rank(); k < planes * slots; k += team.size()) table_[k] = 0;
    if (hashed_) {
      for (int k = team.rank(); k < buckets; k += team.size()) buckets_[k] = 0;
      team.barrier();
      for (int k = team.rank(); k < letters; k += team.size()) insert(letter_at(k), k + 1);
    }
    team.barrier();
    for (int k = team.rank(); k < letters; k += team.size()) {
      const int plane = k / length_ * planes_a_row + k % length_ / 32;
      simt::atomic_or(table_ + plane * slots + slot_of(letter_at(k)), 1U << k % length_ % 32);
    }
    team.barrier();
  }

  METRIKOS_FN int length() const { return length_; }

  METRIKOS_FN int slot_of(Letter letter) const {
    if (!hashed_) return static_cast<int>(letter);
    unsigned bucket = home_of(letter), found = buckets_[bucket];
    while (found >> slot_bits > letter) found = buckets_[++bucket % buckets];
    return found >> slot_bits == letter ? static_cast<int>(found % (1U << slot_bits)) : 0;
  }

  /// A bit for each place where row `r` has the letter of this slot.
  METRIKOS_FN Word places(int r, int slot) const {
    Word word = 0;
    METRIKOS_UNROLL
    for (int k = 0; k < planes_a_row; ++k)
      word |= Word{table_[(r * planes_a_row + k) * slots + slot]} << 32 * k;
    return word;
  }

 private:
  // Words are stored as planes of 32 bits, so that up to 32 different letters are read from different banks.
  static constexpr int planes = 8, planes_a_row = planes / most, slots = 257, slot_bits = 9, buckets = 1024;

  /// Fibonacci hashing: the top 10 bits of the product choose one of the buckets.
  METRIKOS_FN static unsigned home_of(Letter letter) { return letter * 0x9e3779b1U >> 22; }

  /// Linear probing in which the higher letter keeps a bucket and the lower moves on. That needs only an atomic
  /// maximum, and a search can stop at the first lower letter. Of a letter's slots, the highest stays.
  METRIKOS_FN void insert(Letter letter, int slot) const {
    unsigned moving = letter << slot_bits | slot;
    for (unsigned bucket = home_of(letter); moving != 0; ++bucket) {
      const unsigned old = simt::atomic_max(buckets_ + bucket % buckets, moving);
      moving = old >> slot_bits == moving >> slot_bits ? 0 : lesser(old, moving);
    }
  }

  unsigned *table_, *buckets_;
  bool hashed_;
  int length_ = 0;
};

}  // namespace metrikos::strings::device
