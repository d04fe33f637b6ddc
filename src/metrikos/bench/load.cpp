#include "metrikos/bench/load.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::bench {
namespace {

double seconds_of_ticks(double ticks) { return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)); }

struct ProcessTime {
  int parent = 0;
  double seconds = 0;  ///< with those of the children that it has waited for
};

ProcessTime process_time(const std::filesystem::path& folder) {
  std::string line, skipped;
  std::getline(std::ifstream(folder / "stat"), line, '\0');
  std::istringstream fields(line.substr(line.rfind(')') + 1));  // the name before it may hold anything
  ProcessTime time;
  fields >> skipped >> time.parent;
  for (int field = 5; field < 14; ++field) fields >> skipped;  // as proc(5) numbers them
  double ticks = 0;
  for (int field = 14; field < 18 && fields >> ticks; ++field) time.seconds += seconds_of_ticks(ticks);
  return time;
}

/// The CPU time of this process and, since only a lone rank has peers, then also of all that it started.
double own_cpu_seconds() {
  double seconds = process_time("/proc/self").seconds;
  if (world().size() > 1) return seconds;
  std::multimap<int, std::pair<int, double>> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    if (const std::string id = entry.path().filename(); io::is_digits(id)) {
      const ProcessTime time = process_time(entry.path());
      children.emplace(time.parent, std::pair(std::stoi(id), time.seconds));
    }
  }
  for (std::vector<int> left = {getpid()}; !left.empty();) {
    const auto [first, last] = children.equal_range(left.back());
    left.pop_back();
    for (auto child = first; child != last; ++child) {
      left.push_back(child->second.first);
      seconds += child->second.second;
    }
  }
  return seconds;
}

}  // namespace

CpuTimes cpu_times(const std::vector<int>& cpus, const std::string& root) {
  CpuTimes times;
  std::ifstream file(root + "/proc/stat");
  for (std::string line, name; std::getline(file, line);) {
    double user = 0, nice = 0, system = 0, idle = 0, iowait = 0, irq = 0, softirq = 0, steal = 0;
    std::istringstream(line) >> name >> user >> nice >> system >> idle >> iowait >> irq >> softirq >> steal;
    if (!io::starts_with(name, "cpu") || !io::is_digits(name.substr(3))) continue;
    if (std::count(cpus.begin(), cpus.end(), std::stoi(name.substr(3))) == 0) continue;
    times.working += seconds_of_ticks(user + nice + system);  // a network's interrupts are the job's own work
    times.stolen += seconds_of_ticks(steal);
  }
  return times;
}

Load load_of(double foreign_seconds, double stolen_seconds, double seconds, double cpus) {
  // One stalled thread holds up its whole team, so the limit is part of one CPU, not a share of all. It rises
  // only for the daemons of a large node.
  const double limit = greater(0.2, 0.005 * cpus);
  // Linux counts in ticks of 10 ms, and the CPUs' rounding errors are independent.
  const double rounding = 0.03 * std::sqrt(cpus);
  const double foreign = greater(foreign_seconds, 0.0);
  return {foreign / seconds, stolen_seconds / seconds, foreign + stolen_seconds > limit * seconds + rounding};
}

LoadMeter::Lost LoadMeter::lost() {
  const distributed::Placement& place = distributed::placement();
  const CpuTimes times = cpu_times(place.cpus);
  return {times.working / place.sharers - own_cpu_seconds(), times.stolen / place.sharers};
}

Load LoadMeter::read() const {
  struct Part {
    std::size_t host = 0;
    double foreign = 0, stolen = 0, cpus = 0;
  };
  const distributed::Placement& place = distributed::placement();
  const Lost now = lost();
  const double seconds = world().all_max(watch_.seconds());
  std::map<std::size_t, Part> hosts;
  for (const Part& rank : world().all_gather(Part{std::hash<std::string>()(place.host),
                                                  now.foreign - start_.foreign, now.stolen - start_.stolen,
                                                  static_cast<double>(place.cpus.size()) / place.sharers})) {
    for (const auto sum : {&Part::foreign, &Part::stolen, &Part::cpus}) hosts[rank.host].*sum += rank.*sum;
  }
  Load worst;
  for (const auto& [id, host] : hosts) {
    const Load load = load_of(host.foreign, host.stolen, seconds, host.cpus);
    if (load.foreign + load.stolen > worst.foreign + worst.stolen) worst = load;
  }
  return worst;
}

}  // namespace metrikos::bench
