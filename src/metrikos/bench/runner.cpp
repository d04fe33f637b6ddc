#include "metrikos/bench/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "metrikos/bench/config.hpp"
#include "metrikos/bench/configured.hpp"
#include "metrikos/bench/context.hpp"
#include "metrikos/bench/folder.hpp"
#include "metrikos/bench/peer_process.hpp"
#include "metrikos/bench/results.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/bench/summary.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/log.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/toml.hpp"
#include "metrikos/os/pending_file.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

/// Google Benchmark's flags. The harness applies them itself, as it gives that library one round at a time.
struct Flags {
  std::regex filter{""};
  bool exclude = false, list = false;
  std::string format = "console", out, out_format = "json";

  explicit Flags(RunRequest& request) {
    for (const std::string& flag : request.flags) {
      const std::size_t equals = flag.find('=');
      const std::string name = flag.substr(0, equals),
                        value = equals == std::string::npos ? "true" : flag.substr(equals + 1);
      if (name == "--benchmark_min_time" && !value.empty() && value.back() == 'x') {
        request.assignments.push_back("iterations=" + value.substr(0, value.size() - 1));
      } else if (name == "--benchmark_repetitions" || name == "--benchmark_min_time") {
        request.assignments.push_back(name.substr(12) + "=" + value.substr(0, value.find('s')));
      } else if (name == "--benchmark_filter") {
        set_filter(value);
      } else if (name == "--benchmark_list_tests") {
        list = value != "false";
      } else if (name == "--benchmark_out") {
        out = value;
      } else if (name == "--benchmark_format" || name == "--benchmark_out_format") {
        if (value != "console" && value != "json" && value != "csv")
          throw InputError(name + " takes console, json or csv");
        (name == "--benchmark_format" ? format : out_format) = value;
      } else if (name == "--benchmark_enable_random_interleaving") {
        if (value != "false")
          throw InputError("random interleaving would differ among ranks; rounds already alternate the cases");
      } else if (name != "--benchmark_color" && name != "--benchmark_counters_tabular" &&
                 name != "--benchmark_display_aggregates_only") {
        throw InputError(name + " is not supported; docs/benchmarks.md lists the flags that are");
      }
    }
  }

  void set_filter(const std::string& pattern) {
    exclude = pattern.rfind('-', 0) == 0;
    try {
      filter = pattern == "all" ? "" : pattern.substr(exclude ? 1 : 0);
    } catch (const std::regex_error&) {
      throw InputError(fmt::format("the filter '{}' is not a regular expression", pattern));
    }
  }

  bool selects(const std::string& name) const { return std::regex_search(name, filter) != exclude; }
};

std::string render(const Json& results, const std::string& format) {
  return format == "json"  ? io::dump(results, 1) + "\n"
         : format == "csv" ? summary_csv(results)
                           : summary(results, false);
}

bool can_be_timed(const Group& group) {
  return std::any_of(group.cases.begin(), group.cases.end(),
                     [](const Case& timed) { return timed.absent.empty(); });
}

class Run : public Configured<Harness> {
 public:
  Run(const Json& config, Flags flags, const std::string& out)
      : Configured(config), flags_(std::move(flags)), folder_(out) {
    results_ = empty_results(describe_context());
    results_["context"].update({{"complete", false}, {"config", config}});
    for (const Json& warning : results_["context"]["warnings"])
      distributed::note("warning: " + warning.get<std::string>());
  }

  int run_all() {
    if (config_["duration"] > 0 && !flags_.list) {
      is_counting_ = true;
      run_suites();
      is_counting_ = false;
      soak_clock_ = Stopwatch();
    }
    run_suites();
    if (selected_ == 0) throw InputError("no case matches the variants and the filter");
    if (flags_.list) return 0;
    results_["context"]["complete"] = true;
    folder_.save(results_);
    world().on_root([&] {
      fmt::print("{}", render(results_, flags_.format));
      std::fflush(stdout);
      if (!flags_.out.empty()) os::replace_file(flags_.out, render(results_, flags_.out_format));
    });
    distributed::note("results are in " + folder_.path());
    const Json& all = results_["benchmarks"];
    return std::all_of(all.begin(), all.end(), [](const Json& entry) { return entry["verified"]; }) ? 0 : 1;
  }

  std::string scratch() const override { return folder_.scratch(); }

  void measure(Group group) override {
    register_names(group);
    const auto unwanted = [&](const Case& c) {
      return !wants(c.variant) || !flags_.selects(case_name(suite_, group, c));
    };
    group.cases.erase(std::remove_if(group.cases.begin(), group.cases.end(), unwanted), group.cases.end());
    selected_ += group.cases.size();
    for (std::size_t i = 0; i < group.cases.size() && flags_.list && world().is_root(); ++i) {
      if (i == 0 || case_name(suite_, group, group.cases[i]) != case_name(suite_, group, group.cases[i - 1]))
        fmt::print("{}\n", printable(case_name(suite_, group, group.cases[i])));
    }
    if (is_counting_ && can_be_timed(group)) ++workloads_left_;
    if (!group.cases.empty() && !flags_.list && !is_counting_) time_and_save(group);
    peers_.forget();
  }

  std::vector<Parameters> sweep(const std::vector<std::string>& keys) override {
    std::vector<Parameters> all(1);
    for (const std::string& key : keys) {
      if (config_[suite_].contains(key) && (defaults_[key].empty() || defaults_[key].front().is_string()))
        throw InputError(fmt::format("the suite {} sweeps '{}', which is not a list of numbers", suite_, key));
      const Values values = numbers(key);
      const double usual = Configured<Settings>({{suite_, defaults_}}, suite_).number(key);
      std::vector<Parameters> longer;
      for (const Parameters& known : all) {
        for (const double value : values)
          longer.emplace_back(known).values.push_back({key, value, value == usual});
      }
      all = longer;
      Json& swept = results_["context"]["swept"][suite_];
      if (std::find(swept.begin(), swept.end(), key) == swept.end()) swept.push_back(key);
    }
    return all;
  }

  void add_peer(Group& group, const Peer& peer, const PeerInputs& inputs) override {
    if (!selects(group, peer.variant)) return;
    group.cases.push_back(flags_.list || is_counting_ ? absent_case(peer.variant, "", "")
                                                      : peers_.prepare(suite_, group, peer, inputs));
  }

  void quote(const Group& group, const std::string& implementation, double seconds) override {
    if (is_counting_) return;
    Json row = group_fields(suite_, group);
    row.update({{"implementation", implementation}, {"real_time", 1e3 * seconds}, {"time_unit", "ms"}});
    results_["published"].push_back(row);
  }

  void note(const std::string& text) override {
    Json& notes = results_["notes"][suite_];
    if (std::find(notes.begin(), notes.end(), text) == notes.end()) notes.push_back(text);
  }

 private:
  /// The loops of one ceiling share a name, since only one of them is recorded.
  void register_names(const Group& group) {
    const Case* previous = nullptr;
    for (const Case& timed : group.cases) {
      if (std::find(variants_.begin(), variants_.end(), timed.variant) == variants_.end())
        throw InputError(fmt::format("the suite {} does not list its variant '{}'", suite_, timed.variant));
      const bool is_further_loop = previous != nullptr && previous->variant == timed.variant &&
                                   previous->role == Role::ceiling && timed.role == Role::ceiling;
      const std::string name = case_name(suite_, group, timed);
      if (!is_further_loop && !names_.insert(name).second) {
        throw InputError(
            "two cases are named " + name +
            "; a config may list a value twice, or a suite must tell them apart by variant or workload");
      }
      previous = &timed;
    }
  }

  void warn_if_busy(const Group& group, const Load& load) {
    if (!load.is_busy) return;
    distributed::note(fmt::format(
        "warning: the machine was busy during {}: other programs took {:.1f} CPU(s), and a hypervisor {:.1f}",
        case_name(suite_, group, "*"), load.foreign, load.stolen));
    const Json warning =
        "busy: other work took CPU time during the rounds, so do not quote the figures marked busy";
    Json& warnings = results_["context"]["warnings"];
    if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) warnings.push_back(warning);
  }

  void run_suites() {
    names_.clear();
    for (const Suite& suite : suites()) {
      suite_ = suite.name;
      variants_ = suite.variants;
      defaults_ = io::parse_toml(suite.defaults, suite.name);
      if (config_.contains(suite_)) suite.run(*this);
    }
  }

  /// In a soak test, the workloads that are left share the time that is left.
  Schedule next_schedule() {
    Schedule schedule{config_["repetitions"], config_["min_time"], config_["iterations"],
                      config_["max_time"],    config_["steady"],   config_["duration"]};
    if (schedule.duration > 0) {
      const double left = schedule.duration - world().all_max(soak_clock_.seconds());
      schedule.duration = greater(left / greater(workloads_left_, 1), 1e-9);
    }
    return schedule;
  }

  void time_and_save(const Group& group) {
    const Schedule schedule = next_schedule();
    const bool soaks = schedule.duration > 0 && can_be_timed(group);
    distributed::note("timing " + case_name(suite_, group, "*") +
                      (soaks ? fmt::format(" for {:.0f} s", schedule.duration) : ""));
    const Measurements measurements = time_group(suite_, group, schedule, [&](const Measurements& so_far) {
      Json partial = results_;
      record(partial, suite_, group, so_far);
      folder_.save(partial);
    });
    if (can_be_timed(group)) warn_if_busy(group, measurements[0].load);
    log_rounds(suite_, group, measurements);
    record(results_, suite_, group, measurements);
    folder_.save(results_);
    if (soaks) --workloads_left_;
  }

  bool selects(const Group& group, const std::string& variant) const {
    return wants(variant) && flags_.selects(case_name(suite_, group, variant));
  }

  Json results_;
  Flags flags_;
  ResultFolder folder_;
  PeerProcess peers_;
  std::vector<std::string> variants_;  ///< all that the running suite has
  Json defaults_;                      ///< of its keys
  std::set<std::string> names_;        ///< of the cases so far
  std::size_t selected_ = 0;
  bool is_counting_ = false;  ///< a soak test first goes through the suites to count their workloads
  int workloads_left_ = 0;
  Stopwatch soak_clock_;
};

}  // namespace

void check(RunRequest request) {
  const Flags flags(request);
  const Json needs = check_suites(resolve_config(request.config, request.assignments));
  if (world().is_root())
    fmt::print("{}", flags.format == "json" ? io::dump(needs, 1) + "\n" : describe_needs(needs));
}

int run(RunRequest request) {
  const Flags flags(request);
  Json config;
  world().together([&] {
    config = resolve_config(request.config, request.assignments);
    check_suites(config);
    if (config["isa"] != "best") use_isa(config["isa"].get<std::string>());
  });
  return Run(config, flags, request.out).run_all();
}

}  // namespace metrikos::bench
