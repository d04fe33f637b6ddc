// Gives each point its patch: the region of a jackknife that it is in, numbered from 0.
#pragma once

#include "metrikos/points/context.hpp"
#include "metrikos/points/tree.hpp"

namespace metrikos::points {

struct Jackknife {
  Index regions = 0;      ///< how many to find
  bool labelled = false;  ///< in place of that, the sets' `patches` hold the user's labels

  /// Throws InputError for what the plan cannot have.
  void check(const Plan& plan) const;
};

namespace finding {
class Cuts;
}

/// The regions follow from the randoms alone, so every catalogue that shares those has the same.
class Patches {
 public:
  /// Collective. Labels are numbered in rising order. Otherwise it cuts space into patches with about as many
  /// randoms each: on the sky, or about the midpoint, by direction alone. The cuts do not depend on how the
  /// ranks share the points.
  template <class Real>
  Patches(const Context& context, const Plan& plan, const Jackknife& jackknife,
          const std::vector<PointSet<Real>>& randoms);

  /// 0 without a jackknife.
  Index count() const { return count_; }
  /// Throws InputError if the labels name fewer.
  void require_two() const;

  /// Collective. Throws InputError for a label that the set of randoms numbered `randoms` lacks.
  template <class Real>
  void assign(const Context& context, PointSet<Real>& set, std::size_t randoms) const;

 private:
  Index count_;
  bool by_direction_;
  std::shared_ptr<const finding::Cuts> cuts_;
  std::vector<std::vector<int>> labels_of_;  ///< each set of randoms, sorted
  std::vector<int> labels_;                  ///< of them all
};

}  // namespace metrikos::points
