#include <algorithm>

#include "metrikos/strings/cpu/panels.hpp"
#include "metrikos/strings/jaro/formula.hpp"

namespace metrikos::strings {

__attribute__((noinline)) Lanes* TableMaker::add_slot(Letter letter) {
  built_.letters.push_back(letter);
  slots_[letter] = static_cast<std::uint16_t>(built_.letters.size());
  built_.places.emplace_back();
  return built_.places.data();
}

template <class T, int words>
void TableMaker::fill(const Strip& strip, Text text) {
  constexpr int bits = 8 * sizeof(T), lanes = strip_bits / bits / words;
  const auto ones = [](int count) {
    return count >= bits ? static_cast<T>(~T{0}) : static_cast<T>((T{1} << count) - 1);
  };
  built_.letters.clear();
  built_.places.assign(1, Lanes{});
  std::uint16_t* const slots = slots_.data();
  Lanes* places = built_.places.data();
  String columns[lanes] = {};
  for (std::size_t lane = 0; lane < strip.columns.size(); ++lane) {
    if (strip.columns[lane] < 0) continue;
    columns[lane] = text[strip.columns[lane]];
    for (const int k : {0, columns[lane].length / 2, columns[lane].length})
      __builtin_prefetch(columns[lane].letters + k);
  }
  for (int lane = 0; lane < lanes; ++lane) {
    const String column = columns[lane];
    const int count = column.length;
    for (int word = 0; word < words && !is_missing(column); ++word) {
      T bit = 1;
      for (int i = word * bits, end = lesser(count, i + bits); i < end; ++i, bit += bit) {
        const Letter letter = column.letters[i];
        if (__builtin_expect(slots[letter] == 0, 0)) places = add_slot(letter);
        places[slots[letter]].as<T>()[word * lanes + lane] |= bit;
      }
    }
    const int window = window_of(column.length, 0);
    built_.reach.as<T>()[lane] = static_cast<T>(window);
    built_.first_window.as<T>()[lane] = ones(window + 1);
    built_.filled.as<T>()[lane] = ones(count);
    built_.lengths[lane] = static_cast<float>(column.length);
  }
  for (int lane = 0; lane < lanes; ++lane)
    built_.inverse_lengths[lane] = 1 / greater(built_.lengths[lane], 1.0F);
}

const StripTable& TableMaker::use(const Strip& strip, Text text) {
  for (const Letter letter : in_use_->letters) slots_[letter] = 0;
  in_use_ = strip.table ? strip.table.get() : &built_;
  if (strip.table) {
    std::uint16_t slot = 0;
    for (const Letter letter : in_use_->letters) slots_[letter] = ++slot;
    return *in_use_;
  }
  switch (strip.lane_bits) {
    case 16: fill<std::uint16_t, 1>(strip, text); break;
    case 32: fill<std::uint32_t, 1>(strip, text); break;
    case 64: fill<std::uint64_t, 1>(strip, text); break;
    default: fill<std::uint64_t, 2>(strip, text);
  }
  return built_;
}

void keep_tables(Panel& panel, const StringSet& columns) {
  TableMaker maker(columns.alphabet());
  for (Strip& strip : panel.strips) {
    const StripTable& table = maker.use(strip, columns.text());
    if (table.letters.size() <= most_kept_letters) strip.table = std::make_shared<StripTable>(table);
  }
}

}  // namespace metrikos::strings
