#include "cli/compute.hpp"
#include "cli/histogram_output.hpp"
#include "cli/progress.hpp"
#include "metrikos/distributed/points.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/point_options.hpp"
#include "metrikos/io/read_points.hpp"

namespace metrikos::cli {
namespace {

using namespace points;
using Arrays = std::vector<std::unique_ptr<io::Array>>;

template <class Real>
Histogram count(const ComputeArguments::Points& arguments, const Plan& plan, const Arrays& arrays,
                Output& output) {
  std::vector<Points<Real>> sets;
  std::vector<Index> sizes;
  for (const auto& array : arrays) {
    const Timed timed(output.seconds.read);
    std::optional<io::Subsample> sample;
    if (arguments.sample) sample = {*arguments.sample, arguments.seed, sets.size()};
    sets.push_back(io::read_points<Real>(*array, plan, sample));
    sizes.push_back(world().all_merge(static_cast<Index>(sets.back().size())));
  }
  const Timed timed(output.seconds.compute);
  Histogram histogram{plan.edges};
  Workspace workspace;
  const auto add = [&](const std::string& name, Points<Real> a, std::optional<Points<Real>> b) {
    Progress progress(name);
    double communication = 0;
    histogram.counts.emplace_back(
        name, distributed::pair_counts(world(), ExecutionSpace(), workspace, plan, std::move(a), std::move(b),
                                       communication, [&](double fraction) { progress.update(fraction); }));
  };
  if (!arguments.randoms.empty()) {
    add("dd", sets[0], {});
    add("dr", std::move(sets[0]), sets[1]);
    add("rr", std::move(sets[1]), {});
    const auto& all = histogram.counts;
    histogram.xi = landy_szalay(all[0].second, all[1].second, all[2].second, sizes[0], sizes[1]);
    return histogram;
  }
  add("pairs", std::move(sets[0]), sets.size() > 1 ? std::optional(std::move(sets[1])) : std::nullopt);
  const double pairs =
      sets.size() > 1 ? static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) : pairs_among(sizes[0]);
  if (plan.box) histogram.xi = plan.correlation(histogram.counts[0].second, pairs);
  return histogram;
}

}  // namespace

void compute_points(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output) {
  const ComputeArguments::Points& own = arguments.points;
  if (own.edges.empty() && own.bins.empty())
    throw InputError("pair-counts needs --edges E0,E1,... or --bins lin|log:MIN:MAX:COUNT");
  if (inputs.size() > 2) throw InputError("--randoms goes with one input, not two");
  Plan plan;
  world().together([&] {
    plan = {io::parse_edges(own.edges + own.bins), io::parse_box(own.box, inputs[0].files[0]),
            parse_norm(own.norm)};
    plan.check();
  });
  output.expect(static_cast<double>(plan.edges.size() - 1), 24);
  Arrays arrays;
  for (const io::InputSpec& input : inputs) {
    const Timed timed(output.seconds.read);
    arrays.push_back(io::open_input(input, 3));
  }
  with_real(arguments.precision.value_or(greater(arrays[0]->precision, arrays.back()->precision)),
            [&](auto real) { write(count<decltype(real)>(own, plan, arrays, output), output); });
}

}  // namespace metrikos::cli
