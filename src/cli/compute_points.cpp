// `compute pair-counts`: of a catalogue, or summed over the frames of a trajectory.
#include <fmt/format.h>

#include "cli/compute.hpp"
#include "cli/plot.hpp"
#include "cli/progress.hpp"
#include "metrikos/distributed/points.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/columns.hpp"
#include "metrikos/io/frames.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/point_options.hpp"
#include "metrikos/io/read_points.hpp"
#include "metrikos/numerics/exact_sum.hpp"

namespace metrikos::cli {
namespace {

using namespace points;
using Arrays = std::vector<std::shared_ptr<io::Array>>;

/// The files of weights and of regions: one for each set, in order, or none.
struct CarriedFiles {
  std::vector<std::optional<io::InputSpec>> weights, regions;

  CarriedFiles(const ComputeArguments& arguments, std::size_t inputs) {
    const ComputeArguments::Points& own = arguments.points;
    if (!own.weights.empty() && own.weights.size() != inputs) {
      throw InputError(fmt::format("give --weights once for each input: {}, not {}{}", inputs,
                                   own.weights.size(),
                                   own.randoms.empty() ? "" : "; the randoms take --random-weights"));
    }
    if (!own.regions.empty() && own.regions.size() != 2)
      throw InputError("give --regions twice: for the data, and then for the randoms");
    for (const std::string& text : own.weights) weights.emplace_back(io::resolve_input(text, arguments.text));
    for (const std::string& text : own.regions) regions.emplace_back(io::resolve_input(text, arguments.text));
    weights.resize(2);
    regions.resize(2);
    if (!own.random_weights.empty()) weights[1] = io::resolve_input(own.random_weights, arguments.text);
  }
};

/// What was counted in one frame, or in several.
struct Counted {
  PairResult result;
  double density = 0;  ///< for against_even_points(); NaN if a box is not periodic on every side
};

void explain_nans(const Correlation& found) {
  const auto has_nan = [](const std::vector<double>& values) {
    return std::any_of(values.begin(), values.end(), [](double x) { return !std::isfinite(x); });
  };
  if (const auto empty = std::count(found.rr.counts.begin(), found.rr.counts.end(), 0)) {
    distributed::note(
        fmt::format("{} of the bins have no pair of randoms, so their xi is nan, as is any sum over "
                    "them; use more randoms or wider bins",
                    empty));
  } else if (has_nan(found.xi)) {
    distributed::note("xi is not defined, since a set has no pairs or their weights add up to 0");
  } else if (has_nan(found.covariance)) {
    distributed::note(
        "some errors are nan, since one region has all the data, or all of a bin's pairs of randoms");
  }
}

Plan plan_of(const ComputeArguments::Points& arguments) {
  Plan plan{io::parse_edges(arguments.edges + arguments.bins), {}, parse_norm(arguments.norm)};
  plan.mu_bins = arguments.mu_bins;
  if (!arguments.pi_edges.empty()) plan.pi_edges = io::parse_edges(arguments.pi_edges, "the pi edges");
  if (!arguments.los.empty()) plan.los = parse_line_of_sight(arguments.los);
  plan.sky = arguments.sky;
  plan.weighted = !arguments.weights.empty() || !arguments.random_weights.empty();
  plan.check();
  return plan;
}

class PointsJob {
 public:
  PointsJob(const ComputeArguments& arguments, const InputSpecs& inputs, const CarriedFiles& lists,
            Output& output)
      : arguments_(arguments.points),
        precision_(arguments.precision),
        output_(output),
        open_plan_(plan_of(arguments_)),
        jackknife_{arguments_.jackknife, !arguments_.regions.empty()} {
    jackknife_.check(open_plan_);
    output.expect(static_cast<double>(open_plan_.bins()), 24);
    if (precision_ == Precision::f32 && !open_plan_.allows_f32())
      distributed::note("weights, bins of mu or pi, and the sky are counted in f64");
    const Timed timed(output.seconds.read);
    for (const io::InputSpec& input : inputs) {
      const auto& frames = trajectories_.emplace_back(io::open_frames(input, world()));
      catalogues_.push_back(frames ? nullptr : io::open_input(input, arguments_.sky ? io::sky_columns : 3));
      if (frames) add_trajectory(*frames);
    }
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      weights_.push_back(lists.weights[k] ? io::open_input(*lists.weights[k], 1) : nullptr);
      regions_.push_back(lists.regions[k] ? io::open_input(*lists.regions[k], 1) : nullptr);
    }
    if (arguments_.box == "auto" && leading_ != nullptr) return;
    world().on_root([&] { sides_ = io::parse_sides(arguments_.box, inputs[0].files[0]); });
    sides_ = world().all_concatenate(sides_);
  }

  PairResult run() {
    Counted counted = frames_ > 1 ? sum_of_frames() : count_frame(0, world());
    PairResult& result = counted.result;
    if (!std::isnan(counted.density)) {
      result.found = against_even_points(result.plan, std::move(result.found.dd), counted.density);
    } else if (!arguments_.box.empty() && arguments_.randoms.empty()) {
      distributed::note("the box has an open side, so xi needs --randoms");
    }
    explain_nans(result.found);
    return result;
  }

 private:
  void add_trajectory(const io::Frames& frames) {
    if (frames.size == 0) throw InputError(frames.name + " has no frames");
    if (frames_ > 1 && frames.size > 1 && frames.size != frames_) {
      throw InputError(
          fmt::format("{} has {} frames but {} has {}", leading_->name, frames_, frames.name, frames.size));
    }
    if (frames.size > 1 && !arguments_.randoms.empty())
      throw InputError(
          fmt::format("--randoms goes with one set of points, but {} has {} frames", frames.name, frames.size));
    for (const std::string& note : frames.notes) distributed::note(note);
    if (leading_ != nullptr && frames.size <= frames_) return;
    leading_ = &frames;
    frames_ = frames.size;
    if (frames_ > 1)
      distributed::note(fmt::format("{}: the counts are summed over {} frames", frames.name, frames_));
    world().on_root([&] {
      if (arguments_.box.empty() && !frames.frame(0).sides.empty())
        distributed::note(frames.name + " has a periodic box, which is used only with --box auto");
    });
  }

  /// Many frames are dealt out to the ranks. A few are each shared by all.
  Counted sum_of_frames() {
    Tally sum{Counts(open_plan_.bins()), std::vector<double>(open_plan_.weighted ? open_plan_.bins() : 0)};
    ExactSum density;
    bool in_plane = false;
    const auto add_frames = [&](Range own, const Communicator& ranks) {
      Progress progress("frames");
      for (Index k = own.begin; k < own.end; ++k) {
        const Counted frame = count_frame(k, ranks);
        in_plane |= frame.result.plan.axes == 2;
        progress.update(static_cast<double>(k + 1 - own.begin) / static_cast<double>(own.size()));
        if (!ranks.is_root()) continue;
        sum += frame.result.found.dd;
        density.add(frame.density);
      }
    };
    if (frames_ < world().size()) {
      add_frames({0, frames_}, world());
    } else {
      world().together([&] { add_frames(world().share(frames_), Communicator()); });
    }
    world().all_sum(sum.counts);
    world().all_sum(sum.weighted);
    Counted counted{{open_plan_, {std::move(sum)}, frames_}, world().all_merge(density).rounded().value()};
    counted.result.plan.axes = world().all_max(in_plane ? 1 : 0) > 0 ? 2 : 3;
    if (arguments_.box.empty()) counted.density = not_a_number;
    return counted;
  }

  /// Collective over `ranks`. An input with one set of points has it in every frame.
  Counted count_frame(Index k, const Communicator& ranks) {
    Arrays arrays = catalogues_;
    std::vector<double> sides = sides_;
    for (std::size_t input = 0; input < arrays.size(); ++input) {
      const io::Frames* const frames = trajectories_[input].get();
      if (frames == nullptr) continue;
      const Timed timed(output_.seconds.read);
      std::unique_ptr<io::Array> ids;
      ranks.together([&] {
        io::Frame frame = frames->frame(frames->size > 1 ? k : 0);
        arrays[input] = std::move(frame.points);
        ids = std::move(frame.ids);
        if (arguments_.box != "auto" || frames != leading_) return;
        if (frame.sides.empty())
          throw InputError(
              fmt::format("--box auto does not serve {}: {}", arrays[input]->name, frame.why_no_box));
        sides = frame.sides;
      });
      arrays[input]->survey(ranks);
      if (frames_ > 1 && element_count(arrays[input]->shape) == 0) return {};
      if (ids && weights_[input] && frames->size > 1) io::require_order(*ids, ranks);
    }
    const auto axes_of = [](const auto& array) {
      return array->shape.size() == 2 && array->shape[1] == 2 ? 2 : 3;
    };
    if (axes_of(arrays.back()) != axes_of(arrays[0])) {
      throw InputError(fmt::format("{} is {} but {} is {}: {}", arrays[0]->name, describe(arrays[0]->shape),
                                   arrays.back()->name, describe(arrays.back()->shape),
                                   open_plan_.sky ? "both must have a distance, or neither"
                                                  : "both must lie in space, or both in a plane"));
    }
    Plan plan = open_plan_;
    plan.axes = axes_of(arrays[0]);
    if (!sides.empty()) plan.box = as_sides(sides, plan.axes);
    plan.check();
    const Precision precision = precision_.value_or(greater(arrays[0]->precision, arrays.back()->precision));
    return with_real(plan.allows_f32() ? precision : Precision::f64,
                     [&](auto real) { return count<decltype(real)>(arrays, plan, ranks); });
  }

  template <class Real>
  Counted count(const Arrays& arrays, const Plan& plan, const Communicator& comm) {
    std::vector<PointSet<Real>> sets;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      const Timed timed(output_.seconds.read);
      std::optional<io::Subsample> sample;
      if (arguments_.sample) sample = {*arguments_.sample, arguments_.seed, k};
      sets.push_back(
          io::read_points<Real>(*arrays[k], plan, {weights_[k].get(), regions_[k].get()}, sample, comm));
    }
    const Timed timed(output_.seconds.compute);
    double communication = 0;
    const distributed::MpiRanks ranks(comm, ExecutionSpace(), workspace_, communication);
    std::optional<Progress> progress;
    const auto progress_of = [&](const char* name) {
      progress.emplace(name);
      return [&](double fraction) { progress->update(fraction); };
    };
    if (!arguments_.randoms.empty())
      return {{plan, count_against_randoms(ranks, plan, std::move(sets), jackknife_, progress_of)},
              not_a_number};
    const double density = plan.volume() > 0 ? pair_density(ranks, plan, sets) : not_a_number;
    return {{plan, {count_sets(ranks, plan, std::move(sets), progress_of("pairs"))}}, density};
  }

  const ComputeArguments::Points& arguments_;
  std::optional<Precision> precision_;
  Output& output_;
  Plan open_plan_;  ///< without the box
  Jackknife jackknife_;
  Arrays weights_, regions_;   ///< for each input, or null
  std::vector<double> sides_;  ///< of the box, unless each frame has its own
  Arrays catalogues_;          ///< each input is in this or the next, and null in the other
  std::vector<std::unique_ptr<io::Frames>> trajectories_;
  const io::Frames* leading_ = nullptr;  ///< the first of the longest trajectories
  Index frames_ = 1;
  Workspace workspace_;
};

}  // namespace

void compute_points(const ComputeArguments& arguments, InputSpecs inputs) {
  if (arguments.points.edges.empty() && arguments.points.bins.empty())
    throw InputError("pair-counts needs --edges E0,E1,... or --bins lin|log:MIN:MAX:COUNT");
  const bool has_randoms = !arguments.points.randoms.empty();
  if (inputs.size() > 1 && has_randoms) throw InputError("--randoms goes with one input, not two");
  const CarriedFiles lists(arguments, inputs.size());
  if (has_randoms) inputs.push_back(io::resolve_input(arguments.points.randoms, arguments.text));
  InputSpecs all = inputs;
  for (const auto& list : {lists.weights[0], lists.weights[1], lists.regions[0], lists.regions[1]}) {
    if (list) all.push_back(*list);
  }
  Output output(arguments, all);
  Plot plot(arguments, all);
  const PairResult result = PointsJob(arguments, inputs, lists, output).run();
  write(result, output);
  output.finish();
  plot.draw(result);
}

}  // namespace metrikos::cli
