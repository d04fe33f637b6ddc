#include "metrikos/points/device/quick_bins.hpp"

#include <algorithm>
#include <utility>

namespace metrikos::points::device {

template <class Real>
QuickTable::QuickTable(const BinTable<Real>& table, int most_runs) {
  const int edges = table.bins().edges;
  if (most_runs == 0) {
    bins = {1, 1, 1, 1, edges};
    entries = {2U * (edges + 1)};
    return;
  }
  const int zeros = table.limits[0] > 0 ? 0 : 1;  // an edge at 0 is below every separation
  std::vector<unsigned> words;
  for (int k = zeros; k < edges; ++k) words.push_back(word_of(table.limits[k]));
  unsigned narrowest = ~0U;
  for (std::size_t k = 1; k < words.size(); ++k) narrowest = lesser(narrowest, words[k] - words[k - 1]);

  // Runs are short enough to part the edges, if the table then still reaches down to a 64th of the last edge's
  // separation. Few pairs are nearer than that.
  const unsigned wanted = lesser(6 * (word_of(Real{2}) - word_of(Real{1})), words.back() - words.front());
  int shift = 18;  // which leaves room for a slot
  while (shift > 4 && 1U << shift > narrowest &&
         (wanted >> (shift - 1)) + 4 <= static_cast<unsigned>(most_runs))
    --shift;
  const Index last = (words.back() >> shift) + 1;
  const Index first = greater<Index>((words.front() >> shift) - 1, last + 1 - most_runs);
  bins = {static_cast<unsigned>(first << shift) + 1, static_cast<unsigned>(last << shift) + 1, shift,
          static_cast<int>(last - first + 1), edges};

  auto next = words.begin();
  for (Index run = first; run <= last; ++run) {
    const auto start = static_cast<unsigned>(run << shift);
    const auto in_run = std::exchange(
        next, std::find_if(next, words.end(), [&](unsigned word) { return word >> shift > run; }));
    const auto below = static_cast<unsigned>(in_run - words.begin() + zeros);
    if (in_run == next) {
      entries.push_back((below << shift) - start);
    } else if (in_run + 1 == next && run > first) {
      entries.push_back(((below + 1) << shift) - *in_run);
    } else {
      entries.push_back((static_cast<unsigned>(edges + 1) << shift) - start);
    }
  }
}

template QuickTable::QuickTable(const BinTable<float>&, int);
template QuickTable::QuickTable(const BinTable<double>&, int);

}  // namespace metrikos::points::device
