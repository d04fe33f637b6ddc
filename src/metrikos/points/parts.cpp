#include "metrikos/points/parts.hpp"

#include <numeric>

namespace metrikos::points {
namespace {

/// Some points of a forest. Each rank lists those of its own share.
template <class Real>
struct Subset {
  const Forest<Real>* forest;
  std::vector<std::vector<Index>> members;  ///< for each of the forest's trees, in rising order
  // Of all ranks' members.
  Index size = 0;
  Bounds<Real> bounds = no_bounds<Real>();
};

/// Halves the larger set along its widest axis, until both are small enough.
template <class Real>
class Cutter {
 public:
  Cutter(const Context& context, const Plan& plan, const Counter<Real>& counter,
         const std::function<void(const Part<Real>&)>& take)
      : context_(context), plan_(plan), counter_(counter), take_(take) {}

  Subset<Real> all_of(const Forest<Real>& forest, bool is_spread) const {
    Subset<Real> all{&forest, {}};
    for (const auto& patch : forest.patches()) {
      const Index size = patch.cells->tree().size;
      const Range own = is_spread ? Range{0, size} : context_.ranks->share(size);
      std::vector<Index>& members = all.members.emplace_back(own.size());
      std::iota(members.begin(), members.end(), own.begin);
    }
    return select(all, [](const Real(&/*x*/)[3]) { return true; });
  }

  void within(const Subset<Real>& set, double begin, double width) const {
    if (is_small(set)) return take_({begin, width, [&] { return gather_all({&set}); }});
    const Subset<Real> lower = half(set, false), upper = half(set, true);
    within(lower, begin, width / 3);
    between(lower, upper, begin + width / 3, width / 3);
    within(upper, begin + 2 * width / 3, width / 3);
  }

  void between(const Subset<Real>& first, const Subset<Real>& second, double begin, double width) const {
    if (!counter_.may_have_pairs(first.bounds, second.bounds)) return;
    Subset<Real> a = near(first, second), b = near(second, a);
    if (a.size == 0 || b.size == 0) return;
    if (is_small(a) && is_small(b)) return take_({begin, width, [&] { return gather_all({&a, &b}); }});
    if (is_small(a) || (!is_small(b) && b.size > a.size)) std::swap(a, b);
    between(half(a, false), b, begin, width / 2);
    between(half(a, true), b, begin + width / 2, width / 2);
  }

 private:
  bool is_small(const Subset<Real>& set) const {
    return set.size <= context_.most_gathered || is_point(set.bounds);
  }

  template <class Test>
  Subset<Real> select(const Subset<Real>& set, const Test& test) const {
    struct Extent {
      Index size;
      Bounds<Real> bounds;
    };
    Subset<Real> chosen{set.forest, std::vector<std::vector<Index>>(set.members.size())};
    Extent own = {0, no_bounds<Real>()};
    for (std::size_t k = 0; k < set.members.size(); ++k) {
      const Tree<Real>& tree = set.forest->patches()[k].cells->host();
      for (const Index i : set.members[k]) {
        Real x[3];
        tree.load(i, x);
        if (!test(x)) continue;
        chosen.members[k].push_back(i);
        include(own.bounds, x, x);
        ++own.size;
      }
    }
    for (const Extent& extent : context_.ranks->all_concatenate(std::vector<Extent>{own})) {
      chosen.size += extent.size;
      include(chosen.bounds, extent.bounds.low, extent.bounds.high);
    }
    return chosen;
  }

  Subset<Real> near(const Subset<Real>& set, const Subset<Real>& other) const {
    return select(set, [&](const Real(&x)[3]) {
      return counter_.may_have_pairs({{x[0], x[1], x[2]}, {x[0], x[1], x[2]}}, other.bounds);
    });
  }

  /// Neither half is empty.
  Subset<Real> half(const Subset<Real>& set, bool is_upper) const {
    const Real *const low = set.bounds.low, *const high = set.bounds.high;
    int axis = 0;
    for (const int other : {1, 2}) {
      if (high[other] - low[other] > high[axis] - low[axis]) axis = other;
    }
    const Real middle = (low[axis] + high[axis]) / 2, cut = middle > low[axis] ? middle : high[axis];
    return select(set, [=](const Real(&x)[3]) { return (x[axis] >= cut) == is_upper; });
  }

  /// Within a patch the order is that of the input, however the ranks share it.
  PointSet<Real> gather(const Subset<Real>& set) const {
    Index count = 0;
    for (const std::vector<Index>& members : set.members) count += static_cast<Index>(members.size());
    auto own = PointSet<Real>::allocate(count, plan_.weighted, plan_.patches > 0);
    Index place = 0;
    for (std::size_t k = 0; k < set.members.size(); ++k) {
      const auto& patch = set.forest->patches()[k];
      const Tree<Real>& tree = patch.cells->host();
      for (const Index i : set.members[k]) {
        tree.load(i, own.points[place].x);
        if (plan_.weighted) own.weights[place] = tree.weights[i];
        if (plan_.patches > 0) own.patches[place] = patch.number;
        ++place;
      }
    }
    gather_everywhere(*context_.ranks, own);
    return own;
  }

  std::vector<PointSet<Real>> gather_all(std::initializer_list<const Subset<Real>*> subsets) const {
    std::vector<PointSet<Real>> sets;
    for (const Subset<Real>* const subset : subsets) sets.push_back(gather(*subset));
    return sets;
  }

  const Context& context_;
  const Plan& plan_;
  const Counter<Real>& counter_;
  const std::function<void(const Part<Real>&)>& take_;
};

}  // namespace

template <class Real>
void gather_everywhere(const Ranks& ranks, PointSet<Real>& set) {
  if (ranks.size() == 1) return;
  set.points = ranks.all_concatenate(set.points);
  set.weights = ranks.all_concatenate(set.weights);
  set.patches = ranks.all_concatenate(set.patches);
}

template <class Real>
void for_each_part(const Context& context, const Plan& plan, const Counter<Real>& counter,
                   const Term<Real>& term, const std::function<void(const Part<Real>&)>& take) {
  const Cutter<Real> cutter(context, plan, counter, take);
  const Subset<Real> a = cutter.all_of(*term.a, term.a_is_spread);
  term.a == term.b ? cutter.within(a, 0, 1) : cutter.between(a, cutter.all_of(*term.b, term.b_is_spread), 0, 1);
}

#define METRIKOS_INSTANTIATE(Real)                                                                  \
  template void gather_everywhere(const Ranks&, PointSet<Real>&);                                   \
  template void for_each_part(const Context&, const Plan&, const Counter<Real>&, const Term<Real>&, \
                              const std::function<void(const Part<Real>&)>&);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::points
