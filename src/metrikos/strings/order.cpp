// A search can list millions of pairs, and then comparison sorts would take longer than finding them.
#include "metrikos/strings/order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "metrikos/core/huge_pages.hpp"
#include "metrikos/strings/bits.hpp"

namespace metrikos::strings {
namespace {

struct Before {
  bool distances;

  bool operator()(const Match& a, const Match& b) const {
    return a.i != b.i ? a.i < b.i : a.score != b.score ? (a.score < b.score) == distances : a.j < b.j;
  }
};

constexpr auto by_row = [](const Match& a, const Match& b) { return a.i < b.i; };

/// Sorts one row's matches by a radix sort from the highest digit down: of the score, and among equal scores of
/// j. It is stable, and the scan lists most pairs of one score in order of j, so one pass is usually enough.
class RowSorter {
 public:
  explicit RowSorter(Before before) : before_(before) {}

  void sort(Match* begin, Match* end) {
    constexpr Index shortest_for_radix = 24, most_digits = 1024;
    if (std::is_sorted(begin, end, before_)) return;
    if (end - begin < shortest_for_radix) return std::sort(begin, end, before_);
    Match low = *begin, high = *begin;
    for (const Match* match = begin; match != end; ++match) {
      low = {0, lesser(low.j, match->j), lesser(low.score, match->score)};
      high = {0, greater(high.j, match->j), greater(high.score, match->score)};
    }
    const Index digits = lesser<Index>(end - begin, most_digits);
    if (low.score == high.score) {
      const int shift = bits_for((high.j - low.j) / digits);
      return split(begin, end, digits, [=](const Match& match) { return (match.j - low.j) >> shift; });
    }
    const double best = before_.distances ? low.score : high.score,
                 worst = before_.distances ? high.score : low.score;
    const double scale = static_cast<double>(digits - 1) / (worst - best);
    split(begin, end, digits,
          [=](const Match& match) { return static_cast<Index>((match.score - best) * scale); });
  }

 private:
  template <class DigitOf>
  void split(Match* begin, Match* end, Index digits, DigitOf digit_of) {
    const std::size_t first = ends_.size();
    ends_.resize(first + digits);
    spare_.assign(begin, end);
    Index* const places = ends_.data() + first;
    for (const Match& match : spare_) ++places[digit_of(match)];
    std::exclusive_scan(places, places + digits, places, Index{0});
    for (const Match& match : spare_) begin[places[digit_of(match)]++] = match;
    for (Index digit = 0, start = 0; digit < digits; start = ends_[first + digit++]) {
      if (const Index stop = ends_[first + digit]; stop - start > 1) sort(begin + start, begin + stop);
    }
    ends_.resize(first);
  }

  Before before_;
  std::vector<Match> spare_;
  std::vector<Index> ends_;  ///< of the digits' runs, for each level of the recursion
};

/// Calls `take(match)` for this range of the lists' matches, end to end.
template <class Take>
void for_matches(const MatchLists& lists, Range range, const Take& take) {
  for (const std::vector<Match>& list : lists) {
    const auto size = static_cast<Index>(list.size());
    for (Index k = greater<Index>(range.begin, 0), end = lesser(range.end, size); k < end; ++k) take(list[k]);
    range = {range.begin - size, range.end - size};
  }
}

/// A counting sort by i, and then a sort of each row. Rows that have few matches are taken several together.
std::vector<Match> sorted_matches(const Threads& threads, MatchLists lists, Range rows, Before before) {
  const Index size = count_matches(lists), parts = threads.parts_for(size);
  if (size == 0) return {};
  const int shift =
      bits_for(rows.size() * parts / (2 * size));  // so that the counts take less room than the matches
  const auto bin_of = [first = rows.begin, shift](const Match& match) { return (match.i - first) >> shift; };
  const Index bins = ((rows.size() - 1) >> shift) + 1;

  std::vector<Index> places(parts * bins);
  threads.for_parts("metrikos::strings::count_rows", size, [&](Index part, Range range) {
    for_matches(lists, range,
                [counts = &places[part * bins], bin_of](const Match& match) { ++counts[bin_of(match)]; });
  });
  for (Index bin = 0, next = 0; bin < bins; ++bin) {
    for (Index part = 0; part < parts; ++part) next += std::exchange(places[part * bins + bin], next);
  }
  std::vector<Match> all;
  all.reserve(size);
  advise_huge_pages(all.data(), size * sizeof(Match));
  all.resize(size);
  threads.for_parts("metrikos::strings::group_rows", size, [&](Index part, Range range) {
    for_matches(lists, range, [out = all.data(), next = &places[part * bins], bin_of](const Match& match) {
      out[next[bin_of(match)]++] = match;
    });
  });

  const Index* const ends = &places[(parts - 1) * bins];
  const Index tasks = parts == 1 ? 1 : 16 * parts;
  threads.for_each("metrikos::strings::sort_rows", tasks, [&](Index task) {
    for (std::size_t k = task; k < lists.size(); k += tasks) lists[k] = std::vector<Match>();
    const Range own = even_part(size, task, tasks);  // it takes the bins that end here
    RowSorter sorter(before);
    for (const Index* end = std::upper_bound(ends, ends + bins, own.begin);
         end != ends + bins && *end <= own.end; ++end) {
      Match *row = all.data() + (end == ends ? 0 : end[-1]), *const last = all.data() + *end;

      if (shift > 0) std::sort(row, last, by_row);
      for (Match* next = row; row != last; row = next) {
        next = shift > 0 ? std::upper_bound(row, last, *row, by_row) : last;
        sorter.sort(row, next);
      }
    }
  });
  return all;
}

void keep_first(std::vector<Match>& matches, std::optional<Index> top_k) {
  if (!top_k) return;
  Index kept = 0;
  for (const Match& match : matches) {
    if (kept < *top_k || matches[kept - *top_k].i != match.i) matches[kept++] = match;
  }
  matches.resize(kept);
}

}  // namespace

Index count_matches(const MatchLists& lists) {
  Index count = 0;
  for (const std::vector<Match>& list : lists) count += static_cast<Index>(list.size());
  return count;
}

MatchLists joined(std::vector<MatchLists> tasks) {
  MatchLists all;
  for (MatchLists& lists : tasks) std::move(lists.begin(), lists.end(), std::back_inserter(all));
  return all;
}

Matches merged(const Threads& threads, Unordered lists, Range rows, std::optional<Index> top_k) {
  if (!lists) return std::nullopt;
  const Before before = {false};
  const bool is_sorted =
      lists->size() == 1 && std::is_sorted(lists->front().begin(), lists->front().end(), before);
  std::vector<Match> all =
      is_sorted ? std::move(lists->front()) : sorted_matches(threads, std::move(*lists), rows, before);
  keep_first(all, top_k);
  return all;
}

void keep_best(std::vector<Match>& matches, std::optional<Index> top_k, bool distances) {
  constexpr std::size_t longest_compared = 256;
  const Before before = {distances};
  if (matches.size() <= longest_compared) {
    std::sort(matches.begin(), matches.end(), before);
  } else if (!std::is_sorted(matches.begin(), matches.end(), before)) {
    const auto [low, high] = std::minmax_element(matches.begin(), matches.end(), by_row);
    const Range rows = {low->i, high->i + 1};
    MatchLists lists(1);
    lists[0].swap(matches);
    matches = sorted_matches({}, std::move(lists), rows, before);
  }
  keep_first(matches, top_k);
}

}  // namespace metrikos::strings
