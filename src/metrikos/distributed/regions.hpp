// Divides space among the ranks by estimated work.
#pragma once

#include "metrikos/distributed/work_samples.hpp"

namespace metrikos::distributed {

/// How many of the rising `edges` are at most `x`, by a binary search with no branch to mispredict.
inline std::size_t edges_up_to(const std::vector<double>& edges, double x) {
  std::size_t count = 0;
  for (std::size_t left = edges.size() + 1; left > 1; left -= left / 2)
    count += edges[count + left / 2 - 1] <= x ? left / 2 : 0;
  return count;
}

/// A multi-jagged partition: space is cut into slabs, each slab into columns, and each column into the ranks'
/// boxes. The cuts of a level come from two or three all-reduced histograms of the samples, which stay where
/// they are. So any number of ranks takes at most ten collectives, and every rank knows every cut.
class Regions {
 public:
  /// A box of space, which a range of ranks shares.
  struct Part {
    Range ranks;
    int axis = 0;
    std::vector<double> cuts = {};  ///< between its children
    Index first_child = 0;          ///< among the parts of the next level
  };

  /// Collective. `reach` is the largest distance that is counted.
  Regions(const Communicator& comm, const std::vector<WorkSample>& samples, double reach);

  /// The first level has all ranks in one part, and the last a part for each.
  const std::vector<std::vector<Part>>& levels() const { return levels_; }

  /// The part of the next level that holds a point. Equal points on a cut are spread by their `index`.
  template <class Xyz>
  Index child_of(std::size_t level, Index part, const Xyz& x, Index index) const {
    const Part& parent = levels_[level][part];
    return parent.first_child +
           static_cast<Index>(edges_up_to(parent.cuts, position(x[parent.axis], fraction(level, index))));
  }

 private:
  static constexpr int most_cuts_deep = 3;

  /// From 0 to 1. The levels' sequences are evenly spread, also taken together.
  static double fraction(std::size_t level, Index index) {
    constexpr std::array<std::uint32_t, most_cuts_deep> steps = {0xd1b54a33, 0xabc98389, 0x8cb92ba7};
    return (static_cast<std::uint32_t>(index) * steps[level]) * 0x1p-32;
  }

  /// A coordinate with a tiny jitter, so that a cut can pass between equal ones.
  double position(double x, double fraction) const { return x + fraction * (jitter_ + std::fabs(x) * 0x1p-36); }

  using Edges = std::vector<std::vector<double>>;  ///< of a histogram for each part of a level
  using Pivots = std::vector<std::array<double, 3>>;

  Edges add_level(const Pivots& pivots, const std::vector<Index>& parts);
  void place_cuts(const Communicator& comm, const std::vector<WorkSample>& samples,
                  const std::vector<Index>& parts, Edges edges);

  double jitter_;
  std::vector<std::vector<Part>> levels_;
};

}  // namespace metrikos::distributed
