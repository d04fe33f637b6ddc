// The lists as a GPU reads them: sorted by length, with their letters packed into words.
#pragma once

#include <array>
#include <cstddef>

#include "metrikos/strings/bits.hpp"
#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings::device {

/// A string of up to this many letters has a bit for each in a register.
constexpr int longest_short = 128;

/// The columns that a team scores at once against short rows.
constexpr int chunk_size = 256;

/// Strings are sorted into bins: the missing ones, one for each short length, and then eight to an octave. Ten
/// octaves above longest_short reach past longest_string.
constexpr int missing_bin = 0, first_long_bin = longest_short + 2, bin_count = first_long_bin + 80;

METRIKOS_FN constexpr int bin_of(int length) {
  if (length <= longest_short) return length + 1;
  int octave = 0;
  while ((length - 1) >> octave >= 2 * longest_short) ++octave;
  return first_long_bin + 8 * octave + ((length - 1) >> (octave + 4)) - 8;
}
static_assert(bin_of(longest_string) < bin_count);

METRIKOS_FN constexpr int longest_in(int bin) {
  if (bin < first_long_bin) return bin == missing_bin ? 1 : bin - 1;
  return (9 + (bin - first_long_bin) % 8) << (4 + (bin - first_long_bin) / 8);
}

METRIKOS_FN constexpr int shortest_in(int bin) {
  return bin < first_long_bin ? longest_in(bin) : longest_in(bin - 1) + 1;
}

/// Bounds on the lengths in the bin of a string of this length, which are quicker to find than the bin.
METRIKOS_FN int shortest_near(int length) { return length <= longest_short ? length : length - length / 8; }
METRIKOS_FN int longest_near(int length) { return length <= longest_short ? length : length + length / 8; }

METRIKOS_FN int letters_per_word(int letter_bits) { return 8 >> letter_bits / 16; }

/// A string whose letters have 8, 16 or 32 bits each, from the start of a word.
struct Packed {
  const std::uint64_t* words;
  int length, letter_bits;

  METRIKOS_FN Letter mask() const { return ~Letter{0} >> (32 - letter_bits); }

  METRIKOS_FN Letter operator[](int k) const {
    const auto bit = static_cast<unsigned>(k * letter_bits);
    return static_cast<Letter>(words[bit / 64] >> bit % 64) & mask();
  }

  /// Calls `take(k, letter)` for the first `count` letters, with one load for each word.
  template <class Take>
  METRIKOS_FN void for_each(int count, const Take& take) const {
    const int per_word = letters_per_word(letter_bits);
    const std::uint64_t* next = words;
    for (int k = 0; k < count;) {
      std::uint64_t word = *next++;
      const int end = lesser(k + per_word, count);
      METRIKOS_NO_UNROLL
      do {
        take(k, static_cast<Letter>(word) & mask());
        word >>= letter_bits;
      } while (++k < end);
    }
  }
};

struct alignas(16) Entry {
  Index first_word;
  int length;
  unsigned index;  ///< in the caller's list
};

/// A list in the kernels' memory. A string's place is its rank by bin, and then by index.
struct List {
  const Entry* entries;  ///< by place
  const std::uint64_t* words;
  const unsigned* bin_starts;
  const unsigned* by_chunk;  ///< the places of each chunk of consecutive indices, in rising order
  int size, letter_bits;
  /// Only for Jaro with long rows: each string's letters as keys, sorted. See sorted_letters.hpp.
  const std::int64_t* sorted = nullptr;

  METRIKOS_FN Packed text(const Entry& entry) const {
    return {words + entry.first_word, entry.length, letter_bits};
  }
  METRIKOS_FN Index first_letter(const Entry& entry) const {
    return entry.first_word * letters_per_word(letter_bits);
  }
};

/// The layout of a list's image. It stays on the host, to plan launches.
class Arrangement {
 public:
  /// Throws InputError for a list of 2^31 strings or more.
  Arrangement(const StringSet& set, Index alphabet);

  /// The size of the list's image, a multiple of 16.
  Index bytes() const;
  /// The letters that the words have room for.
  Index padded_letters() const { return words_ * letters_per_word(letter_bits_); }
  /// Writes the image to host memory.
  void write(const StringSet& set, std::byte* image) const;
  /// The list whose image is, or will be, at this address.
  List list_at(const std::byte* image) const;

  /// The places of the strings in these bins.
  Range places(Range bins) const { return {bin_starts_.at(bins.begin), bin_starts_.at(bins.end)}; }
  /// The places of the strings in this bin that have these indices.
  Range places(int bin, Range indices) const;

 private:
  Index size() const { return static_cast<Index>(indices_.size()); }

  int letter_bits_;
  Index words_ = 0;
  std::array<unsigned, bin_count + 1> bin_starts_ = {};
  std::vector<unsigned> indices_;  ///< by place
};

/// A list's image in host memory. Its letters are renumbered, so that they take as few bits as they can.
struct Image {
  /// For the columns. It leaves a number for the letters that only rows have.
  explicit Image(StringSet set);
  Image(StringSet rows, const Image& columns);

  std::vector<Letter> numbers;
  Index alphabet;
  Arrangement arrangement;
  std::vector<Entry> bytes;  ///< Entries for their alignment

 private:
  void write(const StringSet& set);
};

}  // namespace metrikos::strings::device
