// Turns what the simulated ranks printed, on standard input, into an ordinary result folder.
// Arguments: FOLDER RANKS SIMULATED TABLE. The last two are JSON: `context.simulated`, and the suite's config.
#include <fmt/format.h>

#include <iostream>

#include "cli/program.hpp"
#include "metrikos/bench/context.hpp"
#include "metrikos/bench/folder.hpp"
#include "metrikos/bench/results.hpp"

namespace metrikos::simulate {
namespace {

using io::Json;

/// The processor and the build are this host's, which timed the computing. Hosts and caches are left out.
Json describe_simulation(int ranks, const Json& simulated) {
  Json context = bench::describe_context();
  const Json rank = {{"host", "simulated"}, {"device", ""}, {"device_bandwidth", 0}, {"threads", 1}};
  context.update({{"simulated", simulated},
                  {"program", "scripts/simulate"},
                  {"mpi", simulated["simulator"]},
                  {"hdf5", ""},
                  {"ranks", ranks},
                  {"threads", 1},
                  {"hosts", Json::array()},
                  {"caches", Json::array()},
                  {"placement", Json::array_t(ranks, rank)},
                  {"warnings", Json::array()},
                  {"complete", true}});
  return context;
}

bench::Measurement measurement_of(const Json& line) {
  bench::Measurement m;
  m.source = {line["variant"], line["implementation"], {}, {}, line["tolerance"]};
  for (const auto& [key, heading] :
       {std::pair{"messages", "Messages"}, {"collectives", "Collectives"}, {"bytes", "Bytes received"}})
    m.source.details.emplace_back(heading, io::dump(line["traffic"][key]));
  for (const Json& detail : line["details"]) m.source.details.emplace_back(detail[0], detail[1]);
  m.error = line["error"];
  m.verified = m.error <= m.source.tolerance;
  for (const double seconds : m.verified ? line["rounds"] : Json::array())
    m.rounds.push_back({1, seconds, seconds});
  m.verifications = 1;
  m.noisy = bench::is_noisy(m.seconds());
  m.communication = line["communication"];
  m.rank_seconds = line["rank_seconds"].get<std::vector<double>>();
  return m;
}

/// Returns whether every value was right.
bool store(const std::string& folder, int ranks, const Json& simulated, Json table) {
  const std::string suite = simulated["suite"];
  Json results = bench::empty_results(describe_simulation(ranks, simulated));
  results["notes"][suite] = {
      fmt::format("Simulated by {}, not measured on a cluster: {} node(s), with links of {} us and {} GB/s.",
                  simulated["simulator"].get<std::string>(), simulated["nodes"].get<int>(),
                  simulated["latency_us"].get<double>(), simulated["bandwidth_gb_s"].get<double>()),
      "Messages sent, collectives and bytes received are the most of any rank, in one call."};
  if (suite == "points") {
    results["notes"][suite].push_back(
        "Pairs and Work are the busiest rank's, in percent of the mean. Work adds the cost of a rank's "
        "points.");
  }
  bool verified = true;
  for (std::string text; std::getline(std::cin, text);) {
    const Json line = Json::parse(text);
    table["sizes"] = Json::array({line["n"]});
    results["context"]["config"] = {
        {"suites", {suite}}, {"repetitions", line["rounds"].size()}, {suite, table}};
    bench::Group group{line["metric"], line["title"], line["workload"], Precision::f64, line["n"]};
    group.bytes = line["input_bytes"];
    group.items = line["items"];
    if (table.contains("inputs")) group.input_checksum = bench::Checksum{line["checksum"].get<std::uint64_t>()};
    if (table.contains("data")) group.settings["data"] = table["data"][0].get<std::string>();
    group.even_work = false;  // there are no hosts to blame
    const bench::Measurement m = measurement_of(line);
    bench::record(results, suite, group, {m});
    verified &= m.verified;
  }
  bench::ResultFolder(folder).save(results);
  return verified;
}

}  // namespace
}  // namespace metrikos::simulate

int main(int argc, char** argv) {
  using namespace metrikos;
  const std::vector<std::string> arguments(argv, argv + argc);
  return cli::run_program(true, [&] {
    cli::start_kokkos({});
    const bool verified = simulate::store(arguments.at(1), std::stoi(arguments.at(2)),
                                          io::Json::parse(arguments.at(3)), io::Json::parse(arguments.at(4)));
    return verified ? 0 : 1;
  });
}
