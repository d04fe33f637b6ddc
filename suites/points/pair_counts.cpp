// Pair counts out to a limited range, as in a correlation function.
#include <fmt/format.h>

#include <filesystem>

#include "metrikos/io/point_options.hpp"
#include "points/catalogue.hpp"

namespace metrikos::suites {
namespace {

using namespace bench;

template <class Real>
void measure(Harness& harness, const io::InputSpec& input, const points::Plan& plan, const std::string& data) {
  const Catalogue<Real> catalogue(input, plan);
  Group group =
      catalogue.group(plan, fmt::format("{}{} bins to {:g}", data, plan.edges.size() - 1, plan.edges.back()));
  group.cases.push_back(catalogue.tuned("tuned", "Kokkos tuned", plan));
  PeerInputs inputs{{}, {}, {{"edges", plan.edges}, {"norm", {static_cast<double>(plan.norm)}}}};
  inputs.add(reinterpret_cast<const Real*>(catalogue.own.data()),
             {static_cast<Index>(catalogue.own.size()), 3});
  if (plan.box) inputs.parameters["box"] = {plan.box->begin(), plan.box->end()};
  // The peers round differently, so a pair on an edge may change sides.
  const double loose = greater(Catalogue<Real>::tolerance, 2e-5);
  harness.add_peer(group, Peer{"python", "Python + Kokkos", Catalogue<Real>::tolerance}, inputs);
  harness.add_peer(group, {"corrfunc", "Corrfunc", 5 * loose, Role::baseline}, inputs);
  harness.add_peer(group, {"scipy", "SciPy cKDTree", loose}, inputs);
  harness.measure(group);
}

void measure_all(Harness& harness, const std::string& file, const std::string& box, const std::string& data) {
  const io::InputSpec input = io::resolve_input(file);
  for (const std::string& bins : harness.texts("bins")) {
    points::Plan plan;
    world().together([&] {
      plan = {io::parse_edges(bins), io::parse_box(box, input.files[0]),
              points::parse_norm(harness.text("norm"))};
      plan.check();
    });
    for (const Precision precision : harness.precisions()) {
      with_real(precision, [&](auto real) { measure<decltype(real)>(harness, input, plan, data); });
    }
  }
}

void run(Harness& harness) {
  const double density = harness.number("density");
  if (!(density > 0)) throw InputError("points.density must be above 0");
  const std::vector<std::string> files = harness.texts("inputs");
  const std::string box = harness.number("box") > 0 ? fmt::format("{}", harness.number("box")) : "";
  for (const std::string& file : files)
    measure_all(harness, file, box, std::filesystem::path(io::split(file, ':')[0]).stem().string() + ", ");
  for (const Index size : files.empty() ? harness.counts("sizes") : std::vector<Index>{}) {
    const double side = std::round(std::cbrt(static_cast<double>(size) / density));
    measure_all(harness, generated_points(harness, size, side), "auto", "");
  }
  harness.note("Pairs a second are those that fall in a bin.");
}

const Registration registration({"points",
                                 "pair counts in a periodic box, out to a limited range",
                                 {"tuned", "python", "corrfunc", "scipy"},
                                 R"(sizes = [200_000]
density = 0.0135          # of the generated points; 1,000,000 fill a box of 420
bins = ["lin:0:20:100"]   # or log:MIN:MAX:COUNT, or "E0,E1,..."
norm = "l2"
precisions = ["f64"]
inputs = []               # your own N x 3 datasets, in place of sizes
box = 0                   # their periodic side; 0 is an open space
)",
                                 run,
                                 "Corrfunc",
                                 "pairs"});

}  // namespace
}  // namespace metrikos::suites
