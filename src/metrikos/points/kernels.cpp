#include "metrikos/points/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/gather.hpp"

namespace metrikos::points {
namespace {

/// Carries out a Request: checks the arrays, admits them, and has them counted.
class Analysis {
 public:
  Analysis(const Ranks& ranks, Request request)
      : ranks_(ranks), space_(ranks.space()), request_(std::move(request)), plan_(request_.plan) {
    for (const Arrays& set : request_.sets) {
      const Shape& shape = set.points.shape;
      if (!shape.empty() && shape.back() == 2) plan_.axes = 2;
      if (shape.size() == 3) frames_ = shape[0];
      plan_.weighted |= set.weights.has_value();
    }
    jackknife_ = {request_.jackknife, request_.sets[0].regions.has_value()};
    precision_ = plan_.allows_f32() ? precision_for(request_.sets[0].points, request_.sets.back().points)
                                    : Precision::f64;
    ranks.agree("edges, options, precision and kinds of arrays", ranks.is_alone() ? Choices() : choices(),
                [&] { check(); });
  }

  Correlation run() const {
    return with_real(precision_, [&](auto real) { return run<decltype(real)>(); });
  }

 private:
  using Choices = std::vector<std::optional<double>>;

  Choices choices() const {
    Choices all = {static_cast<int>(plan_.norm),
                   static_cast<int>(precision_),
                   static_cast<int>(request_.goal),
                   request_.sets.size(),
                   frames_,
                   jackknife_.regions,
                   jackknife_.labelled,
                   plan_.mu_bins,
                   plan_.about_midpoint(),
                   plan_.sky,
                   plan_.axes,
                   plan_.weighted,
                   plan_.edges.size()};
    for (const double side : plan_.box.value_or(Sides{})) all.emplace_back(side);
    all.insert(all.end(), plan_.edges.begin(), plan_.edges.end());
    all.insert(all.end(), plan_.pi_edges.begin(), plan_.pi_edges.end());
    return all;
  }

  /// What the caller calls an array of set k.
  std::string name_of(const std::string& kind, std::size_t k) const {
    if (k == 0 || request_.goal != Goal::randoms) return k == 0 ? kind : kind + "2";
    return kind == "points" ? "randoms" : "random_" + kind;
  }

  static Index size_of_set(const Arrays& set) { return set.points.shape[set.points.shape.size() - 2]; }

  void check_shapes(std::size_t k) const {
    const Arrays& set = request_.sets[k];
    const Shape& shape = set.points.shape;
    const auto refuse = [&](const std::string& why) {
      throw InputError(fmt::format("{} is {}, but {}", name_of("points", k), describe(shape), why));
    };
    if (shape.size() < 2 || shape.size() > 3 ||
        (size_of_set(set) > 0 && shape.back() != 2 && shape.back() != 3))
      refuse("must be N x 3 or N x 2");
    if (size_of_set(set) > 0 && shape.back() != plan_.axes) refuse("the other set has 2 columns");
    if (shape.size() == 3 && shape[0] != frames_) refuse(fmt::format("the other set has {} frames", frames_));
    if (shape.size() == 3 && frames_ == 0) refuse("a trajectory needs a frame");
    if (shape.size() == 3 && request_.goal == Goal::randoms) refuse("randoms go with one frame of points");
    for (const auto& [kind, list] : {std::pair("weights", &set.weights), {"regions", &set.regions}}) {
      if (!*list || (*list)->shape == Shape{size_of_set(set)} || (*list)->shape == Shape{size_of_set(set), 1})
        continue;
      refuse(fmt::format("{} is {}; it needs one number for each point", name_of(kind, k),
                         describe((*list)->shape)));
    }
  }

  void check() const {
    for (std::size_t k = 0; k < request_.sets.size(); ++k) check_shapes(k);
    plan_.check();
    const bool any_labels = jackknife_.labelled || request_.sets.back().regions;
    if (request_.goal != Goal::randoms && (any_labels || jackknife_.regions != 0))
      throw InputError("a jackknife needs randoms");
    if (any_labels && !(jackknife_.labelled && request_.sets.back().regions))
      throw InputError("regions are needed for both the points and the randoms");
    jackknife_.check(plan_);
    if (request_.goal == Goal::even_points && plan_.volume() == 0)
      throw InputError("a correlation function needs randoms, or a box that is periodic on every side");
  }

  /// Points that hold Real are read where they lie, whatever their strides.
  template <class Real>
  Coordinates<Real> coordinates(std::size_t k, Index frame, bool packed = false) const {
    AnyArray array = request_.sets[k].points;
    if (array.shape.size() == 3) {
      array = rows_of(array, {frame, frame + 1});
      array.shape.erase(array.shape.begin());
      array.strides.erase(array.strides.begin());
    }
    if (array.element == element_type_of<Real> && !packed)
      return {static_cast<const Real*>(array.data), array.shape[0], array.strides[0], array.strides[1],
              plan_.axes};
    return {gathered<Real>(space_, ranks_.workspace(), "points::packed", array).data(), array.shape[0],
            plan_.axes, 1, plan_.axes};
  }

  std::string name_of_points(std::size_t k, Index frame) const {
    return (request_.sets[k].points.shape.size() == 3 ? fmt::format("frame {} of ", frame) : "") +
           name_of("points", k);
  }

  View<const double> resident_list(const char* kind, std::size_t k, const AnyArray& list) const {
    return gathered<double>(space_, ranks_.workspace(), "points::" + name_of(kind, k), list);
  }

  /// Collective.
  template <class Real>
  PointSet<Real> on_host(std::size_t k, Index frame) const {
    const Arrays& arrays = request_.sets[k];
    const Index size = size_of_set(arrays), first = ranks_.sum_below(size);
    PointSet<Real> set;
    ranks_.together([&] {
      set = PointSet<Real>::allocate(size, plan_.weighted, jackknife_.labelled);
      Coordinates<Real> from = coordinates<Real>(k, frame, on_gpu);
      std::vector<Real> copy;
      if constexpr (on_gpu) {
        copy = download(space_, View<const Real>(from.data, size * plan_.axes));
        from.data = copy.data();
      }
      space_.fence();
      admit(space_, plan_, from, set.points.data(), name_of_points(k, frame), first);
      if (arrays.weights) {
        device::copy(space_, HostView<double>(set.weights.data(), size),
                     resident_list("weights", k, *arrays.weights));
        space_.fence();
        check_weights(set.weights.data(), size, name_of("weights", k), first);
      } else {
        std::fill(set.weights.begin(), set.weights.end(), 1);
      }
      if (!arrays.regions) return;
      const std::vector<double> labels = download(space_, resident_list("regions", k, *arrays.regions));
      admit_labels(labels.data(), set.patches.data(), size, name_of("regions", k), first);
    });
    return set;
  }

  template <class Real>
  Resident<Real> on_device(std::size_t k, Index frame, const std::string& label) const {
    Workspace& workspace = ranks_.workspace();
    const Arrays& arrays = request_.sets[k];
    Resident<Real> set =
        admit_resident(space_, workspace, label, plan_, coordinates<Real>(k, frame), name_of_points(k, frame));
    if (arrays.weights) {
      const View<const double> weights = resident_list("weights", k, *arrays.weights);
      check_resident_weights(space_, workspace, weights, name_of("weights", k));
      set.weights = weights.data();
    } else if (plan_.weighted) {
      const View<double> ones = workspace.get<double>("points::ones", size_of_set(arrays));
      device::fill(space_, ones, 1);
      set.weights = ones.data();
    }
    return set;
  }

  /// With a cell's padding, so that one point against many is not taken for a small count.
  double pairs() const {
    const auto a = static_cast<double>(size_of_set(request_.sets[0]) + 64);
    const auto b = static_cast<double>(size_of_set(request_.sets.back()) + 64);
    return request_.goal == Goal::randoms ? (a + b) * (a + b) / 2
           : request_.sets.size() > 1     ? a * b
                                          : a * a / 2;
  }

  /// The points never leave the device.
  template <class Real>
  Tally count_on_device(Index frame) const {
    Workspace& workspace = ranks_.workspace();
    const bool two = request_.sets.size() > 1;
    const Resident<Real> first = on_device<Real>(0, frame, "points::first");
    const Resident<Real> second = two ? on_device<Real>(1, frame, "points::second") : Resident<Real>{};
    // A GPU counts this many pairs in the time that it takes to sort the points.
    const double worth_a_sort = 3e8 + 1e3 * static_cast<double>(size_of(first.xyz) + size_of(second.xyz)) / 3;
    const bool few = plan_.kernel == Kernel::automatic && pairs() < worth_a_sort;
    const bool sorted =
        !few && (prefers_cells(plan_, first.bounds) || (two && prefers_cells(plan_, second.bounds)));
    const Cells<Real> own(space_, first, sorted, workspace, "points::first");
    const Cells<Real> others(space_, second, sorted, workspace, "points::second");
    Counter<Real> counter(space_, plan_, workspace);
    counter.add(own, two ? others : own);
    return counter.tally();
  }

  template <class Real>
  Correlation run() const {
    // One thread counts so few pairs in about a millisecond.
    const LimitedCalls limits(alone_if(ranks_.is_alone() && pairs() < 2e6));
    const auto sets_of = [&](Index frame) {
      std::vector<PointSet<Real>> sets(request_.sets.size());
      for (std::size_t k = 0; k < sets.size(); ++k) sets[k] = on_host<Real>(k, frame);
      return sets;
    };
    if (request_.goal == Goal::randoms) return count_against_randoms(ranks_, plan_, sets_of(0), jackknife_);
    Tally sum;
    double density = 0;
    for (Index frame = 0; frame < frames_; ++frame) {
      // The sky goes through the host, whose sines are the same whatever the device.
      if (counts_on_device() && ranks_.is_alone() && request_.goal == Goal::counts && !plan_.sky) {
        sum += count_on_device<Real>(frame);
        continue;
      }
      std::vector<PointSet<Real>> sets = sets_of(frame);
      if (request_.goal == Goal::even_points) density += pair_density(ranks_, plan_, sets);
      sum += count_sets(ranks_, plan_, std::move(sets));
    }
    if (request_.goal == Goal::counts) return {std::move(sum)};
    return against_even_points(plan_, std::move(sum), density);
  }

  const Ranks& ranks_;
  const ExecutionSpace& space_;
  Request request_;
  Plan& plan_;
  Index frames_ = 1;
  Jackknife jackknife_;
  Precision precision_;
};

template <class Real>
Arrays triples(const View<const Real>& xyz, const std::string& name) {
  if (size_of(xyz) % 3 != 0)
    throw InputError(fmt::format("{} has {} coordinates, not triples", name, size_of(xyz)));
  return {packed_array(xyz.data(), {size_of(xyz) / 3, 3})};
}

}  // namespace

Correlation analyse(const Ranks& ranks, Request request) { return Analysis(ranks, std::move(request)).run(); }

template <class Real>
Counts pair_counts(const ExecutionSpace& space, const Plan& plan, View<const Real> a,
                   std::optional<View<const Real>> b) {
  Workspace workspace;
  Request request{plan, {triples(a, "points")}};
  if (b) request.sets.push_back(triples(*b, "points2"));
  return analyse(Ranks(space, workspace), std::move(request)).dd.counts;
}

template <class Real>
Counts pair_counts_of_host(const ExecutionSpace& space, const Plan& plan, HostView<const Real> a,
                           std::optional<HostView<const Real>> b) {
  const auto resident = [&](const HostView<const Real>& xyz) {
    return to_device(space, "points", xyz.data(), size_of(xyz));
  };
  return pair_counts<Real>(space, plan, resident(a), b ? std::optional(resident(*b)) : std::nullopt);
}

#define METRIKOS_INSTANTIATE(Real)                                                              \
  template Counts pair_counts(const ExecutionSpace&, const Plan&, View<const Real>,             \
                              std::optional<View<const Real>>);                                 \
  template Counts pair_counts_of_host(const ExecutionSpace&, const Plan&, HostView<const Real>, \
                                      std::optional<HostView<const Real>>);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::points
