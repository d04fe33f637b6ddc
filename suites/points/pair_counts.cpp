// Pair counts out to a limited range, as in a correlation function.
#include <fmt/format.h>

#include "points/own_inputs.hpp"
#include "points/randoms.hpp"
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

template <class Real>
void add_twin_counts(Harness& harness, Group& group, const points::Plan& plan,
                     const Catalogue<Real>& catalogue) {
  if (!wants_twins(harness) || !cells::has_twins(plan)) return;
  const double tolerance = greater(group.cases[0].tolerance, Catalogue<Real>::tolerance);
  const auto counter = std::make_shared<cells::PairCounter<Real>>(plan, catalogue);
  add_twins(harness, group, [&](Twin twin, const Tuning& tuning) {
    const auto count = [=](Phases& phases) { return counter->count(twin, tuning, phases.communication); };
    Case timed = returning_case("", "", tolerance, count, Catalogue<Real>::values_of);
    timed.poison = [counter] { counter->poison(); };
    return timed;
  });
}

/// `sets` has the data, and then any randoms.
template <class Real>
void add_peer_counts(Harness& harness, Group& group, const points::Plan& plan,
                     const std::vector<Catalogue<Real>>& sets) {
  PeerInputs inputs{{}, {}, {{"edges", plan.edges}, {"norm", {static_cast<double>(plan.norm)}}}};
  for (const Catalogue<Real>& set : sets) {
    const auto size = static_cast<Index>(set.own.size());
    inputs.add(reinterpret_cast<const Real*>(set.own.data()), {size, 3});
    if (plan.weighted) inputs.add(set.weights.data(), {size});
  }
  if (plan.box) inputs.parameters["box"] = {plan.box->begin(), plan.box->end()};
  if (plan.mu_bins > 0) inputs.parameters["mu_bins"] = {static_cast<double>(plan.mu_bins)};
  if (!plan.pi_edges.empty()) inputs.parameters["pi_edges"] = plan.pi_edges;
  if (plan.about_midpoint()) inputs.parameters["midpoint"] = {1};
  // The peers round differently, so a pair on an edge may change sides.
  const double loose = greater(Catalogue<Real>::tolerance, 2e-5);
  harness.add_peer(group, Peer{"python", python_name, group.cases[0].tolerance}, inputs);
  // A lattice has many pairs at mu = 1 and on the other edges of mu, which Corrfunc drops or rounds otherwise.
  const bool is_lattice = group.settings.count("data") > 0 && group.settings.at("data") == "lattice";
  if (!is_lattice || plan.mu_bins == 0)
    harness.add_peer(group, {"corrfunc", "Corrfunc", 5 * loose, Role::baseline}, inputs);
  if (plan.is_plain()) harness.add_peer(group, {"scipy", "SciPy cKDTree", loose}, inputs);
}

template <class Real>
void measure(Harness& harness, const PointData& data, const Binned& binned, const std::string& workload) {
  const points::Plan& plan = binned.plan;
  std::vector<Catalogue<Real>> sets;
  sets.emplace_back(data.points, plan);
  if (data.randoms) sets.emplace_back(*data.randoms, plan);
  Group group =
      data.randoms ? correlation_group(sets[0], sets[1], plan, workload) : sets[0].group(plan, workload);
  group.settings = data.settings;
  group.settings["bins"] = binned.bins;
  if (data.settings.count("inputs") > 0) {
    Checksum& checksum = group.input_checksum.emplace(sets[0].checksum);
    if (data.randoms) checksum.add(-1, &sets[1].checksum, sizeof(Checksum));
  }
  add_tuned(
      harness, group,
      data.randoms ? tuned_correlation(sets[0], sets[1], plan) : sets[0].tuned("tuned", tuned_name(), plan));
  if (!data.randoms) add_twin_counts(harness, group, plan, sets[0]);
  add_peer_counts(harness, group, plan, sets);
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
  plan.weighted = survey || kind == "weighted" || has_own_weights(settings);
  if (kind == "s-mu") plan.mu_bins = settings.counts("mu_bins").at(0);
  if (kind == "rp-pi") plan.pi_edges = io::parse_edges(settings.text("pi_edges"));
  if (!survey) return;
  if (tiles_of(settings) > 1)
    throw InputError("the binning " + name + " has no periodic box, so it cannot be tiled for weak scaling");
  plan.box.reset();
  plan.los = points::LineOfSight::midpoint;
}

/// One for each of the config's bins and binnings.
std::vector<Binned> plans_of(const Settings& settings, const std::optional<points::Sides>& box) {
  const std::vector<std::string> binnings = settings.texts("binnings");
  // With the user's weights, `plain` is the same as `weighted`.
  const bool skips_plain =
      has_own_weights(settings) && std::count(binnings.begin(), binnings.end(), "weighted") > 0;
  std::vector<Binned> plans;
  for (const std::string& bins : settings.texts("bins")) {
    for (const std::string& binning : binnings) {
      if (skips_plain && binning == "plain") continue;
      points::Plan plan{io::parse_edges(bins), box, points::parse_norm(settings.text("norm"))};
      choose_binning(settings, binning, plan);
      plan.check();
      plans.push_back({bins, plan});
    }
  }
  return plans;
}

/// The cube that holds this many generated points.
points::Sides cube_for(const Settings& settings, Index size) {
  const double side =
      greater(1.0, std::round(std::cbrt(static_cast<double>(size) / settings.number("density"))));
  return {side, side, side};
}

std::optional<Needs> check(const Settings& settings) {
  if (!(settings.number("density") > 0)) throw InputError("points.density must be above 0");
  settings.precisions();
  check_tuning(settings);
  check_own_inputs(settings);
  if (!settings.texts("inputs").empty()) {
    const std::string box = box_text(settings);
    plans_of(settings, box == "auto" ? std::nullopt : given_box(box, "points.box"));
    return std::nullopt;
  }
  Needs needs;
  for (const std::string& spread : settings.texts("data")) synthetic::parse_spread(spread, "points.data");
  for (const Index size : settings.counts("sizes")) {
    plans_of(settings, cube_for(settings, size));
    needs.then(point_needs(settings, size));
  }
  return needs;
}

/// A workload's name has its bins in full only if others would have the same description.
void measure_all(Harness& harness, const PointData& data) {
  std::vector<Binned> plans = plans_of(harness, data.box);
  for (Binned& binned : plans) {
    if (data.points.tiling) binned.plan.box = data.points.tiling->box();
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

void run(Harness& harness) {
  const std::size_t inputs = harness.texts("inputs").size();
  for (std::size_t k = 0; k < inputs; ++k) measure_all(harness, own_input(harness, k));
  for (const Index size : inputs == 0 ? harness.counts("sizes") : std::vector<Index>{}) {
    const points::Sides cube = cube_for(harness, size);
    for (const std::string& spread : harness.texts("data")) {
      const PointSource source =
          generated_points(harness, size, cube[0], synthetic::parse_spread(spread, "points.data"));
      measure_all(harness, {source, cube, spread == "uniform" ? "" : spread + ", ", {{"data", spread}}});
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
box = "none"              # their periodic side or three sides, or "auto" for the box that a file states
tiles = 1                 # copies of each periodic input, side by side; a weak study multiplies it by the ranks
weights = []              # a list for each input; every binning is then weighted
randoms = []              # a catalogue for each input; DD, DR and RR are then counted
random_weights = []
)") + tuning_keys,
                                 run,
                                 "Corrfunc",
                                 "pairs",
                                 false,
                                 check});

}  // namespace
}  // namespace metrikos::suites::of_points
