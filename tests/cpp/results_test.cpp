// The figures that only a GPU or a cluster gives, from a context that describes one.
#include "metrikos/bench/results.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <set>

#include "machine/pairing.hpp"
#include "metrikos/bench/hardware.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/bench/summary.hpp"
#include "metrikos/core/gpu_memory.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::bench {
namespace {

const Registration registration({"read", "", {"tuned"}, "", {}});

/// One case that reads 1 GB in 1 ms, with a rank on each of these devices. With `change`, each has a host of
/// its own.
io::Json results_on(const std::vector<std::string>& devices, double bandwidth,
                    const std::function<void(Measurement&)>& change = {}) {
  io::Json results =
      io::Json::parse(std::string(R"({"benchmarks": [], "not_measured": [], "published": [], "notes": {},
      "context": {"gpu": "", "cpu": "", "isa": "", "kokkos": "", "backend": "", "commit": "", "caches": [], "threads": 1,
                  "complete": true, "warnings": [], "config": {"repetitions": 1}}})"));
  results["context"]["ranks"] = devices.size();
  for (const std::string& device : devices)
    results["context"]["placement"].push_back(
        {{"host", change ? device : "a"}, {"device", change ? "" : device}, {"device_bandwidth", bandwidth}});
  Group group{"sum", "Sum", "", Precision::f64, 1, 1e9};
  Measurement measurement;
  measurement.source.variant = "tuned";
  measurement.verified = true;
  measurement.rounds = {{1, 1e-3, 1e-3}};
  measurement.rank_seconds.assign(devices.size(), 1e-3);
  if (change) change(measurement);
  record(results, "read", group, {measurement});
  return results;
}

TEST(Results, GiveTheShareOfTheNominalBandwidthOfEachDeviceOnce) {
  const io::Json results = results_on({"first", "second", "second"}, 2e12);
  EXPECT_DOUBLE_EQ(results["benchmarks"].back()["nominal_fraction"].get<double>(), 0.25);
  const std::string table = summary(results, true);
  EXPECT_NE(table.find("| GB/s | Nominal |"), std::string::npos) << table;
  EXPECT_NE(table.find("| 1000 | 25% |"), std::string::npos) << table;
  EXPECT_NE(summary_csv(results).find(",0.25,"), std::string::npos);
}

TEST(Results, HaveNoNominalShareOnACpu) {
  const io::Json results = results_on({""}, 0);
  EXPECT_EQ(io::dump(results["benchmarks"].back()["nominal_fraction"]), "null");
  EXPECT_EQ(summary(results, false).find("Nominal"), std::string::npos);
}

TEST(Results, NameASlowHostInEachFormat) {
  const io::Json results = results_on({"n1", "n2", "=n3"}, 0, [](Measurement& m) {
    m.rank_seconds = {1, 1.1, 2.1};
  });
  EXPECT_EQ(io::dump(results["benchmarks"].back()["slow_hosts"]), R"({"=n3":2.0})");
  for (const bool markdown : {false, true})
    EXPECT_NE(summary(results, markdown).find("SLOW HOST: =n3,"), std::string::npos);
  EXPECT_NE(summary_csv(results).find("'=n3"), std::string::npos);
}

TEST(Results, BlameTheHostWhoseLinksAreAllSlow) {
  const io::Json results = results_on({"n0", "n1", "n2", "n3"}, 0, [](Measurement& m) {
    m.links = {{0, 1, 1}, {2, 3, 5}, {0, 2, 6}, {1, 3, 1}, {0, 3, 1}, {1, 2, 5}};
  });
  EXPECT_EQ(io::dump(results["benchmarks"].back()["slow_hosts"]), R"({"n2":5.0})");
  EXPECT_NE(summary(results, false).find("n0 (rank 0) and n2 (rank 2)"), std::string::npos);
}

TEST(Statistics, TheIntervalHasTheRanksOfTheSignTest) {
  for (const auto& [size, low] : {std::pair(6, 1), {9, 2}, {20, 6}, {100, 40}, {2000, 956}}) {
    Values values(size);
    std::iota(values.rbegin(), values.rend(), 1.0);
    const Estimate found = estimate(values);
    EXPECT_EQ(found.median, (size + 1) / 2.0);
    EXPECT_EQ(found.low, low);
    EXPECT_EQ(found.high, size + 1 - low);
  }
  EXPECT_FALSE(estimate({1, 1, 1, 1, 1}).is_within(1));
}

TEST(Statistics, OnlyAFigureThatCannotBeUsedIsNoisy) {
  EXPECT_FALSE(is_noisy({10, 11, 9, 10.5, 11.5, 9.5, 10}));
  EXPECT_FALSE(is_noisy({10, 11, 9, 10.5, 11.5, 9.5, 10, 10, 90}));  // one outlier in nine
  EXPECT_FALSE(is_noisy({10, 11}));
  EXPECT_TRUE(is_noisy({10, 20}));
  EXPECT_TRUE(is_noisy({10, 15, 9, 16, 11, 9.5, 17}));
}

TEST(Load, IsThatOfTheRanksOwnCpus) {
  const os::TemporaryFolder root;
  std::filesystem::create_directory(root / "proc");
  std::ofstream(root / "proc/stat")
      << "cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 900 0 0 0 0 0 0 900 0 0\n"
         "cpu1 100 20 30 5000 70 8 9 40 0 0\ncpu10 50 0 0 1 0 0 0 10 0 0\nctxt 1\n";
  const CpuTimes times = cpu_times({1, 10}, root / "");
  EXPECT_DOUBLE_EQ(times.working, 2);
  EXPECT_DOUBLE_EQ(times.stolen, 0.5);
}

TEST(Load, IsBusyFromPartOfOneCpuOnAnyNode) {
  for (const double cpus : {2, 128}) {
    EXPECT_TRUE(load_of(10, 0, 10, cpus).is_busy);
    EXPECT_TRUE(load_of(-1, 10, 10, cpus).is_busy);
    EXPECT_FALSE(load_of(0.5, 0.5, 10, cpus).is_busy);
    EXPECT_FALSE(load_of(0.02, 0, 0.01, cpus).is_busy);  // two ticks
  }
}

TEST(Checksum, IsTheSameHoweverTheListIsSplit) {
  const double list[] = {1, 2, 3}, swapped[] = {2, 1, 3};
  Checksum whole, parts, other;
  whole.add_each(0, list, 3);
  parts.add_each(1, list + 1, 2);
  parts.add_each(0, list, 1);
  other.add_each(0, swapped, 3);
  EXPECT_EQ(whole.value, parts.value);
  EXPECT_NE(whole.value, other.value);
}

TEST(Results, HaveNoControlCharacterInATable) {
  const io::Json results =
      results_on({""}, 0, [](Measurement& m) { m.source.implementation = "a\x1b[2J\r\u009b"; });
  for (const bool markdown : {false, true})
    EXPECT_EQ(summary(results, markdown).find_first_of("\x1b\r\x9b"), std::string::npos);
}

TEST(Pairing, EveryTwoPlayersMeetOnce) {
  for (int count = 1; count < 20; ++count) {
    std::multiset<std::pair<int, int>> met;
    for (int step = 0; step < suites::pairing_steps(count); ++step) {
      for (int player = 0; player < count; ++player) {
        const int other = suites::partner_in(step, player, count);
        if (other < 0) continue;
        ASSERT_TRUE(other < count && other != player && suites::partner_in(step, other, count) == player);
        EXPECT_EQ(met.count(*met.insert({player, other})), 1U);
      }
    }
    EXPECT_EQ(static_cast<int>(met.size()), count * (count - 1));
  }
}

/// What the drivers report, against the data sheets.
TEST(GpuMemory, HasTheNominalBandwidthAndTheLastCache) {
  EXPECT_NEAR(gpu_memory("", 50 << 20, 2'619'000, 5120).bandwidth, 3.35e12, 1e10);  // H100
  EXPECT_NEAR(gpu_memory("gfx90a:sramecc+:xnack-", 8 << 20, 1'600'000, 4096).bandwidth, 1.638e12,
              1e10);  // MI250X die
  const GpuMemory mi300 = gpu_memory("gfx942:sramecc+:xnack-", 4 << 20, 1'300'000, 8192);
  EXPECT_NEAR(mi300.bandwidth, 5.325e12, 1e10);
  EXPECT_EQ(mi300.cache_bytes, 256 << 20);
}

TEST(Clock, IsThatOfTheRanksOwnBusyCpus) {
  const os::TemporaryFolder root;
  const auto write = [&](const std::string& file, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  EXPECT_TRUE(std::isnan(clock_mhz({0}, 1, root / "")));
  write("proc/cpuinfo",
        "processor\t: 0\ncpu MHz\t\t: 3900.0\n\nprocessor\t: 1\ncpu MHz\t\t: 2000.5\n\nprocessor\t: 2\ncpu "
        "MHz\t\t: 800.5\n");
  EXPECT_EQ(clock_mhz({1, 2}, 1, root / ""), 2000.5);
  EXPECT_EQ(clock_mhz({1, 2}, 4, root / ""), 1400.5);
  write("sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq", "2400000\n");
  EXPECT_EQ(clock_mhz({1, 2}, 1, root / ""), 2400);
}

}  // namespace
}  // namespace metrikos::bench
