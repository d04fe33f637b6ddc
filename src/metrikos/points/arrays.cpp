// The caller's arrays, as readers for the driver.
#include <fmt/format.h>

#include "metrikos/checkpoint/checkpoint.hpp"
#include "metrikos/core/gather.hpp"
#include "metrikos/points/analyse.hpp"
#include "metrikos/points/reader.hpp"
#include "metrikos/points/validate.hpp"

namespace metrikos::points {
namespace {

class ArrayFrame : public PointFrame {
 public:
  std::string regions_name;

  Range share(const Ranks& ranks) const override {
    const Index first = ranks.sum_below(size);
    return {first, first + size};
  }

  void read(const Context& context, const Plan& plan, Precision wanted, Range share, Index step,
            const Take& take) const override {
    for (Index done = 0; done < size; done += step) {
      with_real(wanted, [&](auto real) {
        take(share.begin + done,
             on_host<decltype(real)>(context, plan, {done, lesser(done + step, size)}, share.begin + done));
      });
    }
  }

 private:
  /// Reads the array as `Stored`, which takes no copy if that is what it holds.
  template <class Stored, class Real>
  void validate_as(const Context& context, const Plan& plan, const AnyArray& given, Point<Real>* to,
                   Index first) const {
    Coordinates<Stored> from = coordinates_of<Stored>(context, given, axes, on_gpu);
    std::vector<Stored> copy;
    if constexpr (on_gpu) {
      copy = download(context.space, View<const Stored>(from.data, from.size * axes));
      from.data = copy.data();
    }
    context.space.fence();
    validate(context.space, plan, from, to, name, first);
  }

  /// Messages count the points from `first`.
  template <class Real>
  PointSet<Real> on_host(const Context& context, const Plan& plan, Range rows, Index first) const {
    const ExecutionSpace& space = context.space;
    const Arrays& arrays = resident.value();
    const auto list = [&](const AnyArray& all) {
      return gathered<double>(space, context.workspace, "points::list", rows_of(all, rows));
    };
    auto set = PointSet<Real>::allocate(rows.size(), plan.weighted, arrays.regions.has_value());
    const AnyArray given = rows_of(arrays.points, rows);
    given.element == element_type_of<float> ? validate_as<float>(context, plan, given, set.points.data(), first)
                                            : validate_as<Real>(context, plan, given, set.points.data(), first);
    if (arrays.weights) {
      simt::copy(space, HostView<double>(set.weights.data(), rows.size()), list(*arrays.weights));
      space.fence();
      check_weights(set.weights.data(), rows.size(), weights_name, first);
    } else {
      std::fill(set.weights.begin(), set.weights.end(), 1);
    }
    if (arrays.regions)
      validate_labels(download(space, list(*arrays.regions)).data(), set.patches.data(), rows.size(),
                      regions_name, first);
    return set;
  }
};

/// What the caller calls an array of the set `k`, when the first `data` sets are data and the rest randoms.
std::string array_name(const std::string& kind, std::size_t k, std::size_t data) {
  const std::string name = k < data ? kind : kind == "points" ? "randoms" : "random_" + kind;
  return k == 0 || k == data ? name : name + "2";
}

class ArrayPoints : public PointReader {
 public:
  /// An empty set has the `axes` of the call. Throws InputError for arrays of the wrong shapes.
  ArrayPoints(Arrays arrays, std::size_t k, std::size_t data, int axes)
      : arrays_(std::move(arrays)), axes_(axes) {
    const auto name_of = [&](const std::string& kind) { return array_name(kind, k, data); };
    name = name_of("points");
    weights_name_ = name_of("weights");
    regions_name_ = name_of("regions");
    has_weights = arrays_.weights.has_value();
    has_regions = arrays_.regions.has_value();
    const Shape& shape = arrays_.points.shape;
    const auto refuse = [&](const std::string& why) {
      throw InputError(fmt::format("{} is {}, but {}", name, describe(shape), why));
    };
    if (shape.size() < 2 || shape.size() > 3) refuse("must be N x 3 or N x 2");
    const Index size = shape[shape.size() - 2];
    if (size > 0 && shape.back() != 2 && shape.back() != 3) refuse("must be N x 3 or N x 2");
    if (size > 0 && shape.back() != axes) refuse("the other set has 2 columns");
    if (shape.size() == 3) frames = shape[0];
    for (const auto& [list_name, list] :
         {std::pair(&weights_name_, &arrays_.weights), {&regions_name_, &arrays_.regions}}) {
      if (*list && (*list)->shape != Shape{size} && (*list)->shape != Shape{size, 1})
        refuse(
            fmt::format("{} is {}; it needs one number for each point", *list_name, describe((*list)->shape)));
    }
  }

  std::unique_ptr<PointFrame> open(Index k, const Ranks& /*ranks*/) const override {
    auto frame = std::make_unique<ArrayFrame>();
    AnyArray& points = frame->resident.emplace(arrays_).points;
    frame->name = name;
    if (points.shape.size() == 3) {
      points = rows_of(points, {k, k + 1});
      points.shape.erase(points.shape.begin());
      points.strides.erase(points.strides.begin());
      frame->name = fmt::format("frame {} of {}", k, name);
    }
    frame->weights_name = weights_name_;
    frame->regions_name = regions_name_;
    frame->size = points.shape[0];
    frame->axes = axes_;
    return frame;
  }

 private:
  Arrays arrays_;
  int axes_;
  std::string weights_name_, regions_name_;
};

Ranks::Choices choices_of(const Request& request, const std::vector<Arrays>& sets) {
  const Plan& plan = request.plan;
  Ranks::Choices all = {static_cast<int>(plan.norm),
                        static_cast<int>(request.goal),
                        request.jackknife,
                        static_cast<int>(plan.second_axis().id),
                        plan.about_midpoint(),
                        plan.sky,
                        plan.omega_m,
                        plan.axes,
                        plan.edges.size(),
                        sets.size()};
  if (request.sample) all.insert(all.end(), {request.sample->size, request.sample->seed});
  all.emplace_back(request.precision == Precision::f32);
  all.emplace_back(
      std::any_of(sets.begin(), sets.end(), [](const Arrays& set) { return set.weights.has_value(); }));
  all.emplace_back(request.rr != nullptr);
  for (const Arrays& set : sets)
    all.insert(all.end(), {set.points.shape.size() == 3 ? set.points.shape[0] : 1, set.regions.has_value()});
  for (const double side : plan.box.value_or(Sides{})) all.emplace_back(side);
  for (const BoxNumbers& box : request.boxes) {
    all.emplace_back(box.size());
    all.insert(all.end(), box.begin(), box.end());
  }
  all.insert(all.end(), plan.edges.begin(), plan.edges.end());
  for_each_second_axis(plan, [&](const SecondAxisInfo& /*info*/, const auto& option) {
    if constexpr (std::is_same_v<decltype(option), const Index&>) {
      all.emplace_back(option);
    } else {
      all.insert(all.end(), option.begin(), option.end());
    }
  });
  return all;
}

}  // namespace

Correlation analyse(const Context& context, Request request, const std::vector<Arrays>& sets) {
  for (const Arrays& set : sets) {
    if (!set.points.shape.empty() && set.points.shape.back() == 2) request.plan.axes = 2;
  }
  if (context.checkpoint != nullptr) context.checkpoint->require_unused(*context.ranks);
  std::array<std::optional<ArrayPoints>, 4> owned;
  std::vector<const PointReader*> readers;
  const Ranks& ranks = *context.ranks;
  ranks.agree("edges, options, precision and kinds of arrays",
              ranks.size() > 1 ? choices_of(request, sets) : Ranks::Choices(), [&] {
                for (std::size_t k = 0; k < sets.size(); ++k)
                  readers.push_back(&owned.at(k).emplace(sets[k], k, data_sets(request.goal, sets.size()),
                                                         request.plan.axes));
                if (ranks.size() > 1)
                  check(request, readers);  // so that a fault on one rank is an error on all
              });
  return analyse(context, std::move(request), readers).found;
}

}  // namespace metrikos::points
