#include "metrikos/strings/device/lists.hpp"

#include <algorithm>
#include <numeric>

#include "metrikos/core/error.hpp"

namespace metrikos::strings::device {
namespace {

int bin_of(String string) { return is_missing(string) ? missing_bin : device::bin_of(string.length); }

Index words_for(String string, int letter_bits) { return ceil_div(Index{string.length} * letter_bits, 64); }

template <int letter_bits>
void pack(String string, std::uint64_t* words) {
  constexpr int per_word = 64 / letter_bits;
  for (int first = 0; first < string.length; first += per_word) {
    std::uint64_t word = 0;
    for (int k = lesser(first + per_word, string.length) - 1; k >= first; --k)
      word = word << letter_bits | string.letters[k];
    *words++ = word;
  }
}

}  // namespace

Arrangement::Arrangement(const StringSet& set, Index alphabet)
    : letter_bits_(alphabet <= 1 << 8    ? 8
                   : alphabet <= 1 << 16 ? 16
                                         : 32) {
  if (set.size() > std::numeric_limits<int>::max() - chunk_size)
    throw InputError("a device takes lists of fewer than 2^31 strings");
  const Text text = set.text();
  for (Index i = 0; i < set.size(); ++i) {
    ++bin_starts_[bin_of(text[i]) + 1];
    words_ += words_for(text[i], letter_bits_);
  }
  std::partial_sum(bin_starts_.begin(), bin_starts_.end(), bin_starts_.begin());
  indices_.resize(set.size());
  auto next = bin_starts_;
  for (Index i = 0; i < set.size(); ++i) indices_[next[bin_of(text[i])]++] = static_cast<unsigned>(i);
}

Index Arrangement::bytes() const {
  const auto bytes = size() * (sizeof(Entry) + sizeof(unsigned)) + words_ * 8 + sizeof bin_starts_;
  return ceil_div(static_cast<Index>(bytes), 16) * 16;
}

List Arrangement::list_at(const std::byte* image) const {
  const auto* const entries = reinterpret_cast<const Entry*>(image);
  const auto* const words = reinterpret_cast<const std::uint64_t*>(entries + size());
  const auto* const bin_starts = reinterpret_cast<const unsigned*>(words + words_);
  return {entries, words, bin_starts, bin_starts + bin_starts_.size(), static_cast<int>(size()), letter_bits_};
}

void Arrangement::write(const StringSet& set, std::byte* image) const {
  const List list = list_at(image);
  std::copy(bin_starts_.begin(), bin_starts_.end(), const_cast<unsigned*>(list.bin_starts));
  std::vector<int> filled(ceil_div(size(), chunk_size));
  const auto pack_letters = letter_bits_ == 8 ? pack<8> : letter_bits_ == 16 ? pack<16> : pack<32>;
  Index word = 0;
  for (unsigned place = 0; place < indices_.size(); ++place) {
    const unsigned index = indices_[place], chunk = index / chunk_size;
    const String string = set.text()[index];
    const_cast<Entry*>(list.entries)[place] = {word, string.length, index};
    const_cast<unsigned*>(list.by_chunk)[chunk * chunk_size + filled[chunk]++] = place;
    pack_letters(string, const_cast<std::uint64_t*>(list.words) + word);
    word += words_for(string, letter_bits_);
  }
}

Range Arrangement::places(int bin, Range indices) const {
  const auto begin = indices_.begin() + bin_starts_.at(bin), end = indices_.begin() + bin_starts_.at(bin + 1);
  return {std::lower_bound(begin, end, indices.begin) - indices_.begin(),
          std::lower_bound(begin, end, indices.end) - indices_.begin()};
}

Image::Image(StringSet set) : alphabet(set.renumber(numbers) + 1), arrangement(set, alphabet) { write(set); }

Image::Image(StringSet rows, const Image& columns)
    : numbers(columns.numbers), alphabet(rows.renumber(numbers, true)), arrangement(rows, alphabet) {
  write(rows);
}

void Image::write(const StringSet& set) {
  bytes.resize(arrangement.bytes() / sizeof(Entry));
  arrangement.write(set, reinterpret_cast<std::byte*>(bytes.data()));
}

}  // namespace metrikos::strings::device
