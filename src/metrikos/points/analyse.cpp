#include "metrikos/points/analyse.hpp"

#include <fmt/format.h>

#include "metrikos/checkpoint/items.hpp"
#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/core/dry_run.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/points/frame_box.hpp"
#include "metrikos/points/frame_sums.hpp"
#include "metrikos/points/images.hpp"
#include "metrikos/points/survey.hpp"

namespace metrikos::points {

struct KeptRandoms {
  PointFrames frames;  ///< of all sets, but the data's are null between analyses
  std::tuple<std::unique_ptr<Survey<float>>, std::unique_ptr<Survey<double>>> surveys;
};

namespace {

using Readers = std::vector<const PointReader*>;

Index frames_in(const Readers& sets) { return greater(sets[0]->frames, sets.back()->frames); }

Jackknife jackknife_of(const Request& request, const Readers& sets) {
  return {request.jackknife, sets[0]->has_regions};
}

class Analysis {
 public:
  Analysis(Request request, Readers sets, ProgressOf progress_of)
      : request_(std::move(request)),
        sets_(std::move(sets)),
        progress_of_(std::move(progress_of)),
        frames_(frames_in(sets_)),
        plan_(request_.plan) {
    for (const PointReader* const set : sets_) plan_.weighted |= set->has_weights;
  }

  /// With `only_rr`, the result has nothing but its `random_pairs`.
  Result against_randoms(const Context& context, KeptRandoms& kept, bool only_rr) {
    const std::size_t data = data_sets(request_.goal, sets_.size());
    PointFrames frames = std::move(kept.frames);
    frames.resize(sets_.size());
    double points = 0;
    for (std::size_t k = 0; k < sets_.size(); ++k) {
      if (!frames[k]) frames[k] = sets_[k]->open(0, *context.ranks);
      points += static_cast<double>(frames[k]->size + 2 * cell_size);
    }
    enter(0, frames);
    if (!only_rr) self_pairs(context, frames);
    const LimitedCalls limits(alone_if(is_small(context, points * points / 2)));
    Result result{plan_, {}};
    with_real(precision(), [&](auto real) {
      using Real = decltype(real);
      std::vector<PointSet<Real>> sets = read<Real>(context, frames, 0, only_rr ? 0 : data);
      auto& survey = std::get<std::unique_ptr<Survey<Real>>>(kept.surveys);
      if (!std::get<0>(kept.surveys) && !std::get<1>(kept.surveys)) {
        survey = std::make_unique<Survey<Real>>(context, request_, plan_, tilted_.get(), sets_[0]->has_regions,
                                                read<Real>(context, frames, data, frames.size()));
      }
      if (!survey || !survey->has_box_of(plan_, tilted_.get()))
        throw InputError(sets_[0]->name + " has another box than the catalogues that share its randoms");
      if (only_rr) {
        result.found.random_pairs = survey->random_pairs(progress_of_);
      } else {
        result.found = survey->correlate(std::move(sets), progress_of_);
      }
    });
    for (std::size_t k = 0; k < data; ++k) frames[k].reset();
    kept.frames = std::move(frames);
    return result;
  }

  /// With at least a frame for each rank, and inputs that every rank can read, each rank counts a block of
  /// whole frames. Otherwise the ranks count each frame together.
  Result over_frames(const Context& context) {
    const Ranks& ranks = *context.ranks;
    const Context alone = context.alone();
    FrameSums sums(plan_);
    if (context.checkpoint != nullptr) {
      resume_frames(context, sums);
    } else if (frames_ > 1 && frames_ >= ranks.size() && is_shared()) {
      ranks.together([&] { add_frames(alone, ranks.share(frames_), sums); });
      merge_seen(ranks);
    } else {
      add_frames(context, {0, frames_}, sums);
    }
    if (seen_.in_plane && seen_.in_space)
      throw InputError(sets_[0]->name + " has some frames in a plane, and others in space");
    plan_.axes = seen_.in_plane ? 2 : 3;
    const bool with_xi =
        request_.goal != Goal::counts && !seen_.with_open_side && (seen_.in_plane || seen_.in_space);
    return {plan_, std::move(sums).total(context, plan_, with_xi), frames_, had_box_};
  }

 private:
  /// The kinds of frame that have been counted.
  struct Seen {
    bool in_plane = false, in_space = false, with_open_side = false;
  };

  bool is_shared() const { return sets_[0]->is_shared && sets_.back()->is_shared; }

  void merge_seen(const Ranks& ranks) {
    std::vector<Index> votes = {seen_.in_plane, seen_.in_space, seen_.with_open_side, had_box_};
    ranks.all_sum(votes);
    seen_ = {votes[0] > 0, votes[1] > 0, votes[2] > 0};
    had_box_ = votes[3] > 0;
  }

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

  double volume() const { return tilted_ ? tilted_->volume() : plan_.volume(); }

  /// Gives the plan the axes and the box of frame k. Only a first frame costs time for each bin.
  void enter(Index k, const PointFrames& frames) {
    const PointFrame& first = *frames[0];
    for (const auto& other : frames) {
      if (first.axes == other->axes) continue;
      throw InputError(fmt::format(
          "{} has {} columns but {} has {}: {}", first.name, first.axes, other->name, other->axes,
          plan_.sky ? "both must have a distance, or neither" : "both must lie in space, or both in a plane"));
    }
    plan_.axes = first.axes;
    const std::optional<FrameBox> box = box_of(request_, sets_, k, frames);
    // The options that clash with a box do so whatever its size.
    plan_.box = box ? Sides{infinity, infinity, infinity} : request_.plan.box;
    bool& has_seen_axes = plan_.axes == 2 ? seen_.in_plane : seen_.in_space;
    if (!has_seen_axes || (box && !had_box_)) plan_.check();
    has_seen_axes = true;
    had_box_ |= plan_.box.has_value();
    tilted_.reset();
    try {
      if (box && !set_upright_box(plan_, box->edges)) tilted_ = std::make_unique<TiltedBox>(box->edges, plan_);
    } catch (const InputError& error) {
      if (!box || box->source.empty()) throw;
      throw InputError(fmt::format("{}: {}; --box none counts in open space", box->source, error.what()));
    }
    seen_.with_open_side |= volume() == 0;
    if (request_.goal == Goal::uniform_points && volume() == 0)
      throw InputError("a correlation function needs randoms, or a box that is periodic on every side");
  }

  /// Images are not numbers of f32, even if their points are.
  Precision precision() const {
    return plan_.allows_f32() && !tilted_ ? request_.precision.value_or(Precision::f64) : Precision::f64;
  }

  template <class Real>
  std::vector<PointSet<Real>> read(const Context& context, const PointFrames& frames, std::size_t begin,
                                   std::size_t end) const {
    std::vector<PointSet<Real>> sets;
    for (std::size_t k = begin; k < end; ++k) {
      sets.push_back(read_frame<Real>(context, plan_, *frames[k], request_.sample, k));
      if constexpr (std::is_same_v<Real, double>) {
        if (tilted_) wrap_into(context.space, *tilted_, sets.back());
      }
    }
    return sets;
  }

  Progress start_progress() const {
    return progress_of_ ? progress_of_(frames_ > 1 ? "frames" : "pairs") : Progress();
  }

  /// Adds frame k. `overall` is the progress through `range`.
  void add_frame_at(const Context& context, Index k, Range range, const Progress& overall, FrameSums& sums) {
    const PointFrames frames = open(k, context);
    if (frames.empty()) return;
    enter(k, frames);
    const Progress progress = !overall ? overall : [&](double fraction) {
      overall((static_cast<double>(k - range.begin) + fraction) / static_cast<double>(range.size()));
    };
    with_real(precision(), [&](auto real) { add_frame<decltype(real)>(context, frames, progress, sums); });
  }

  void add_frames(const Context& context, Range range, FrameSums& sums) {
    const Progress overall = start_progress();
    DryRun::for_each(*context.ranks, range.size(),
                     [&](Index k) { add_frame_at(context, range.begin + k, range, overall, sums); });
  }

  /// All frames, but for those that the checkpoint has.
  void resume_frames(const Context& context, FrameSums& sums) {
    const Ranks& ranks = *context.ranks;
    const Checkpoint::Slot slot = context.checkpoint->next_slot();
    Index first = 0;
    std::string saved_sums;
    checkpoint::unpack(slot.saved, first, seen_, had_box_, saved_sums);
    if (ranks.is_root()) sums.unpack(saved_sums);
    const Context alone = context.alone();
    const Progress overall = start_progress();
    checkpoint::ItemWork work;
    work.share = [&](Index k) { add_frame_at(context, k, {0, frames_}, overall, sums); };
    if (ranks.size() == 1 || is_shared()) {
      work.deal = [&](Range own) {
        ranks.together([&] {
          for (Index k = own.begin; k < own.end; ++k) add_frame_at(alone, k, {0, frames_}, overall, sums);
        });
        merge_seen(ranks);
      };
    }
    work.keep = [&](Index next) {
      context.checkpoint->keep(slot, checkpoint::pack(next, seen_, had_box_, sums.packed(ranks)));
    };
    for_each_item(*context.checkpoint, ranks, {first, frames_}, work);
  }

  template <class Real>
  void add_frame(const Context& context, const PointFrames& frames, const Progress& progress,
                 FrameSums& sums) const {
    const LimitedCalls limits(alone_if(is_small(context, padded_pairs(frames))));
    const auto count_resident = context.backend<Real>().count_resident;
    // The sky goes through the host, whose sines are the same whatever the device.
    if (count_resident != nullptr && frames[0]->resident && frames.back()->resident &&
        context.ranks->size() == 1 && request_.goal == Goal::counts && !plan_.sky && !request_.sample &&
        !tilted_ && context.checkpoint == nullptr) {
      count_resident(context, plan_, frames, sums.counter_for<Real>(context, plan_, 0));
      return;
    }
    std::vector<PointSet<Real>> sets = read<Real>(context, frames, 0, frames.size());
    const SelfPairs self = self_pairs(context, frames);
    const double density = request_.goal != Goal::counts && volume() > 0
                               ? (weight_of_pairs(context, plan_, sets) - self.weight) / volume()
                               : 0;
    count_sets(context, plan_, tilted_.get(), std::move(sets), sums.counter_for<Real>(context, plan_, density),
               progress);
    if (self.count > 0 && counts_zero_distance()) sums.leave_out(context, self);
  }

  bool counts_zero_distance() const {
    return plan_.edges[0] == 0 && (!plan_.has_columns() || plan_.column_edges()[0] == 0);
  }

  /// Collective. Those to leave out. Which of them a sample or a jackknife's region holds is not known, so a
  /// sample gets the weight that it has on average.
  SelfPairs self_pairs(const Context& context, const PointFrames& frames) const {
    const SelfPairs self = frames.size() > 1 ? frames[0]->self_pairs(*frames[1], *context.ranks) : SelfPairs();
    if (!request_.sample && request_.goal != Goal::randoms) return self;
    if (self.count > 0 && counts_zero_distance()) {
      throw InputError(
          fmt::format("{} and {} share {} points, which with a sample or randoms would pair with themselves; "
                      "start the bins above 0",
                      frames[0]->name, frames[1]->name, self.count));
    }
    if (!request_.sample || self.count == 0) return {};
    const auto taken = [&](const PointFrame& frame) {
      return static_cast<double>(lesser(request_.sample->size, frame.size)) / static_cast<double>(frame.size);
    };
    return {0, self.weight * taken(*frames[0]) * taken(*frames[1])};
  }

  Request request_;
  Readers sets_;
  ProgressOf progress_of_;
  Index frames_;
  // Of the present frame. A triclinic box leaves the plan in open space.
  Plan plan_;
  std::unique_ptr<const TiltedBox> tilted_;
  Seen seen_;
  bool had_box_ = false;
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
  const auto boxes = static_cast<Index>(request.boxes.size());
  if (boxes > 1 && boxes != frames_in(sets)) {
    throw InputError(fmt::format("there are {} boxes for {} frame{}; give one box, or one for each frame",
                                 boxes, frames_in(sets), frames_in(sets) == 1 ? "" : "s"));
  }
  if (boxes > 0 && request.plan.box) throw InputError("give `box` or `boxes`, not both");
  if (request.sample && request.sample->size < 1) throw InputError("a sample needs at least 1 point");
  request.plan.check();
  if (request.goal != Goal::randoms && (first.has_regions || second.has_regions || request.jackknife != 0))
    throw InputError("a jackknife needs randoms");
  if (request.goal != Goal::randoms && request.rr) throw InputError("an earlier RR needs its randoms");
  for (const PointReader* const set : sets) {
    if (set->has_regions != first.has_regions)
      throw InputError(sets.size() == 2 ? "regions are needed for both the points and the randoms"
                                        : "regions are needed for both sets of points and for all randoms");
  }
  jackknife_of(request, sets).check(request.plan);
}

Series::Series(const Context& context, Request request)
    : context_(context), request_(std::move(request)), kept_(std::make_unique<KeptRandoms>()) {}

Series::~Series() = default;

Result Series::analyse(const Readers& sets, const ProgressOf& progress_of) {
  check(request_, sets);
  Analysis analysis(request_, sets, progress_of);
  return request_.goal == Goal::randoms ? analysis.against_randoms(context_, *kept_, false)
                                        : analysis.over_frames(context_);
}

std::shared_ptr<const RandomPairs> Series::random_pairs(const Readers& sets, const ProgressOf& progress_of) {
  check(request_, sets);
  return Analysis(request_, sets, progress_of).against_randoms(context_, *kept_, true).found.random_pairs;
}

Result analyse(const Context& context, Request request, const Readers& sets, const ProgressOf& progress_of) {
  const Stopwatch watch;
  Result result = Series(context, std::move(request)).analyse(sets, progress_of);
  if (const DryRun* const job = DryRun::current()) {
    // A sample's counts have fewer digits, and would make the output shorter.
    const auto scale = 1 + static_cast<Index>(greater(job->skipped_seconds, 0.0) / watch.seconds());
    for (Tally* const tally : {&result.found.dd, &result.found.dr, &result.found.rd, &result.found.rr}) {
      for (auto& count : tally->counts) count *= scale;
    }
  }
  return result;
}

}  // namespace metrikos::points
