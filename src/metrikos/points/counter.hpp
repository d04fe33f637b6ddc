// Accumulates the pair histogram of any number of trees. Each back end's subclass launches the kernels.
#pragma once

#include <algorithm>

#include "metrikos/numerics/double_double.hpp"
#include "metrikos/points/forest.hpp"

namespace metrikos::points {

/// Whether the cell kernel is the one to use for points within these bounds.
template <class Real>
bool prefers_cells(const Plan& plan, const Bounds<Real>& bounds);

/// Two trees whose pairs are to be counted.
template <class Real>
struct TreePair {
  const Cells<Real>*a, *b;
  int patch_a = -1, patch_b = -1;
  Index start = 0;  ///< the offset of its cells of `a` among those of all pairs in the list
  Index first = 0;  ///< its cells are numbered from this one
};

/// Adds a histogram of the same size, or an empty one.
void add_to(Tally& sum, const Tally& term);

struct FilledBin {
  Index bin, pairs;
  double weight;  ///< 0 without weights
};

/// The kernel is the cell kernel when both sets are sorted. Real is double unless the plan is plain.
template <class Real>
class Counter {
 public:
  virtual ~Counter() = default;
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;

  /// Each tree of `a` with each of `b`; if `a` is `b`, each unordered pair once. Of the cells of `a` it takes
  /// `first`, `first + stride`, and so on.
  void add(const Forest<Real>& a, const Forest<Real>& b, Index first = 0, Index stride = 1,
           const Progress& progress = {});
  /// The same for a list of trees, none of them empty.
  void add(std::vector<TreePair<Real>> pairs, Index first = 0, Index stride = 1, const Progress& progress = {});

  /// The trees that add() would pair.
  std::vector<TreePair<Real>> pairs_of(const Forest<Real>& a, const Forest<Real>& b) const;
  /// Counts `total` cells in one launch. Each run has set its `first` and its `start`.
  void add_runs(std::vector<TreePair<Real>> runs, Index stride, Index total);
  /// Adds what tally() gave in an earlier run, or an empty one.
  void include(Tally earlier) { earlier_ = std::move(earlier); }

  /// All pairs, and then for each of the plan's patches those that have a point in it.
  Tally tally();
  /// The bins that have pairs, in any order, for a plan with no patches. The counter is then empty.
  virtual std::vector<FilledBin> take_filled();
  /// Later pairs are counted in this plan's box. Its other options must be those of the first.
  void set_box(const Plan& plan);

  /// Whether any pair from these two boxes could be counted.
  bool may_have_pairs(const Bounds<Real>& a, const Bounds<Real>& b) const;

 protected:
  /// The work of one add().
  struct Schedule {
    std::vector<TreePair<Real>> pairs;
    Index first, stride;

    Kernel kernel() const {
      return pairs[0].a->is_sorted() && pairs[0].b->is_sorted() ? Kernel::cells : Kernel::all_pairs;
    }
    const char* label() const {
      return kernel() == Kernel::cells ? "metrikos::points::cells" : "metrikos::points::all_pairs";
    }
  };

  Counter(const Context& context, const Plan& plan);

  /// May swap the two trees. It is called only if all cells are counted, with no stride.
  virtual void orient(TreePair<Real>& /*pair*/) const {}
  /// Counts a range of the pairs' cells, joined in order, and waits.
  virtual void count(const Schedule& schedule, Range cells) = 0;
  /// Afterwards the totals hold all that was counted.
  virtual void finish() {}

  /// Calls `body(pair, task)` for each pair that has some of these cells.
  template <class Body>
  void for_each_task(const Schedule& schedule, Range cells, const Bins<Real>& bins, const Body& body) const {
    const auto end = schedule.pairs.end();
    auto pair = std::partition_point(schedule.pairs.begin(), end,
                                     [&](const TreePair<Real>& p) { return p.start <= cells.begin; });
    for (--pair; pair != end && pair->start < cells.end; ++pair) {
      const Range overlap = {greater(cells.begin, pair->start),
                             pair + 1 == end ? cells.end : lesser(cells.end, pair[1].start)};
      if (overlap.size() == 0) continue;
      body(*pair, Task<Real>{pair->a->tree(),
                             pair->b->tree(),
                             pair->a == pair->b,
                             schedule.first + pair->first + (overlap.begin - pair->start) * schedule.stride,
                             schedule.stride,
                             overlap.size(),
                             bins,
                             {sides_[0], sides_[1], sides_[2]}});
    }
  }

  /// The bin of a slot of one block; -1 below the first edge and from the last on.
  Index bin_of(Index slot) const;

  /// Where the blocks of slots that a pair adds to start, or -1.
  std::array<Index, 3> blocks_of(const TreePair<Real>& pair) const;

  ExecutionSpace space_;
  Norm norm_;
  Real sides_[3] = {};
  BinTable<Real> table_;
  std::unique_ptr<const GridTable> grid_;  ///< null for a plain plan
  Index patches_, slots_ = 0;
  // A block of slots for all pairs, one for each patch, and then a spare one.
  View<unsigned long long> counts_;
  View<DoubleDouble> weights_;  ///< empty without weights
  Tally earlier_;

 private:
  void clear();
};

/// The domain decomposition and halo exchange of a count on several ranks.
template <class Real>
class Decomposition {
 public:
  virtual ~Decomposition() = default;

  /// Collective. Gives each rank a subdomain, and the points of every set that lie in it. The cuts balance the
  /// pairs within one set, or between two. `with_images`, the periodic images of each follow those sets.
  virtual void divide(const Context& context, const Plan& plan, std::vector<PointSet<Real>>& sets,
                      bool with_images) const = 0;

  /// Collective. Adds this rank's share of the pairs of two sets, or of one if `a` is `b`.
  virtual void add(const Context& context, const Plan& plan, Counter<Real>& counter, const Forest<Real>& a,
                   const Forest<Real>& b, const Progress& progress) const = 0;
};

}  // namespace metrikos::points
