// Seeded inputs, made in memory. Any range of one can be made alone, and is the same however it is split.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "metrikos/core/precision.hpp"
#include "metrikos/distributed/communicator.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::synthetic {

/// How points lie in their cube.
enum class Spread {
  uniform,
  clustered,  ///< half are uniform, and half in clusters of uneven sizes that are densest at their centres
  lattice     ///< uniform on the whole numbers, so many pairs lie exactly on an edge
};

/// Throws InputError, which calls the setting `key`.
Spread parse_spread(const std::string& name, const std::string& key);

struct Recipe {
  Index size = 0;
  std::uint64_t seed = 1;
  Precision precision = Precision::f64;
  double zeros = 0;  ///< the fraction of a distribution's elements that are zero, at the same places in p and q
  bool normalized = true;  ///< otherwise counts below 1000 in p, and below 3000 in q
  double box = 420;        ///< the side of the cube that holds the points
  double apart = 1;        ///< q = apart * (independent draws) + (1 - apart) * p
  bool q_ends_in_zero = false;
  Spread spread = Spread::uniform;
};

/// The weights of p (input 0) or q (input 1), drawn uniformly.
class SeededWeights {
 public:
  /// Collective: each rank sums a share of the weights, to normalise them.
  SeededWeights(const Communicator& ranks, const Recipe& recipe, int input);

  double operator()(Index i) const {
    return recipe_.normalized ? draw(i) / sum_ : std::ceil(draw(i) * (999 + 2000 * input_));
  }

 private:
  double draw(Index i) const;

  Recipe recipe_;
  int input_;
  Random draws_, p_draws_, zeros_;
  double sum_ = 0;
};

/// The coordinates of points in the recipe's cube. Point k has those from 3 k to 3 k + 2.
class SeededCoordinates {
 public:
  explicit SeededCoordinates(const Recipe& recipe);

  double operator()(Index i) const;

 private:
  Recipe recipe_;
  Random random_, members_, centres_;
  double clusters_, cluster_radius_;
};

/// Writes the elements `range` of a SeededWeights or SeededCoordinates to `out`.
template <class Seeded, class Real>
void make_range(const Seeded& seeded, Range range, Real* out) {
  for (Index i = range.begin; i < range.end; ++i) out[i - range.begin] = static_cast<Real>(seeded(i));
}

/// The strings `range` of an endless list, each seeded by its index. `kind` is words (3 to 14 letters), names
/// (15 to 30), addresses (40 to 100), sentences (150 to 250) or people. Those have first names as uneven as
/// real ones, and a tenth are an earlier one with a slip.
std::vector<std::string> seeded_strings(const std::string& kind, std::uint64_t seed, Range range);

}  // namespace metrikos::synthetic
