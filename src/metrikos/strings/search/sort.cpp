#include "metrikos/strings/search/sort.hpp"

#include <utility>

namespace metrikos::strings::search {

void sort_by_key(const Threads& threads, KeyedValues& items, Range bits) {
  constexpr Index widest_digit = 11;  // the lines that a pass writes to stay in the L2 cache
  const Index size = items.keys.size(), parts = threads.parts_for(size);
  const Index passes = size < 2 ? 0 : ceil_div(bits.size(), std::clamp<Index>(bits_for(size), 4, widest_digit));
  KeyedValues sorted(passes > 0 ? size : 0);
  for (Index pass = 0; pass < passes; ++pass) {
    const Range digit = even_part(bits.size(), pass, passes);
    const Index digits = Index{1} << digit.size();
    const auto digit_of = [shift = bits.begin + digit.begin, mask = digits - 1](std::uint64_t key) {
      return key >> shift & mask;
    };
    std::vector<Index> places(parts * digits);
    threads.for_parts("metrikos::strings::count_digits", size, [&](Index part, Range range) {
      Index* const counts = places.data() + part * digits;
      const std::uint64_t* const keys = items.keys.data();
      const auto own_digit_of = digit_of;  // a copy that the stores cannot alias
      for (Index k = range.begin; k < range.end; ++k) ++counts[own_digit_of(keys[k])];
    });
    for (Index value = 0, next = 0; value < digits; ++value) {
      for (Index part = 0; part < parts; ++part) next += std::exchange(places[part * digits + value], next);
    }
    threads.for_parts("metrikos::strings::scatter_digits", size, [&](Index part, Range range) {
      Index* const next = places.data() + part * digits;
      const auto own_digit_of = digit_of;
      for (Index k = range.begin; k < range.end; ++k) {
        const Index place = next[own_digit_of(items.keys[k])]++;
        sorted.keys[place] = items.keys[k];
        sorted.values[place] = items.values[k];
      }
    });
    std::swap(items, sorted);
  }
}

}  // namespace metrikos::strings::search
