// Reads what scripts/simulate was given, as the suites would, and stages it for the simulated ranks. It prints
// the fields of a Job that follow from that, as JSON.
// Arguments: FOLDER SUITE SCALING BINS BOX [INPUT...]
#include <fmt/format.h>

#include "cli/program.hpp"
#include "distributions/data.hpp"
#include "metrikos/io/formats/json.hpp"
#include "points/catalogue.hpp"
#include "points/input_box.hpp"
#include "simulate/staged.hpp"
#include "strings/lists.hpp"

namespace metrikos::simulate {
namespace {

using io::Json;
using Inputs = std::vector<std::string>;

Json stage_distributions(const std::string& folder, const Inputs& inputs) {
  const suites::Arrays arrays = suites::open_arrays(inputs);
  const Index size = element_count(arrays.each[0]->shape);
  const suites::DistributionData<double> data(arrays, {0, size});
  Json job;
  for (int k = 0; k < static_cast<int>(inputs.size()); ++k) {
    write_staged(fmt::format("{}/{}", folder, k), data.parts[k].host(), size);
    job["sizes"].push_back(size);
    job["checksums"].push_back(data.checksum(k + 1).value);
  }
  return job;
}

Json stage_strings(const std::string& folder, const Inputs& inputs) {
  const suites::StringLists lists("", inputs[0], inputs.back());
  for (const int k : {0, 1}) {
    write_staged_strings(fmt::format("{}/{}", folder, k), lists.utf8.at(k));
    write_staged_strings(fmt::format("{}/{}.decoded", folder, k), lists.decoded.at(k));
  }
  return {{"sizes", {lists.size(0), lists.size(1)}},
          {"checksums", Json::array({suites::checksum_of(lists.utf8).value})}};
}

Json stage_points(const std::string& folder, const Inputs& inputs, const std::string& bins,
                  const std::string& box, bool is_tiled) {
  points::Plan plan{io::parse_edges(bins)};
  Json job = {{"edges", plan.edges}};
  std::optional<io::InputSpec> input;
  if (!inputs.empty()) {
    input = io::resolve_input(inputs[0]);
    plan.box = suites::input_box(*input, box, "--box", is_tiled);
  }
  plan.check();
  if (!input) return job;
  if (is_tiled && !plan.box) {
    throw InputError(
        "points in an open space cannot be tiled for weak scaling; give their periodic --box, or --scaling "
        "strong");
  }
  const suites::Catalogue<double> catalogue({input}, plan);
  write_staged(folder + "/0", catalogue.own.data(), catalogue.size);
  job["sizes"].push_back(catalogue.size);
  job["checksums"].push_back(catalogue.checksum.value);
  if (plan.box) job["box"] = *plan.box;
  return job;
}

}  // namespace
}  // namespace metrikos::simulate

int main(int argc, char** argv) {
  using namespace metrikos;
  using namespace metrikos::simulate;
  const std::vector<std::string> arguments(argv, argv + argc);
  return cli::run_program(true, [&] {
    cli::start_kokkos({});
    const std::string &folder = arguments.at(1), &suite = arguments.at(2), &box = arguments.at(5);
    const Inputs inputs(arguments.begin() + 6, arguments.end());
    const Json job = suite == "points" ? stage_points(folder, inputs, arguments[4], box, arguments[3] == "weak")
                     : inputs.empty()  ? Json::object()
                     : suite == "distributions" ? stage_distributions(folder, inputs)
                                                : stage_strings(folder, inputs);
    fmt::print("{}\n", io::dump(job));
    return 0;
  });
}
