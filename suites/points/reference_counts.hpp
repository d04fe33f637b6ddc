// Counts every pair by the definition, over a plain grid. It shares no code with the kernels.
#pragma once

#include <utility>

#include "launch/tuning.hpp"
#include "points/reference.hpp"

namespace metrikos::suites {

struct WeightedPoint {
  Triple x;
  double weight;
};

/// A grid whose cubes are a little over half of the reach wide, so a pair is at most two cubes apart. It wraps
/// in open space too, after a million cubes, which only brings more points to be tested.
class CubeGrid {
 public:
  using Cube = std::array<Index, 3>;

  /// The places along an axis within two of one, rising and each once.
  struct Near {
    std::array<Index, 5> places;
    int count;

    const Index* begin() const { return places.data(); }
    const Index* end() const { return places.data() + count; }
  };

  explicit CubeGrid(const points::Plan& plan) {
    for (int axis = 0; axis < 3; ++axis) {
      const double least = plan.reach() * 0.5001, side = plan.period(axis);
      periods_[axis] = side > 0 ? std::clamp<double>(std::floor(side / least), 1, most) : most;
      widths_[axis] = side > 0 ? side / periods_[axis] : least;
    }
  }

  Cube cube_of(const Triple& point) const {
    Cube cube = {};
    for (int axis = 0; axis < 3; ++axis) {
      const double period = periods_[axis];
      double place = std::floor(point[axis] / widths_[axis]);
      if (place < 0 || place >= period) place -= std::floor(place / period) * period;
      cube[axis] = place >= 0 && place < period ? static_cast<Index>(place) : 0;  // unless it overflowed
    }
    return cube;
  }

  Near near(const Cube& cube, int axis) const {
    const auto period = static_cast<Index>(periods_[axis]);
    Near found = {{0, 1, 2, 3, 4}, static_cast<int>(lesser<Index>(period, 5))};
    if (period <= 5) return found;
    const Index first = cube[axis] < 2 ? cube[axis] - 2 + period : cube[axis] - 2;
    for (Index k = greater<Index>(first + 5 - period, 0), place = first; k < 5; ++k) found.places[k] = place++;
    return found;
  }

  /// Whether the cubes near this one pass an end of the grid.
  bool wraps_around(const Cube& cube) const {
    const auto wraps = [&](int axis) {
      return cube[axis] < 2 || static_cast<double>(cube[axis] + 3) >= periods_[axis];
    };
    return wraps(0) || wraps(1) || wraps(2);
  }

  /// Orders the cubes by x, y and z.
  static Index key_of(const Cube& cube) { return (cube[0] * most + cube[1]) * most + cube[2]; }
  static Cube cube_with(Index key) { return {key / most / most, key / most % most, key % most}; }

 private:
  static constexpr Index most = 1 << 20;
  Triple widths_{}, periods_{};
};

/// A loop that the compiler vectorises puts each pair's separation into one of many equal slots. Most slots lie
/// well inside a bin. A pair in any other, and every pair of a 2-D binning, is placed by ReferenceBins.
class ReferenceCounts {
 public:
  /// The points are inside the box, if there is one.
  ReferenceCounts(points::Plan plan, const std::vector<WeightedPoint>& all)
      : plan_(std::move(plan)),
        bins_(plan_),
        grid_(plan_),
        slots_per_separation_(slots / (1.001 * separation(plan_.norm, plan_.reach(), 0.0, 0.0))) {
    for (int axis = 0; axis < 3; ++axis) sides_[axis] = plan_.period(axis) > 0 ? plan_.period(axis) : infinity;
    sort_into_cubes(all);
    const std::vector<double>& limits = bins_.row_limits();
    const auto row_at = [&](double slot) {
      return std::upper_bound(limits.begin(), limits.end(), slot / slots_per_separation_) - limits.begin() - 1;
    };
    constexpr double margin = 0.01;  // of a slot, which is far more than any rounding
    for (int slot = 0; slot < slots && !plan_.has_columns(); ++slot) {
      const Index row = row_at(slot - margin);
      if (row == row_at(slot + 1 + margin))
        bin_of_slot_[slot] = row < plan_.rows() ? static_cast<int>(row) : -1;
    }
  }

  /// The pairs of every `parts`-th cube, starting at `part`, among those that `is_own(cube)` picks. A pair of
  /// cubes belongs to the lower.
  template <class IsOwn>
  points::Tally count(Index part, Index parts, const IsOwn& is_own) const {
    Sums sums{points::Counts(plan_.bins()), std::vector<long double>(plan_.weighted ? plan_.bins() : 0)};
    Candidates candidates;
    for (auto k = static_cast<std::size_t>(part); k < cubes_.size(); k += parts) {
      const CubeGrid::Cube cube = CubeGrid::cube_with(cubes_[k].key);
      if (!is_own(cube)) continue;
      gather(cube, cubes_[k].points, candidates);
      const auto add_pairs = [&] {
        points::with_norm(plan_.norm, [&](auto norm) {
          for (Index i = 0; i < cubes_[k].points.size(); ++i)
            add_later<decltype(norm)::value>(candidates, i, sums);
        });
      };
#ifdef METRIKOS_GPU
      add_pairs();
#else
      run_as(best_isa(), add_pairs);
#endif
    }
    return {sums.counts, {sums.weights.begin(), sums.weights.end()}};
  }

 private:
  static constexpr int slots = 8192, unsure = -2, batch = 64;

  using Columns = std::array<std::vector<double>, 4>;  ///< x, y, z and the weight
  struct FilledCube {
    Index key;
    Range points;
  };
  struct Candidates {
    Columns columns;
    Index size = 0;
    bool wrap = false;  ///< whether some may be nearer through a face of the box

    Triple at(Index i) const { return {columns[0][i], columns[1][i], columns[2][i]}; }
    double weight(Index i) const { return columns[3][i]; }
  };
  struct Sums {
    points::Counts counts;
    std::vector<long double> weights;
  };

  void sort_into_cubes(const std::vector<WeightedPoint>& all) {
    std::vector<std::pair<Index, std::size_t>> order(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) order[i] = {CubeGrid::key_of(grid_.cube_of(all[i].x)), i};
    std::sort(order.begin(), order.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::vector<double>& column : columns_) column.reserve(all.size());
    for (const auto& [key, i] : order) {
      const auto place = static_cast<Index>(columns_[0].size());
      if (cubes_.empty() || cubes_.back().key != key) cubes_.push_back({key, {place, place}});
      ++cubes_.back().points.end;
      for (int axis = 0; axis < 3; ++axis) columns_[axis].push_back(all[i].x[axis]);
      columns_[3].push_back(all[i].weight);
    }
  }

  /// The points of the cube, and then those of the higher cubes near it.
  void gather(const CubeGrid::Cube& cube, Range own, Candidates& to) const {
    to.size = 0;
    to.wrap = plan_.box && grid_.wraps_around(cube);
    const auto append = [&](Range range) {
      if (const Index size = to.size + range.size() + batch; size > static_cast<Index>(to.columns[0].size())) {
        for (std::vector<double>& column : to.columns) column.resize(2 * size);
      }
      for (int k = 0; k < 4; ++k) std::copy_n(&columns_[k][range.begin], range.size(), &to.columns[k][to.size]);
      to.size += range.size();
    };
    Range run = own;  // cubes that follow each other are copied together
    const Index own_key = CubeGrid::key_of(cube);
    const CubeGrid::Near along_z = grid_.near(cube, 2);
    for (const Index x : grid_.near(cube, 0)) {
      for (const Index y : grid_.near(cube, 1)) {
        auto other = cubes_.end();
        for (const Index z : along_z) {
          const Index key = CubeGrid::key_of({x, y, z});
          if (key <= own_key) continue;
          if (other == cubes_.end() || other->key < key)
            other =
                std::partition_point(cubes_.begin(), cubes_.end(), [&](const auto& c) { return c.key < key; });
          if (other == cubes_.end() || other->key != key) continue;
          if (other->points.begin != run.end) append(std::exchange(run, other->points));
          run.end = other++->points.end;
        }
      }
    }
    append(run);
  }

  static double gap(double a, double b, double side) {
    const double direct = std::fabs(a - b);
    return lesser(direct, side - direct);
  }

  /// Writes the slots of `a`'s pairs with a batch of candidates. Returns a bit for each that has one.
  template <points::Norm norm, bool wraps>
  std::uint64_t find_slots(const Triple& a, const Candidates& all, Index first, int (&slot)[batch]) const {
    const double *const xs = &all.columns[0][first], *const ys = &all.columns[1][first],
                        *const zs = &all.columns[2][first];
    const auto along = [&](int axis, double b) {
      return wraps ? gap(a[axis], b, sides_[axis]) : std::fabs(a[axis] - b);
    };
    for (int j = 0; j < batch; ++j) {
      const double x = along(0, xs[j]), y = along(1, ys[j]), z = along(2, zs[j]);
      // Without a fused product, for which some builds call a function.
      const double apart = norm == points::Norm::l2 ? x * x + y * y + z * z : separation(norm, x, y, z);
      slot[j] = static_cast<int>(lesser(apart * slots_per_separation_, beyond_));
    }
    std::uint64_t near = 0;
    for (std::uint64_t j = 0; j < batch; ++j) near |= std::uint64_t{slot[j] < slots} << j;
    return all.size - first < batch ? near & ((std::uint64_t{1} << (all.size - first)) - 1) : near;
  }

  /// The pairs of candidate `i` with the later ones.
  template <points::Norm norm>
  void add_later(const Candidates& all, Index i, Sums& sums) const {
    const Triple a = all.at(i);
    for (Index first = i + 1; first < all.size; first += batch) {
      int slot[batch];
      std::uint64_t near =
          all.wrap ? find_slots<norm, true>(a, all, first, slot) : find_slots<norm, false>(a, all, first, slot);
      for (; near != 0; near &= near - 1) {
        const int j = __builtin_ctzll(near);
        Index bin = bin_of_slot_[slot[j]];
        if (bin == unsure) {
          const Triple b = all.at(first + j);
          bin = bins_.bin_of(
              a, b, {gap(a[0], b[0], sides_[0]), gap(a[1], b[1], sides_[1]), gap(a[2], b[2], sides_[2])});
        }
        if (bin < 0) continue;
        ++sums.counts[bin];
        if (plan_.weighted) sums.weights[bin] += all.weight(i) * all.weight(first + j);
      }
    }
  }

  points::Plan plan_;
  ReferenceBins bins_;
  CubeGrid grid_;
  double slots_per_separation_;
  double beyond_ = slots;  ///< with a constant in its place, g++ makes a branch and does not vectorise
  Triple sides_{};
  std::vector<int> bin_of_slot_ = std::vector<int>(slots, unsure);
  Columns columns_;  ///< of the points, in the order of their cubes
  std::vector<FilledCube> cubes_;
};

}  // namespace metrikos::suites
