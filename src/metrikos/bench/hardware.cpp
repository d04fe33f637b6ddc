#include "metrikos/bench/hardware.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <numeric>

#include "metrikos/bench/context.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::bench {
namespace {

std::vector<double> cpufreq_clocks(const std::vector<int>& cpus, const std::string& root) {
  std::vector<double> clocks;
  for (const int cpu : cpus) {
    std::ifstream file(fmt::format("{}/sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", root, cpu));
    if (double kilohertz = 0; file >> kilohertz) clocks.push_back(kilohertz / 1e3);
  }
  return clocks;
}

std::vector<double> cpuinfo_clocks(const std::vector<int>& cpus, const std::string& root) {
  std::vector<double> clocks;
  std::ifstream file(root + "/proc/cpuinfo");
  bool is_own = false;
  for (std::string line; std::getline(file, line);) {
    const double value = std::strtod(line.c_str() + (line.find(':') + 1), nullptr);
    if (line.rfind("processor", 0) == 0) is_own = std::count(cpus.begin(), cpus.end(), value) > 0;
    if (line.rfind("cpu MHz", 0) == 0 && is_own) clocks.push_back(value);
  }
  return clocks;
}

}  // namespace

double bytes_past_the_caches() {
  static const double bytes = [] {
    const io::Json context = describe_context();
    const int sharers = context["gpu"] == "" ? distributed::placement().local_size : 1;
    return world().all_max(greater(4 * cache_bytes(context) / world().size(), 0x1p28 / sharers));
  }();
  return bytes;
}

double clock_mhz(const std::vector<int>& cpus, int busy, const std::string& root) {
  std::vector<double> clocks = cpufreq_clocks(cpus, root);
  if (clocks.empty()) clocks = cpuinfo_clocks(cpus, root);  // where the firmware sets the clock
  if (clocks.empty()) return not_a_number;
  std::sort(clocks.rbegin(), clocks.rend());
  clocks.resize(lesser<std::size_t>(clocks.size(), busy));
  return std::accumulate(clocks.begin(), clocks.end(), 0.0) / static_cast<double>(clocks.size());
}

}  // namespace metrikos::bench
