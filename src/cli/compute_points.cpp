// `compute pair-counts`: opens the catalogues or trajectories, and writes what the driver gives.
#include <fmt/format.h>

#include "cli/compute.hpp"
#include "cli/plot.hpp"
#include "cli/progress.hpp"
#include "metrikos/distributed/points.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/columns.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/point_files.hpp"
#include "metrikos/io/point_options.hpp"

namespace metrikos::cli {
namespace {

using namespace points;
using PointFiles = std::vector<std::unique_ptr<io::PointFile>>;

/// The files of per-point weights and of regions: one for each set, in order, or none.
struct AttributeFiles {
  std::vector<std::optional<io::InputSpec>> weights, regions;

  AttributeFiles(const ComputeArguments& arguments, std::size_t inputs) {
    const ComputeArguments::Points& options = arguments.points;
    if (!options.weights.empty() && options.weights.size() != inputs) {
      throw InputError(fmt::format("give --weights once for each input: {}, not {}{}", inputs,
                                   options.weights.size(),
                                   options.randoms.empty() ? "" : "; the randoms take --random-weights"));
    }
    if (!options.regions.empty() && options.regions.size() != 2)
      throw InputError("give --regions twice: for the data, and then for the randoms");
    for (const std::string& text : options.weights)
      weights.emplace_back(io::resolve_input(text, arguments.text));
    for (const std::string& text : options.regions)
      regions.emplace_back(io::resolve_input(text, arguments.text));
    weights.resize(2);
    regions.resize(2);
    if (!options.random_weights.empty()) weights[1] = io::resolve_input(options.random_weights, arguments.text);
  }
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

Request request_of(const ComputeArguments& arguments) {
  const ComputeArguments::Points& options = arguments.points;
  Plan plan{io::parse_edges(options.edges + options.bins), {}, parse_norm(options.norm)};
  for_each_second_axis(plan, [&](const SecondAxisInfo& axis, auto& option) {
    if constexpr (std::is_same_v<decltype(option), Index&>) {
      option = options.column_bins.at(axis.name);
    } else if (const std::string& text = options.column_edges.at(axis.name); !text.empty()) {
      option = io::parse_edges(text, fmt::format("the {} edges", axis.name).c_str());
    }
  });
  if (!options.los.empty()) plan.los = parse_line_of_sight(options.los);
  plan.sky = options.sky;
  plan.weighted = !options.weights.empty() || !options.random_weights.empty();
  plan.check();
  Request request{plan, options.randoms.empty() ? Goal::xi_if_periodic : Goal::randoms, options.jackknife,
                  options.sample ? std::optional(Sample{*options.sample, options.seed}) : std::nullopt,
                  arguments.precision};
  if (options.box == "auto") {
    request.own_box = OwnBox::required;
  } else if (options.box.empty()) {
    request.own_box = options.sky ? OwnBox::never : OwnBox::if_periodic;
  } else if (options.box != "none") {
    request.boxes = {io::parse_box(options.box)};
  }
  return request;
}

PointFiles open_files(const ComputeArguments::Points& arguments, const InputSpecs& inputs,
                      const AttributeFiles& attributes) {
  PointFiles files;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    std::unique_ptr<io::Frames> frames = io::open_frames(inputs[k], world());
    for (const std::string& note : frames ? frames->notes : std::vector<std::string>()) distributed::note(note);
    io::PointFile& file = *files.emplace_back(
        frames ? std::make_unique<io::PointFile>(std::move(frames), world())
               : std::make_unique<io::PointFile>(io::open_input(inputs[k], arguments.sky ? io::sky_columns : 3),
                                                 world()));
    file.read_header(inputs[k]);
    if (attributes.weights[k]) file.add_weights(io::open_input(*attributes.weights[k], 1));
    if (attributes.regions[k]) file.add_regions(io::open_input(*attributes.regions[k], 1));
    if (arguments.sample) file.most_kept = *arguments.sample;
  }
  for (const std::string& note : io::PointFile::reconcile(files, arguments.sky)) distributed::note(note);
  return files;
}

Result count(const ComputeArguments& arguments, const InputSpecs& inputs, const AttributeFiles& attributes,
             Output& output) {
  const Request request = request_of(arguments);
  output.expect(static_cast<double>(request.plan.bins()), 24);
  if (request.precision == Precision::f32 && !request.plan.allows_f32())
    distributed::note("weights, bins of mu or pi, and the sky are counted in f64");
  const Stopwatch opening;
  PointFiles files = open_files(arguments.points, inputs, attributes);
  std::vector<const PointReader*> readers;
  for (const auto& file : files) readers.push_back(file.get());
  check(request, readers);
  if (const PointReader* const longest = readers[readers.back()->frames > readers[0]->frames ? 1 : 0];
      longest->frames > 1)
    distributed::note(fmt::format("{}: the counts are summed over {} frames", longest->name, longest->frames));
  output.seconds.read += opening.seconds();

  const Stopwatch counting;
  Workspace workspace;
  std::optional<cli::Progress> progress;
  Result result = analyse(distributed::points_context(world(), ExecutionSpace(), workspace), request, readers,
                          [&](const char* step) {
                            progress.emplace(step);
                            return [&](double fraction) { progress->update(fraction); };
                          });
  progress.reset();
  output.seconds.compute += counting.seconds();
  for (const auto& file : files) {
    output.seconds.read += file->read_seconds;
    output.seconds.compute -= file->read_seconds;
  }
  if (result.has_box && result.found.xi.empty())
    distributed::note("the box has an open side, so xi needs --randoms");
  explain_nans(result.found);
  return result;
}

}  // namespace

void compute_points(const ComputeArguments& arguments, InputSpecs inputs) {
  if (arguments.points.edges.empty() && arguments.points.bins.empty())
    throw InputError("pair-counts needs --edges E0,E1,... or --bins lin|log:MIN:MAX:COUNT");
  const bool has_randoms = !arguments.points.randoms.empty();
  if (inputs.size() > 1 && has_randoms) throw InputError("--randoms goes with one input, not two");
  const AttributeFiles attributes(arguments, inputs.size());
  if (has_randoms) inputs.push_back(io::resolve_input(arguments.points.randoms, arguments.text));
  InputSpecs all = inputs;
  for (const auto& list :
       {attributes.weights[0], attributes.weights[1], attributes.regions[0], attributes.regions[1]}) {
    if (list) all.push_back(*list);
  }
  Output output(arguments, all);
  Plot plot(arguments, all);
  const Result result = count(arguments, inputs, attributes, output);
  write(result, output);
  output.finish();
  plot.draw(result);
}

}  // namespace metrikos::cli
