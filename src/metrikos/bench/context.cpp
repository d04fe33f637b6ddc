#include "metrikos/bench/context.hpp"

#include <benchmark/benchmark.h>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "metrikos/bench/build.hpp"
#include "metrikos/bench/checksum.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/runtime.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/hdf5.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

std::string environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* const value = std::getenv(name); value != nullptr) return value;
  }
  return "";
}

std::string cpu_model() {
  std::ifstream cpus("/proc/cpuinfo");
  for (std::string line; std::getline(cpus, line);) {
    if (io::starts_with(line, "model name") || io::starts_with(line, "CPU part"))
      return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

/// Collective. It tells builds apart where the commit and the flags cannot, as with a user's own program.
std::string program_checksum() {
  std::string text;
  world().on_root([&] {
    std::ifstream program("/proc/self/exe", std::ios::binary);
    std::vector<char> block(1 << 16);  // the whole file would add to a run's peak memory
    Checksum sum;
    for (Index k = 0; program.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0; ++k)
      sum.add(k, block.data(), program.gcount());
    text = fmt::format("{:08x}", sum.value >> 32);
  });
  return world().broadcast(text);
}

Json describe_ranks() {
  const distributed::Placement& place = distributed::placement();
  const std::string own = io::dump({{"host", place.host},
                                    {"cpus", place.cpus.size()},
                                    {"first_cpu", place.cpus[0]},
                                    {"sharers", place.sharers},
                                    {"cores", place.cores},
                                    {"core_sharers", place.core_sharers},
                                    {"threads", runtime_info().threads},
                                    {"isa", chosen_isa()},
                                    {"device", runtime_info().device},
                                    {"device_bandwidth", runtime_info().device_memory.bandwidth}}) +
                          "\n";
  const std::vector<char> all = world().all_concatenate(std::vector<char>(own.begin(), own.end()));
  Json ranks = Json::array();
  io::Lines lines({all.data(), all.size()});
  while (const auto line = lines.next()) ranks.push_back(Json::parse(std::string(*line)));
  return ranks;
}

/// Collective.
std::set<std::string> warnings_for(const Json& ranks, const std::string& binding) {
  std::set<std::string> warnings, devices;
  for (const Json& rank : ranks) {
    const int sharers = rank["sharers"], threads = rank["threads"], cpus = rank["cpus"];
    if (sharers * threads > cpus) {
      warnings.insert("oversubscribed: there are more threads than the CPUs they may use");
    } else if (rank["core_sharers"].get<int>() * threads > rank["cores"].get<int>()) {
      warnings.insert("oversubscribed: there are more threads than cores, so some are hardware threads of one");
    }
    if (sharers > 1 && !binding.empty() && binding != "false" && binding != "FALSE") {
      warnings.insert("badly bound: ranks share CPUs, so OMP_PROC_BIND puts their threads on the same ones");
    }
    if (rank["device"] != "" && !devices.insert(io::dump(rank["host"]) + io::dump(rank["device"])).second) {
      warnings.insert("oversubscribed: two ranks share a GPU");
    }
  }
  if (const std::string mixed = distributed::mixed_isa_warning(); !mixed.empty()) warnings.insert(mixed);
  return warnings;
}

}  // namespace

Json describe_context() {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  Json caches = Json::array();
  for (const auto& cache : cpu.caches) {
    caches.push_back({{"type", cache.type},
                      {"level", cache.level},
                      {"size", cache.size},
                      {"num_sharing", cache.num_sharing}});
  }
  const Json ranks = describe_ranks();
  std::set<std::string> hosts;
  for (const Json& rank : ranks) hosts.insert(rank["host"].get<std::string>());
  const std::string binding = environment({"OMP_PROC_BIND"});
  return {{"format_version", format_version},
          {"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
          {"program", std::filesystem::path(os::own_executable()).filename().string()},
          {"program_checksum", program_checksum()},
          {"version", build::version},
          {"commit", build::commit},
          {"compiler", build::compiler},
          {"flags", build::flags},
          {"source_lines", Json::parse(std::string(build::source_lines))},
          {"kokkos", runtime_info().kokkos_version},
          {"mpi", distributed::library_version()},
          {"hdf5", io::hdf5_version()},
          {"backend", runtime_info().backend},
          {"isa", chosen_isa()},
          {"cpu", cpu_model()},
          {"gpu", runtime_info().device},
          {"num_cpus", cpu.num_cpus},
          {"mhz_per_cpu", static_cast<int>(cpu.cycles_per_second / 1e6)},
          {"caches", caches},
          {"host_name", distributed::placement().host},
          {"hosts", hosts},
          {"ranks", world().size()},
          {"threads", runtime_info().threads},
          {"binding", {{"OMP_PROC_BIND", binding}, {"OMP_PLACES", environment({"OMP_PLACES"})}}},
          {"placement", ranks},
          {"job_id", environment({"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"})},
          {"warnings", warnings_for(ranks, binding)}};
}

double nominal_bandwidth(const Json& context) {
  std::map<std::pair<std::string, std::string>, double> devices;  // ranks may share one
  for (const Json& rank : context["placement"])
    devices[{rank["host"], rank["device"]}] = rank["device_bandwidth"];
  double total = 0;
  for (const auto& device : devices) total += device.second;
  return total > 0 ? total : not_a_number;
}

double cache_bytes(const Json& context) {
  if (context["gpu"] != "") return runtime_info().device_memory.cache_bytes * world().size();
  if (context["caches"].empty()) return 0;
  const Json& last = context["caches"].back();
  const Index instances =
      ceil_div(Index{world().size()} * runtime_info().threads, greater(1, last["num_sharing"].get<int>()));
  return last["size"].get<double>() *
         static_cast<double>(greater<Index>(instances, static_cast<Index>(context["hosts"].size())));
}

}  // namespace metrikos::bench
