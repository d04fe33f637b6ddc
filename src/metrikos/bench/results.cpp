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
#include "metrikos/bench/suite.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

double mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// NaN, which JSON stores as null, when no such case was measured.
double time_of(const std::vector<Measurement>& all, Role role) {
  const auto found =
      std::find_if(all.begin(), all.end(), [role](const Measurement& m) { return m.source.role == role; });
  return found == all.end() ? not_a_number : found->median();
}

std::string place_of(const Json& rank) {
  const std::string device = rank["device"];
  return rank["host"].get<std::string>() + (device.empty() ? "" : ": " + device);
}

/// In ms: a host's slowest rank or, in a test of links, the median of its links, which is robust to one bad
/// partner.
std::map<std::string, double> host_times(const Measurement& m, const Json& placement) {
  std::map<std::string, double> times;
  std::map<std::string, Values> links;
  for (const Link& link : m.links) {
    for (const int rank : {link.first, link.second}) links[placement[rank]["host"]].push_back(link.seconds);
  }
  for (const auto& [host, seconds] : links) times[host] = 1e3 * estimate(seconds).median;
  for (std::size_t rank = 0; rank < m.rank_seconds.size() && links.empty(); ++rank) {
    double& time = times[place_of(placement[rank])];
    time = greater(time, 1e3 * m.rank_seconds[rank]);
  }
  return times;
}

Json slow_hosts(const std::map<std::string, double>& by_host) {
  Values times;
  for (const auto& host : by_host) times.push_back(host.second);
  const Values ratios = over_the_others(times);
  Json slow = Json::object();
  auto ratio = ratios.begin();
  for (const auto& host : by_host) {
    if (const double own = *ratio++; own > slow_ratio && own < infinity) slow[host.first] = own;
  }
  return slow;
}

/// The fields that only a median has.
Json of_median(const Measurement& m, const Group& group, const Json& placement) {
  const Estimate time = estimate(m.seconds());
  Values clocks;
  for (const Round& round : m.rounds) {
    if (round.clock_mhz > 0) clocks.push_back(round.clock_mhz);
  }
  std::map<std::string, double> host_clocks;
  for (std::size_t rank = 0; rank < m.rank_clocks.size(); ++rank) {
    if (std::isnan(m.rank_clocks[rank])) continue;
    double& lowest = host_clocks.try_emplace(placement[rank]["host"], infinity).first->second;
    lowest = lesser(lowest, m.rank_clocks[rank]);
  }
  Json fields = {{"run_type", "aggregate"},
                 {"aggregate_name", "median"},
                 {"aggregate_unit", "time"},
                 {"noisy", m.noisy},
                 {"busy", m.load.is_busy},
                 {"foreign_cpus", m.load.foreign},
                 {"stolen_cpus", m.load.stolen},
                 {"real_time_low", 1e3 * time.low},
                 {"real_time_high", 1e3 * time.high},
                 {"ceiling_fraction_low", m.share.low},
                 {"ceiling_fraction_high", m.share.high},
                 {"over_ceiling", m.share.median > 1},
                 {"verifications", m.verifications},
                 {"cores_used", m.cores_used},
                 {"cores_allowed", m.cores_allowed > 0 ? Json(m.cores_allowed) : Json()},
                 {"clock_mhz", estimate(clocks).median},
                 {"host_clocks", host_clocks},
                 {"even_work", group.even_work},
                 {"slow_hosts", group.even_work ? slow_hosts(host_times(m, placement)) : Json::object()}};
  if (std::isfinite(m.overhead.median))
    fields.update({{"overhead", m.overhead.median},
                   {"overhead_low", m.overhead.low},
                   {"overhead_high", m.overhead.high}});
  for (const Link& link : m.links) {
    fields["links"].push_back(
        {{"hosts", Json::array({placement[link.first]["host"], placement[link.second]["host"]})},
         {"ranks", Json::array({link.first, link.second})},
         {"time", 1e3 * link.seconds}});
  }
  return fields;
}

/// A test of the hardware divides no work among its ranks.
bool divides_work(const std::string& suite) {
  return std::none_of(suites().begin(), suites().end(),
                      [&](const Suite& known) { return known.name == suite && known.of_hardware; });
}

Json over_ranks(const Measurement& m, const Json& placement, bool has_imbalance) {
  const auto [least, most] = std::minmax_element(m.rank_seconds.begin(), m.rank_seconds.end());
  return {{"rank_time_min", 1e3 * *least},
          {"rank_time_mean", 1e3 * mean(m.rank_seconds)},
          {"rank_time_max", 1e3 * *most},
          {"imbalance", has_imbalance && *least >= 0 ? *most / mean(m.rank_seconds) : not_a_number},
          {"host_times", host_times(m, placement)},
          {"kernel_time", 1e3 * (*most - m.transfer)},
          {"communication_time", 1e3 * m.communication},
          {"transfer_time", 1e3 * m.transfer}};
}

/// An entry for each round and one for their median, or a single one for a wrong value.
void add_entries(Json& benchmarks, const std::string& name, const Json& fields, const Json& median_fields,
                 const Measurement& m) {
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
    const std::string why = (m.has_nan ? "wrong value: NaN. The kernel may leave part of its output unwritten, "
                                         "or update it in place with no `reset`"
                                       : fmt::format("wrong value: relative error {:.2g}, above {:.2g}",
                                                     m.error, m.source.tolerance)) +
                            (m.wrong_after >= 1 ? fmt::format(", after {:.0f} s", m.wrong_after) : "");
    return add(
        "",
        {{"run_type", "iteration"}, {"repetition_index", 0}, {"error_occurred", true}, {"error_message", why}},
        {});
  }
  Values cpu;
  for (const Round& round : m.rounds) {
    add("",
        {{"run_type", "iteration"},
         {"repetition_index", cpu.size()},
         {"elapsed", round.elapsed},
         {"clock_mhz", round.clock_mhz}},
        round);
    cpu.push_back(round.cpu_seconds);
  }
  add("_median", median_fields, {static_cast<Index>(m.rounds.size()), m.median(), mean(cpu)});
}

}  // namespace

Json empty_results(const Json& context) {
  return {{"context", context},
          {"benchmarks", Json::array()},
          {"not_measured", Json::array()},
          {"published", Json::array()},
          {"notes", Json::object()}};
}

Json group_fields(const std::string& suite, const Group& group) {
  return {{"suite", suite},
          {"metric", group.metric},
          {"title", group.title},
          {"workload", group.workload},
          {"precision", name(group.precision)},
          {"n", group.n}};
}

void record(Json& results, const std::string& suite, const Group& group, const Measurements& measurements) {
  const Json context = results["context"];
  constexpr std::array<const char*, 4> roles = {"ours", "peer", "baseline", "ceiling"};
  for (const Measurement& m : measurements) {
    Json fields = group_fields(suite, group);
    fields.update({{"variant", m.source.variant}, {"implementation", m.source.implementation}});
    for (const Parameters::Value& parameter : m.source.parameters.values) {
      const bool is_whole =
          parameter.value == std::floor(parameter.value) && std::fabs(parameter.value) < 0x1p53;
      fields["parameters"][parameter.key] =
          is_whole ? Json(static_cast<Index>(parameter.value)) : Json(parameter.value);
    }
    if (!m.source.parameters.are_defaults()) fields["tuning"] = m.source.parameters.suffix().substr(1);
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
                   {"spread", spread(m.seconds())},
                   {"cold", m.source.cold},
                   {"bytes_per_second", rate(group.bytes)},
                   {"items_per_second", rate(group.items)},
                   {"operations_per_second",
                    rate(m.source.variant == "tuned" || m.source.variant == "cold" || group.cases.size() == 1
                             ? group.operations
                             : 0)},
                   {"fits_in_cache",
                    group.bytes > 0 && group.bytes <= cache_bytes(context) && !group.before && !m.source.cold},
                   {"ceiling_fraction", m.share.median},
                   {"nominal_fraction", rate(group.bytes) / nominal_bandwidth(context)},
                   {"speedup", time_of(measurements, Role::baseline) / seconds},
                   {"read_time", 1e3 * group.read_seconds}});
    if (!group.settings.empty()) fields["settings"] = group.settings;
    if (group.input_checksum) fields["input_checksum"] = fmt::format("{:016x}", group.input_checksum->value);
    fields.update(over_ranks(m, context["placement"], m.rank_seconds.size() > 1 && divides_work(suite)));
    fields["details"] = Json::object();
    for (const auto& [heading, text] : m.source.details) fields["details"][heading] = text;
    add_entries(results["benchmarks"], case_name(suite, group, m.source), fields,
                of_median(m, group, context["placement"]), m);
  }
}

void log_rounds(const std::string& suite, const Group& group, const Measurements& measurements) {
  const char* const file = std::getenv("METRIKOS_ROUNDS_LOG");
  for (const Measurement& m : measurements) {
    if (file == nullptr || !m.verified || m.elsewhere || m.source.role == Role::ceiling) continue;
    std::ofstream(file, std::ios::app)
        << std::quoted(case_name(suite, group, m.source))
        << fmt::format(" {} {}\n", std::isnan(m.share.median) ? 0 : m.share.median, fmt::join(m.spans, " "));
  }
}

}  // namespace metrikos::bench
