// Keeps the pairs that reach a threshold, or each row's best k, while a team scores its tiles.
#pragma once

#include "metrikos/core/team.hpp"
#include "metrikos/strings/criterion.hpp"
#include "metrikos/strings/device/blocks.hpp"

namespace metrikos::strings::device {

struct alignas(16) Found {
  double score;
  unsigned i, j;

  /// Whether this comes first in a row's list.
  METRIKOS_FN bool beats(const Found& other) const {
    return score > other.score || (score == other.score && j < other.j);
  }
};

using Counter = unsigned long long;

/// All that the host reads before it fetches the result.
struct Totals {
  Counter found;        ///< stored or not
  Counter kept;         ///< of those, the ones among their row's best k
  Counter longest_row;  ///< the most found for one row
};

/// The pairs that a search has found, in no order.
struct Findings {
  Found* found;
  Counter room;
  Totals* totals;
  unsigned* row_counts;
  unsigned first_row;

  METRIKOS_FN void add(const Found& pair) const {
    const Counter place = simt::atomic_add(&totals->found, 1);
    if (place >= room) return;
    found[place] = pair;
    simt::atomic_add(row_counts + (pair.i - first_row), 1);
  }
};

/// Called by a whole warp. Moves the best `k` of `size` pairs of one row to the front, and returns the worst of
/// them. It is a quickselect that only counts until it has found that pair.
METRIKOS_FN Found keep_best_of(const simt::Team& team, Found* list, unsigned size, unsigned k) {
  // A pivot is drawn as the pair whose place has the lowest hash. The hash is a product, which can be undone.
  constexpr unsigned hash = 0x9e3779b1U, inverse = 0x0e8b2f51U;
  static_assert(hash * inverse == 1);
  struct Split {
    unsigned better, better_pivot, worse_pivot;
  };
  Found too_good = {2, 0, 0}, too_bad = {-1, 0, 0}, pivot = list[0];
  for (;;) {
    Split split = {0, ~0U, ~0U};
    for (unsigned place = team.lane(); place < size; place += team.lanes()) {
      const Found pair = list[place];
      if (pair.beats(pivot)) {
        ++split.better;
        if (too_good.beats(pair)) split.better_pivot = lesser(split.better_pivot, place * hash);
      } else if (pair.j != pivot.j && pair.beats(too_bad)) {
        split.worse_pivot = lesser(split.worse_pivot, place * hash);
      }
    }
    split = simt::warp_reduce(team, split, [](Split x, Split y) {
      return Split{x.better + y.better, lesser(x.better_pivot, y.better_pivot),
                   lesser(x.worse_pivot, y.worse_pivot)};
    });
    if (split.better == k - 1) break;
    if (split.better >= k) {
      too_bad = pivot;
    } else {
      too_good = pivot;
    }
    pivot = list[(split.better >= k ? split.better_pivot : split.worse_pivot) * inverse];
  }
  for (unsigned first = 0, kept = 0; kept < k; first += team.lanes()) {
    const unsigned place = first + team.lane();
    const Found pair = list[lesser(place, size - 1)];
    const bool stays = place < size && !pivot.beats(pair);
    const simt::LaneMask keeps = team.ballot(stays);
    team.warp_barrier();
    if (stays) list[kept + simt::count_below(team, keeps)] = pair;
    kept += simt::count_bits(keeps);
  }
  team.warp_barrier();
  return pivot;
}

/// What a search is for.
struct Wanted {
  Pairs pairs;
  Criterion criterion;
  unsigned top_k;  ///< 0 takes every pair that meets the criterion
  /// Under top-k, each team has a shortlist of `shortlist_size` for each row of its group.
  Found* shortlists;
  Index shortlist_size;
  double slope = 0;  ///< for first_column()
};

/// A team's selection for one group. Under top-k, pairs go to the row's shortlist. When that holds 2k, it is
/// cut to the best k, and the worst of those becomes the bar that later pairs must beat.
///
/// Teams that share a row do not share their bars. So how many pairs they hand over does not depend on timing,
/// and a repeated call never needs larger buffers.
class Selector {
 public:
  static std::size_t scratch_bytes() {
    return simt::scratch_bytes<Found>(largest_group) + 3 * simt::scratch_bytes<float>(largest_group);
  }

  METRIKOS_FN Selector(const simt::Team& team, const Wanted& wanted, const Findings& findings, int height)
      : wanted_(wanted),
        findings_(findings),
        bars_(team.scratch<Found>(largest_group)),
        floors_(team.scratch<float>(largest_group)),
        sizes_(team.scratch<unsigned>(largest_group)),
        lengths_(team.scratch<int>(largest_group)),
        shortlists_(wanted.shortlists + team.index() * height * wanted.shortlist_size) {}

  /// Called by the whole team. It ends with a barrier.
  METRIKOS_FN void begin(const simt::Team& team, const List& rows, Group group) {
    rows_ = group.size;
    for (int r = team.rank(); r < largest_group; r += team.size()) {
      sizes_[r] = 0;
      floors_[r] = 2;
      if (r >= rows_) continue;
      const Entry row = rows.entries[group.first_place + r];
      lengths_[r] = row.length;
      set_bar(r, {0, row.index, ~0U});
    }
    team.barrier();
  }

  /// For each row, a score that no wanted pair is below. It is 2 past the group's rows.
  METRIKOS_FN const float* floors() const { return floors_; }

  /// Whether no row wants a pair that scores at most `bound`.
  METRIKOS_FN bool rules_out(float bound) const {
    METRIKOS_NO_UNROLL
    for (int r = 0; r < rows_; ++r) {
      if (bound >= floors_[r]) return false;
    }
    return true;
  }

  /// No pair with a lower j is wanted.
  METRIKOS_FN unsigned first_index() const {
    return static_cast<unsigned>(first_column(wanted_.pairs, wanted_.slope, bars_[0].i));
  }

  METRIKOS_FN void put(int r, const Entry& column, double score) const {
    if (r >= rows_) return;
    const Found bar = bars_[r];
    const Found pair = {wanted_.criterion.merit(score, lengths_[r], column.length), bar.i, column.index};
    if (!pair.beats(bar) || !is_listed(wanted_.pairs, pair.i, pair.j)) return;
    if (wanted_.top_k == 0) return findings_.add(pair);
    shortlist(r)[simt::atomic_add(sizes_ + r, 1)] = pair;
  }

  /// Called by the whole team after each tile, so a shortlist needs room for 2k pairs and a tile's width.
  METRIKOS_FN void end_tile(const simt::Team& team) const {
    if (wanted_.top_k > 0) cut(team, 2 * wanted_.top_k);
  }

  /// Called by the whole team. Hands over the shortlists.
  METRIKOS_FN void end(const simt::Team& team) const {
    if (wanted_.top_k == 0) return;
    cut(team, wanted_.top_k + 1);
    for (int r = team.warp(); r < rows_; r += team.warps()) {
      for (unsigned k = team.lane(); k < sizes_[r]; k += team.lanes()) findings_.add(shortlist(r)[k]);
    }
  }

 private:
  METRIKOS_FN Found* shortlist(int r) const { return shortlists_ + r * wanted_.shortlist_size; }

  METRIKOS_FN void set_bar(int r, Found bar) const {
    bars_[r] = bar;
    const double floor = wanted_.criterion.from(bar.score).floor(lengths_[r]);
    floors_[r] = static_cast<float>(floor) * (1 - 1e-6F);  // the conversion may round up
  }

  /// Cuts each shortlist that holds `full` pairs or more. A warp takes a row.
  METRIKOS_FN void cut(const simt::Team& team, unsigned full) const {
    team.barrier();
    for (int r = team.warp(); r < rows_; r += team.warps()) {
      if (sizes_[r] < full) continue;
      const Found worst = keep_best_of(team, shortlist(r), sizes_[r], wanted_.top_k);
      if (team.lane() > 0) continue;
      sizes_[r] = wanted_.top_k;
      set_bar(r, worst);
    }
    team.barrier();
  }

  const Wanted& wanted_;
  const Findings& findings_;
  Found* bars_;
  float* floors_;
  unsigned* sizes_;
  int* lengths_;
  Found* shortlists_;
  int rows_ = 0;
};

}  // namespace metrikos::strings::device
