// Pair counts out to a limited range, as in a correlation function.
#include <fmt/format.h>

#include <filesystem>

#include "metrikos/io/point_options.hpp"
#include "points/twins.hpp"

namespace metrikos::suites::of_points {
namespace {

using namespace bench;

std::string describe(const points::Plan& plan) {
  const std::string rows = fmt::format("{} bins to {:g}", plan.rows(), plan.edges.back());
  const std::string columns = plan.mu_bins > 0     ? fmt::format(" x {} of mu", plan.mu_bins)
                              : plan.has_columns() ? fmt::format(" x {} of pi", plan.columns())
                                                   : "";
  return rows + columns + (plan.about_midpoint() ? ", survey" : plan.weighted ? ", weighted" : "");
}

/// One of the config's bins, with one of its binnings.
struct Binned {
  std::string bins;
  points::Plan plan;
};

/// One of the config's inputs, or generated points.
struct Data {
  const PointSource& source;
  std::string input = {};   ///< as the config has it
  std::string name = {};    ///< with which its workloads' names begin
  std::string spread = {};  ///< of generated points
};

template <class Real>
void measure(Harness& harness, const Data& data, const Binned& binned, const std::string& workload) {
  const points::Plan& plan = binned.plan;
  const Catalogue<Real> catalogue(data.source, plan);
  Group group = catalogue.group(plan, workload);
  group.settings = {{"bins", binned.bins}};
  if (data.input.empty()) {
    group.settings["data"] = data.spread;
  } else {
    group.settings["inputs"] = data.input;
    group.input_checksum = catalogue.checksum();
  }
  add_tuned(harness, group, catalogue.tuned("tuned", tuned_name(), plan));
  const double tolerance = group.cases[0].tolerance;
  if (wants_twins(harness) && cells::has_twins(plan)) {
    const auto counter = std::make_shared<cells::PairCounter<Real>>(plan, catalogue);
    add_twins(harness, group, [&](Twin twin, const Tuning& tuning) {
      const auto count = [=](Phases& phases) { return counter->count(twin, tuning, phases.communication); };
      Case timed = returning_case("", "", greater(tolerance, Catalogue<Real>::tolerance), count,
                                  Catalogue<Real>::values_of);
      timed.poison = [counter] { counter->poison(); };
      return timed;
    });
  }
  PeerInputs inputs{{}, {}, {{"edges", plan.edges}, {"norm", {static_cast<double>(plan.norm)}}}};
  const auto size = static_cast<Index>(catalogue.own.size());
  inputs.add(reinterpret_cast<const Real*>(catalogue.own.data()), {size, 3});
  if (plan.weighted) inputs.add(catalogue.weights.data(), {size});
  if (plan.box) inputs.parameters["box"] = {plan.box->begin(), plan.box->end()};
  if (plan.mu_bins > 0) inputs.parameters["mu_bins"] = {static_cast<double>(plan.mu_bins)};
  if (!plan.pi_edges.empty()) inputs.parameters["pi_edges"] = plan.pi_edges;
  if (plan.about_midpoint()) inputs.parameters["midpoint"] = {1};
  // The peers round differently, so a pair on an edge may change sides.
  const double loose = greater(Catalogue<Real>::tolerance, 2e-5);
  harness.add_peer(group, Peer{"python", python_name, tolerance}, inputs);
  // A lattice has many pairs at mu = 1 and on the other edges of mu, which Corrfunc drops or rounds otherwise.
  if (data.spread != "lattice" || plan.mu_bins == 0)
    harness.add_peer(group, {"corrfunc", "Corrfunc", 5 * loose, Role::baseline}, inputs);
  if (plan.is_plain()) harness.add_peer(group, {"scipy", "SciPy cKDTree", loose}, inputs);
  harness.measure(group);
}

/// A survey has weights, no box, and the midpoint as its line of sight.
void choose_binning(const Settings& settings, const std::string& name, points::Plan& plan) {
  const bool survey = name == "survey-s-mu" || name == "survey-rp-pi";
  const std::string kind = survey ? name.substr(name.find('-') + 1) : name;
  if (kind != "plain" && kind != "weighted" && kind != "s-mu" && kind != "rp-pi") {
    throw InputError("points.binnings takes plain, weighted, s-mu, rp-pi, survey-s-mu and survey-rp-pi, not '" +
                     name + "'");
  }
  plan.weighted = survey || kind == "weighted";
  if (kind == "s-mu") plan.mu_bins = settings.counts("mu_bins").at(0);
  if (kind == "rp-pi") plan.pi_edges = io::parse_edges(settings.text("pi_edges"));
  if (!survey) return;
  plan.box.reset();
  plan.los = points::LineOfSight::midpoint;
}

/// One for each of the config's bins and binnings. `side` is 0 for an open space.
std::vector<Binned> plans_of(const Settings& settings, double side) {
  std::vector<Binned> plans;
  for (const std::string& bins : settings.texts("bins")) {
    for (const std::string& binning : settings.texts("binnings")) {
      points::Plan plan{io::parse_edges(bins),
                        side > 0 ? std::optional(points::Sides{side, side, side}) : std::nullopt,
                        points::parse_norm(settings.text("norm"))};
      choose_binning(settings, binning, plan);
      plan.check();
      plans.push_back({bins, plan});
    }
  }
  return plans;
}

/// Of the box that holds this many generated points.
double side_for(const Settings& settings, Index size) {
  return greater(1.0, std::round(std::cbrt(static_cast<double>(size) / settings.number("density"))));
}

std::optional<Needs> check(const Settings& settings) {
  if (!(settings.number("density") > 0)) throw InputError("points.density must be above 0");
  settings.precisions();
  check_tuning(settings);
  if (!settings.texts("inputs").empty()) {
    plans_of(settings, settings.number("box"));
    return std::nullopt;
  }
  Needs needs;
  for (const std::string& spread : settings.texts("data")) synthetic::parse_spread(spread, "points.data");
  for (const Index size : settings.counts("sizes")) {
    plans_of(settings, side_for(settings, size));
    needs.then(point_needs(settings, size));
  }
  return needs;
}

/// A workload's name has its bins in full only if others would have the same description.
void measure_all(Harness& harness, const Data& data, double side) {
  const std::vector<Binned> plans = plans_of(harness, side);
  for (const Binned& binned : plans) {
    const auto has_same_name = [&](const Binned& other) {
      return describe(other.plan) == describe(binned.plan);
    };
    const bool is_unique = std::count_if(plans.begin(), plans.end(), has_same_name) == 1;
    std::string bins = binned.bins;
    std::replace(bins.begin(), bins.end(), ',', ' ');
    const std::string workload = data.name + (is_unique ? "" : bins + ", ") + describe(binned.plan);
    for (const Precision precision :
         binned.plan.is_plain() ? harness.precisions() : std::vector{Precision::f64}) {
      with_real(precision, [&](auto real) { measure<decltype(real)>(harness, data, binned, workload); });
    }
  }
}

/// The stem of its file or, if another input has that too, all of it.
std::string name_among(const std::string& input, const std::vector<std::string>& inputs) {
  const auto stem = [](const std::string& own) { return std::filesystem::path(io::split(own, ':')[0]).stem(); };
  const auto has_same_name = [&](const std::string& other) { return stem(other) == stem(input); };
  return std::count_if(inputs.begin(), inputs.end(), has_same_name) == 1 ? stem(input).string() : input;
}

void run(Harness& harness) {
  const std::vector<std::string> files = harness.texts("inputs");
  for (const std::string& file : files)
    measure_all(harness, {{io::resolve_input(file)}, file, name_among(file, files) + ", "},
                harness.number("box"));
  for (const Index size : files.empty() ? harness.counts("sizes") : std::vector<Index>{}) {
    const double side = side_for(harness, size);
    for (const std::string& spread : harness.texts("data")) {
      const PointSource source =
          generated_points(harness, size, side, synthetic::parse_spread(spread, "points.data"));
      measure_all(harness, {source, "", spread == "uniform" ? "" : spread + ", ", spread}, side);
    }
  }
  harness.note("Pairs a second are those that fall in a bin.");
}

const Registration registration({"points",
                                 "pair counts in a periodic box, out to a limited range",
                                 {"tuned", "portable", "native", "python", "corrfunc", "scipy"},
                                 std::string(R"(sizes = [200_000]
data = ["uniform"]        # also clustered, and lattice, whose coordinates are whole numbers
density = 0.0135          # of the generated points; 1,000,000 fill a box of 420
bins = ["lin:0:20:100"]   # or log:MIN:MAX:COUNT, or "E0,E1,..."
binnings = ["plain"]      # also weighted, s-mu, rp-pi, survey-s-mu and survey-rp-pi, all in f64
mu_bins = 20
pi_edges = "lin:0:40:40"
norm = "l2"
precisions = ["f64"]
inputs = []               # your own N x 3 datasets, in place of sizes
box = 0                   # their periodic side; 0 is an open space
)") + tuning_keys,
                                 run,
                                 "Corrfunc",
                                 "pairs",
                                 false,
                                 check});

}  // namespace
}  // namespace metrikos::suites::of_points
