// The figures that only a GPU gives, from a context that describes one.
#include "metrikos/bench/results.hpp"

#include <gtest/gtest.h>

#include "metrikos/bench/suite.hpp"
#include "metrikos/bench/summary.hpp"

namespace metrikos::bench {
namespace {

const Registration registration({"read", "", {"tuned"}, "", {}});

/// One case that reads 1 GB in 1 ms, with a rank on each of these devices.
io::Json results_on(const std::vector<std::string>& devices, double bandwidth) {
  io::Json results =
      io::Json::parse(std::string(R"({"benchmarks": [], "not_measured": [], "published": [], "notes": {},
      "context": {"gpu": "", "cpu": "", "isa": "", "kokkos": "", "backend": "", "commit": "", "caches": [], "threads": 1,
                  "complete": true, "warnings": [], "config": {"repetitions": 1}}})"));
  results["context"]["ranks"] = devices.size();
  for (const std::string& device : devices)
    results["context"]["placement"].push_back(
        {{"host", "a"}, {"device", device}, {"device_bandwidth", bandwidth}});
  Group group{"sum", "Sum", "", Precision::f64, 1, 1e9};
  Measurement measurement;
  measurement.source.variant = "tuned";
  measurement.verified = true;
  measurement.rounds = {{1, 1e-3, 1e-3}};
  measurement.rank_seconds.assign(devices.size(), 1e-3);
  record(results, "read", group, {measurement});
  return results;
}

TEST(Results, GiveTheShareOfTheNominalBandwidthOfEachDeviceOnce) {
  const io::Json results = results_on({"first", "second", "second"}, 2e12);
  EXPECT_DOUBLE_EQ(results["benchmarks"].back()["nominal_fraction"].get<double>(), 0.25);
  const std::string table = summary(results, true);
  EXPECT_NE(table.find("| GB/s | Nominal |"), std::string::npos) << table;
  EXPECT_NE(table.find("| 1000 | 25% |"), std::string::npos) << table;
  EXPECT_NE(summary_csv(results).find(",0.25\n"), std::string::npos);
}

TEST(Results, HaveNoNominalShareOnACpu) {
  const io::Json results = results_on({""}, 0);
  EXPECT_EQ(io::dump(results["benchmarks"].back()["nominal_fraction"]), "null");
  EXPECT_EQ(summary(results, false).find("Nominal"), std::string::npos);
}

}  // namespace
}  // namespace metrikos::bench
