// `compute pair-counts`: opens the catalogues or trajectories, and writes what the driver gives.
#include <fmt/format.h>

#include "cli/each.hpp"
#include "cli/plot.hpp"
#include "cli/point_inputs.hpp"
#include "cli/progress.hpp"
#include "metrikos/distributed/catalogues.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/points.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/point_options.hpp"
#include "metrikos/io/stored_rr.hpp"

namespace metrikos::cli {
namespace {

using namespace points;

/// Gives NaN to a file that has no estimates where others do, and explains every gap. A message that several
/// files share is given once, with the first of them.
void explain_gaps(Histograms& histograms) {
  std::vector<Result>& results = histograms.results;
  const auto with_xi = std::find_if(results.begin(), results.end(),
                                    [](const Result& result) { return !result.found.xi.empty(); });
  std::map<std::string, std::vector<std::size_t>> files_with;
  for (std::size_t k = 0; k < results.size(); ++k) {
    Correlation& found = results[k].found;
    std::string message = found.nan_warning();
    if (found.xi.empty() && with_xi != results.end()) {
      message = "xi is nan, since it needs a box that is periodic on every side, or --randoms";
      for (const auto list : {&Correlation::xi, &Correlation::wp, &Correlation::multipoles})
        (found.*list).resize((with_xi->found.*list).size(), not_a_number);
    } else if (found.xi.empty() && results[k].has_box) {
      message = "the box has an open side, so xi needs --randoms";
    }
    if (!message.empty()) files_with[message].push_back(k);
  }
  for (const auto& [message, files] : files_with) {
    const std::string others = files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "";
    distributed::note(histograms.files.empty() ? message
                                               : histograms.files[files[0]] + others + ": " + message);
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
  plan.omega_m = options.omega_m;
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
  if (!options.rr.empty()) {
    request.rr = std::make_shared<RandomPairs>(io::read_stored_rr(options.rr, world()));
    request.rr_source = options.rr;
  }
  return request;
}

Result count_one(const Request& request, PointInputs& inputs, const ProgressOf& progress_of,
                 Checkpoint* checkpoint) {
  const std::shared_ptr<PointInputs::Files> files = inputs.make_files();
  const std::vector<const PointReader*> readers = inputs.open(0, world(), *files);
  check(request, readers);
  if (const PointReader* const longest =
          readers.back()->frames > readers[0]->frames ? readers.back() : readers[0];
      longest->frames > 1)
    distributed::note(fmt::format("{}: the counts are summed over {} frames", longest->name, longest->frames));
  Workspace workspace;
  Context context = distributed::points_context(world(), ExecutionSpace(), workspace);
  context.checkpoint = checkpoint;
  return analyse(context, request, readers, progress_of);
}

std::vector<Result> count_each(const Request& request, PointInputs& inputs, const ProgressOf& progress_of,
                               Checkpoint* checkpoint) {
  const std::vector<PointInput>& sets = inputs.sets();
  distributed::Catalogues catalogues;
  catalogues.names = sets[0].points.files;
  catalogues.sizes = file_sizes(catalogues.names);
  if (request.goal == Goal::randoms) {
    for (const double bytes : file_sizes(sets.back().points.files)) catalogues.randoms_size += bytes;
  }
  catalogues.open_on = [&inputs](const Communicator& ranks) {
    return
        [&inputs, &ranks, files = inputs.make_files()](Index job) { return inputs.open(job, ranks, *files); };
  };
  return analyse_each(world(), ExecutionSpace(), request, catalogues, distributed::placement().local_size,
                      progress_of, checkpoint);
}

Histograms count(const ComputeArguments& arguments, PointInputs& inputs, Output& output) {
  const Request request = request_of(arguments);
  Histograms histograms;
  if (arguments.each) histograms.files = inputs.sets()[0].points.files;
  const auto results = static_cast<double>(greater<std::size_t>(histograms.files.size(), 1));
  output.expect(results * static_cast<double>(request.plan.bins()), 24);
  if (request.precision == Precision::f32 && !request.plan.allows_f32())
    distributed::note("weights, bins of mu or pi, and the sky are counted in f64");

  const Stopwatch watch;
  std::optional<cli::Progress> progress;
  const ProgressOf progress_of = [&](const char* step) {
    progress.emplace(step);
    return [&](double fraction) { progress->update(fraction); };
  };
  if (arguments.each) {
    histograms.results = count_each(request, inputs, progress_of, output.checkpoint());
  } else {
    histograms.results.push_back(count_one(request, inputs, progress_of, output.checkpoint()));
  }
  progress.reset();
  output.seconds.read += inputs.read_seconds;
  output.seconds.compute += watch.seconds() - inputs.read_seconds;
  if (!arguments.dry_run) explain_gaps(histograms);  // a sample leaves bins empty
  return histograms;
}

}  // namespace

void compute_points(const ComputeArguments& arguments, const InputSpecs& data) {
  if (arguments.points.edges.empty() && arguments.points.bins.empty())
    throw InputError("pair-counts needs --edges E0,E1,... or --bins lin|log:MIN:MAX:COUNT");
  PointInputs inputs(arguments, data);
  Output output(arguments, inputs.specs());
  Plot plot(arguments, inputs.specs());
  const Histograms histograms = count(arguments, inputs, output);
  write(histograms, output);
  output.finish();
  plot.draw(histograms);
}

}  // namespace metrikos::cli
