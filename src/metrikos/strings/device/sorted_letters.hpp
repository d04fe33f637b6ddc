// Sorts each string's letters, for the scorers of long pairs.
#pragma once

#include "metrikos/core/sort.hpp"
#include "metrikos/strings/bits.hpp"
#include "metrikos/strings/device/lists.hpp"

namespace metrikos::strings::device {

/// A key is a letter, shifted by this, plus its position.
constexpr int position_bits = 32;

/// Orders the letters by string and then by value. The padding of a string's last word goes last.
struct KeyLetters {
  List list;
  Letter padding;
  int letter_bits;
  std::uint64_t* keys;
  std::uint32_t* positions;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    const int place =
        partition_point(0, list.size, [&](int p) { return list.first_letter(list.entries[p]) <= k; }) - 1;
    const Entry entry = list.entries[place];
    const auto position = static_cast<int>(k - list.first_letter(entry));
    keys[k] = static_cast<std::uint64_t>(place) << letter_bits |
              (position < entry.length ? list.text(entry)[position] : padding);
    positions[k] = position;
  }
};

struct JoinPositions : KeyLetters {
  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    keys[k] = (keys[k] & low_bits<std::uint64_t>(letter_bits)) << position_bits | positions[k];
  }
};

/// Returns what List::sorted holds, in the workspace's buffer `label`.
inline const std::int64_t* sort_letters(const ExecutionSpace& space, Workspace& workspace,
                                        const std::string& label, const List& list, Index padded_letters,
                                        Index alphabet) {
  const auto keys = workspace.get<std::uint64_t>(label, padded_letters);
  const auto positions = workspace.get<std::uint32_t>("strings::positions", padded_letters);
  const KeyLetters key{list, static_cast<Letter>(alphabet), bits_for(alphabet), keys.data(), positions.data()};
  simt::for_each(space, "metrikos::strings::key_letters", padded_letters, key);
  simt::sort_by_key(space, workspace, keys, positions, {0, key.letter_bits + bits_for(list.size)});
  simt::for_each(space, "metrikos::strings::join_positions", padded_letters, JoinPositions{key});
  return reinterpret_cast<const std::int64_t*>(keys.data());
}

}  // namespace metrikos::strings::device
