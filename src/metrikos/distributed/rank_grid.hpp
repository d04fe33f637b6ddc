// The ranks as a grid. What goes from any rank to any other travels along a row and then along a column, so a
// rank sends about 2 sqrt(ranks) messages.
#pragma once

#include "metrikos/distributed/communicator.hpp"

namespace metrikos::distributed {

/// Records end to end.
using Words = std::vector<std::uint32_t>;

/// Collective. Sends each record to the rank `to(record)`, and returns those that arrive. A record has
/// `size_of(record)` elements, and both functions take a pointer to its first.
template <class T, class SizeOf, class To>
std::vector<T> send_records(const Communicator& ranks, std::vector<T> data, const SizeOf& size_of,
                            const To& to) {
  if (ranks.size() == 1) return data;
  std::vector<Index> counts(ranks.size()), offsets(ranks.size());
  const T* const end = data.data() + data.size();
  for (const T* record = data.data(); record != end; record += size_of(record))
    counts[to(record)] += size_of(record);
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), Index{0});
  std::vector<T> sorted(data.size());
  for (const T* record = data.data(); record != end; record += size_of(record)) {
    Index& place = offsets[to(record)];
    std::copy_n(record, size_of(record), sorted.begin() + place);
    place += size_of(record);
  }
  data = std::vector<T>();
  return ranks.all_to_all(sorted, counts);
}

struct RankGrid {
  /// Collective. `width` divides the ranks.
  RankGrid(const Communicator& all, int width)
      : all(all), row(all, all.rank() / width), column(all, all.rank() % width) {}

  /// Collective. As send_records(), among all the ranks.
  template <class SizeOf, class To>
  Words route(Words words, const SizeOf& size_of, const To& to) const {
    const auto width = static_cast<unsigned>(row.size());
    words =
        send_records(row, std::move(words), size_of, [&](const auto* record) { return to(record) % width; });
    return send_records(column, std::move(words), size_of,
                        [&](const auto* record) { return to(record) / width; });
  }

  const Communicator& all;
  Communicator row, column;  ///< this rank's
};

}  // namespace metrikos::distributed
