#include "metrikos/bench/results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <map>
#include <numeric>

#include "metrikos/bench/context.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

double mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Leaves the fastest ceiling, and any that failed.
void drop_slower_ceilings(std::vector<Measurement>& all) {
  const auto is_ceiling = [](const Measurement& m) { return m.source.role == Role::ceiling && m.verified; };
  double best = infinity;
  for (const Measurement& m : all) best = is_ceiling(m) ? lesser(best, m.median()) : best;
  all.erase(std::remove_if(all.begin(), all.end(),
                           [&](const Measurement& m) { return is_ceiling(m) && m.median() > best; }),
            all.end());
}

/// NaN, which JSON stores as null, when no such case was measured.
double time_of(const std::vector<Measurement>& all, Role role) {
  const auto found =
      std::find_if(all.begin(), all.end(), [role](const Measurement& m) { return m.source.role == role; });
  return found == all.end() ? not_a_number : found->median();
}

Json over_ranks(const Measurement& m, const Json& placement) {
  std::map<std::string, double> slowest;
  for (std::size_t rank = 0; rank < m.rank_seconds.size(); ++rank) {
    const std::string device = placement[rank]["device"];
    double& time = slowest[placement[rank]["host"].get<std::string>() + (device.empty() ? "" : ": " + device)];
    time = greater(time, 1e3 * m.rank_seconds[rank]);
  }
  const auto [least, most] = std::minmax_element(m.rank_seconds.begin(), m.rank_seconds.end());
  return {{"rank_time_min", 1e3 * *least},
          {"rank_time_mean", 1e3 * mean(m.rank_seconds)},
          {"rank_time_max", 1e3 * *most},
          {"host_times", slowest},
          {"kernel_time", 1e3 * (*most - m.transfer)},
          {"communication_time", 1e3 * m.communication},
          {"transfer_time", 1e3 * m.transfer}};
}

/// An entry for each round and one for their median, or a single one for a wrong value.
void add_entries(Json& benchmarks, const std::string& name, const Json& fields, const Measurement& m) {
  const Index family = benchmarks.empty() ? 0 : benchmarks.back()["family_index"].get<Index>() + 1;
  const auto add = [&](const std::string& suffix, const Json& own, const Round& round) {
    Json entry = {{"name", name + suffix},
                  {"family_index", family},
                  {"per_family_instance_index", 0},
                  {"run_name", name},
                  {"repetitions", m.rounds.size()},
                  {"threads", 1},
                  {"iterations", round.iterations},
                  {"real_time", 1e3 * round.seconds},
                  {"cpu_time", 1e3 * round.cpu_seconds},
                  {"time_unit", "ms"}};
    entry.update(own);
    entry.update(fields);
    benchmarks.push_back(std::move(entry));
  };
  if (!m.verified) {
    const std::string why =
        fmt::format("wrong value: relative error {:.2g}, above {:.2g}", m.error, m.source.tolerance);
    return add(
        "",
        {{"run_type", "iteration"}, {"repetition_index", 0}, {"error_occurred", true}, {"error_message", why}},
        {});
  }
  Values cpu;
  for (const Round& round : m.rounds) {
    add("", {{"run_type", "iteration"}, {"repetition_index", cpu.size()}}, round);
    cpu.push_back(round.cpu_seconds);
  }
  add("_median", {{"run_type", "aggregate"}, {"aggregate_name", "median"}, {"aggregate_unit", "time"}},
      {static_cast<Index>(m.rounds.size()), m.median(), mean(cpu)});
}

/// Under `metrikos advise`, logs when each round ran and the case's share of the ceiling.
void log_rounds(const std::string& name, const Measurement& m, double ceiling_fraction) {
  const char* const file = std::getenv("METRIKOS_ROUNDS_LOG");
  if (file == nullptr || !m.verified || m.elsewhere || m.source.role == Role::ceiling) return;
  std::ofstream(file, std::ios::app) << std::quoted(name)
                                     << fmt::format(" {} {}\n",
                                                    std::isnan(ceiling_fraction) ? 0 : ceiling_fraction,
                                                    fmt::join(m.spans, " "));
}

/// Half the distance between the quartiles, over the median.
double spread(const Measurement& m) {
  Values seconds;
  for (const Round& round : m.rounds) seconds.push_back(round.seconds);
  std::sort(seconds.begin(), seconds.end());
  if (seconds.size() < 2) return not_a_number;
  return (seconds[seconds.size() - 1 - seconds.size() / 4] - seconds[seconds.size() / 4]) / 2 / m.median();
}

}  // namespace

Json group_fields(const std::string& suite, const Group& group) {
  return {{"suite", suite},
          {"metric", group.metric},
          {"title", group.title},
          {"workload", group.workload},
          {"precision", name(group.precision)},
          {"n", group.n}};
}

void record(Json& results, const std::string& suite, const Group& group,
            std::vector<Measurement> measurements) {
  drop_slower_ceilings(measurements);
  const Json context = results["context"];
  constexpr std::array<const char*, 4> roles = {"ours", "peer", "baseline", "ceiling"};
  for (const Measurement& m : measurements) {
    Json fields = group_fields(suite, group);
    fields.update({{"variant", m.source.variant}, {"implementation", m.source.implementation}});
    if (!m.source.absent.empty()) {
      fields["reason"] = m.source.absent;
      results["not_measured"].push_back(fields);
      continue;
    }
    const double seconds = m.median();
    const auto rate = [seconds](double amount) { return amount > 0 ? amount / seconds : not_a_number; };
    fields.update({{"role", roles.at(static_cast<int>(m.source.role))},
                   {"ranks", context["ranks"]},
                   {"omp_threads", context["threads"]},
                   {"verified", m.verified},
                   {"error", m.error},
                   {"spread", spread(m)},
                   {"bytes_per_second", rate(group.bytes)},
                   {"items_per_second", rate(group.items)},
                   {"operations_per_second",
                    rate(m.source.variant == "tuned" || group.cases.size() == 1 ? group.operations : 0)},
                   {"fits_in_cache", group.bytes > 0 && group.bytes <= cache_bytes(context) && !group.before},
                   {"ceiling_fraction", time_of(measurements, Role::ceiling) / seconds},
                   {"nominal_fraction", rate(group.bytes) / nominal_bandwidth(context)},
                   {"speedup", time_of(measurements, Role::baseline) / seconds},
                   {"read_time", 1e3 * group.read_seconds}});
    fields.update(over_ranks(m, context["placement"]));
    fields["details"] = Json::object();
    for (const auto& [heading, text] : m.source.details) fields["details"][heading] = text;
    log_rounds(case_name(suite, group, m.source.variant), m, time_of(measurements, Role::ceiling) / seconds);
    add_entries(results["benchmarks"], case_name(suite, group, m.source.variant), fields, m);
  }
}

}  // namespace metrikos::bench
