#include "metrikos/points/analyse.hpp"

#include <fmt/format.h>

#include "metrikos/numerics/exact_sum.hpp"
#include "metrikos/points/backend.hpp"
#include "metrikos/points/sets.hpp"

namespace metrikos::points {
namespace {

using Readers = std::vector<const PointReader*>;

Index frames_in(const Readers& sets) { return greater(sets[0]->frames, sets.back()->frames); }

Jackknife jackknife_of(const Request& request, const Readers& sets) {
  return {request.jackknife, sets[0]->has_regions};
}

/// The sums over the frames that a rank has counted.
struct FrameSums {
  Tally pairs;
  std::vector<double> densities;  ///< for against_uniform_points(); NaN where a box has an open side
  bool in_plane = false;
};

class Analysis {
 public:
  Analysis(Request request, Readers sets, ProgressOf progress_of)
      : request_(std::move(request)),
        sets_(std::move(sets)),
        progress_of_(std::move(progress_of)),
        frames_(frames_in(sets_)) {
    request_.plan.weighted |= sets_[0]->has_weights || sets_.back()->has_weights;
  }

  Result against_randoms(const Context& context) const {
    const PointFrames frames = open(0, context);
    const Plan plan = plan_for(frames);
    const auto both = static_cast<double>(frames[0]->size + frames[1]->size + 4 * cell_size);
    const LimitedCalls limits(alone_if(is_small(context, both * both / 2)));
    return with_real(precision_for(plan, frames), [&](auto real) {
      return Result{plan, count_against_randoms(context, plan, read<decltype(real)>(context, plan, frames),
                                                jackknife_of(request_, sets_), progress_of_)};
    });
  }

  /// With at least a frame for each rank, and inputs that every rank can read, each rank counts a block of
  /// whole frames. Otherwise the ranks count each frame together.
  Result over_frames(const Context& context) const {
    const Ranks& ranks = *context.ranks;
    Result result{request_.plan, {}, frames_};
    Plan& plan = result.plan;
    FrameSums sums{{Counts(plan.bins()), std::vector<double>(plan.weighted ? plan.bins() : 0)}, {}};
    if (frames_ > 1 && frames_ >= ranks.size() && sets_[0]->is_shared && sets_.back()->is_shared) {
      ranks.together([&] { add_frames(context.alone(), ranks.share(frames_), sums); });
      ranks.all_sum(sums.pairs.counts);
      ranks.all_sum(sums.pairs.weighted);
      sums.densities = ranks.all_concatenate(sums.densities);
      sums.in_plane = ranks.all_max(sums.in_plane ? 1 : 0) > 0;
    } else {
      add_frames(context, {0, frames_}, sums);
    }
    plan.axes = sums.in_plane ? 2 : 3;
    ExactSum density;
    for (const double term : sums.densities) density.add(term);
    const double total = density.rounded().value();
    result.found = request_.goal == Goal::counts || std::isnan(total)
                       ? Correlation{std::move(sums.pairs)}
                       : against_uniform_points(plan, std::move(sums.pairs), total);
    return result;
  }

 private:
  /// Whether to stay on one thread, which counts so few pairs in about a millisecond.
  static bool is_small(const Context& context, double pairs) {
    return context.ranks->size() == 1 && pairs < 2e6;
  }

  /// Empty if some set has no points in this frame.
  PointFrames open(Index frame, const Context& context) const {
    PointFrames frames;
    for (const PointReader* const set : sets_) {
      if (!frames.emplace_back(set->open(set->frames > 1 ? frame : 0, *context.ranks))) return {};
    }
    return frames;
  }

  Plan plan_for(const PointFrames& frames) const {
    const PointFrame &first = *frames[0], &second = *frames.back();
    Plan plan = request_.plan;
    if (first.axes != second.axes) {
      throw InputError(fmt::format(
          "{} has {} columns but {} has {}: {}", first.name, first.axes, second.name, second.axes,
          plan.sky ? "both must have a distance, or neither" : "both must lie in space, or both in a plane"));
    }
    plan.axes = first.axes;
    if (const auto& sides = first.sides.empty() ? second.sides : first.sides; !sides.empty())
      plan.box = as_sides(sides, plan.axes);
    plan.check();
    if (request_.goal == Goal::uniform_points && plan.volume() == 0)
      throw InputError("a correlation function needs randoms, or a box that is periodic on every side");
    return plan;
  }

  Precision precision_for(const Plan& plan, const PointFrames& frames) const {
    return plan.allows_f32()
               ? request_.precision.value_or(greater(frames[0]->precision, frames.back()->precision))
               : Precision::f64;
  }

  template <class Real>
  std::vector<PointSet<Real>> read(const Context& context, const Plan& plan, const PointFrames& frames) const {
    std::vector<PointSet<Real>> sets(frames.size());
    for (std::size_t k = 0; k < sets.size(); ++k)
      sets[k] = read_frame<Real>(context, plan, *frames[k], request_.sample, k);
    return sets;
  }

  void add_frames(const Context& context, Range range, FrameSums& sums) const {
    const Progress overall = progress_of_ ? progress_of_(frames_ > 1 ? "frames" : "pairs") : Progress();
    for (Index k = range.begin; k < range.end; ++k) {
      const PointFrames frames = open(k, context);
      if (frames.empty()) continue;
      const Plan plan = plan_for(frames);
      sums.in_plane |= plan.axes == 2;
      const Progress progress = !overall ? overall : [&](double fraction) {
        overall((static_cast<double>(k - range.begin) + fraction) / static_cast<double>(range.size()));
      };
      with_real(precision_for(plan, frames),
                [&](auto real) { add_frame<decltype(real)>(context, plan, frames, progress, sums); });
    }
  }

  template <class Real>
  void add_frame(const Context& context, const Plan& plan, const PointFrames& frames, const Progress& progress,
                 FrameSums& sums) const {
    const LimitedCalls limits(alone_if(is_small(context, padded_pairs(frames))));
    const auto count_resident = context.backend<Real>().count_resident;
    // The sky goes through the host, whose sines are the same whatever the device.
    if (count_resident != nullptr && frames[0]->resident && frames.back()->resident &&
        context.ranks->size() == 1 && request_.goal == Goal::counts && !plan.sky && !request_.sample) {
      sums.pairs += count_resident(context, plan, frames);
      return;
    }
    std::vector<PointSet<Real>> sets = read<Real>(context, plan, frames);
    if (request_.goal != Goal::counts)
      sums.densities.push_back(plan.volume() > 0 ? pair_density(context, plan, sets) : not_a_number);
    sums.pairs += count_sets(context, plan, std::move(sets), progress);
  }

  Request request_;
  Readers sets_;
  ProgressOf progress_of_;
  Index frames_;
};

}  // namespace

void check(const Request& request, const Readers& sets) {
  const PointReader &first = *sets[0], &second = *sets.back();
  for (const PointReader* const set : sets) {
    if (set->frames == 0) throw InputError(set->name + " has no frames");
    if (set->frames > 1 && request.goal == Goal::randoms)
      throw InputError(
          fmt::format("randoms go with one frame of points, but {} has {} frames", set->name, set->frames));
  }
  if (first.frames != second.frames && lesser(first.frames, second.frames) > 1)
    throw InputError(
        fmt::format("{} has {} frames but {} has {}", first.name, first.frames, second.name, second.frames));
  if (request.sample && request.sample->size < 1) throw InputError("a sample needs at least 1 point");
  request.plan.check();
  if (request.goal != Goal::randoms && (first.has_regions || second.has_regions || request.jackknife != 0))
    throw InputError("a jackknife needs randoms");
  if (first.has_regions != second.has_regions)
    throw InputError("regions are needed for both the points and the randoms");
  jackknife_of(request, sets).check(request.plan);
}

Result analyse(const Context& context, Request request, const Readers& sets, const ProgressOf& progress_of) {
  check(request, sets);
  const Goal goal = request.goal;
  const Analysis analysis(std::move(request), sets, progress_of);
  return goal == Goal::randoms ? analysis.against_randoms(context) : analysis.over_frames(context);
}

}  // namespace metrikos::points
