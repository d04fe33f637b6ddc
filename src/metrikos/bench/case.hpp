// What a suite hands to the harness: a workload, its right answer, and the implementations to time on it.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "metrikos/bench/checksum.hpp"
#include "metrikos/core/portable.hpp"
#include "metrikos/core/precision.hpp"

namespace metrikos::bench {

using Values = std::vector<double>;

/// Seconds of a call that are not spent in the kernel. A case adds to them, as with Timed.
struct Phases {
  double communication = 0, transfer = 0;
  std::optional<double> own_clock;  ///< the whole call, when another process has timed it
  double own_cpu_seconds = 0;       ///< the sum over the calls, of all that process's threads
  int own_cpus = 0;                 ///< those that its threads could use
};

/// Two ranks, and the time of one message between them.
struct Link {
  int first, second;
  double seconds;
};

/// The values that one case has of the config's swept keys.
struct Parameters {
  struct Value {
    std::string key;
    double value;
    bool is_default;  ///< it is the first in the suite's defaults
  };
  std::vector<Value> values = {};

  /// Throws InputError for a key that was not swept.
  double operator[](const std::string& key) const;
  bool are_defaults() const;
  /// Those that are not the defaults, as "/team_size:64".
  std::string suffix() const;
};

enum class Role {
  ours,
  peer,
  baseline,  ///< the peer that speed-ups are taken over
  ceiling    ///< only moves the same bytes; if a group has several, a trial picks the fastest
};

struct Case {
  std::string variant, implementation;
  /// Collective. Makes one call, and must wait for the device to finish.
  std::function<void(Phases&)> run;
  /// Collective. Returns the last call's result; rank 0's is compared with the reference.
  std::function<Values()> value;
  double tolerance = 0;  ///< relative
  Role role = Role::ours;
  std::optional<Values> reference = {};                           ///< in place of the group's
  std::string absent = {};                                        ///< why it cannot be measured here
  std::vector<std::pair<std::string, std::string>> details = {};  ///< further columns
  /// Untimed, before each call that is verified. Makes all that `run` writes wrong, so that `value` is right
  /// only if that call wrote it. Without it, a case that follows another must have a wrong `value` before its
  /// first call.
  std::function<void()> poison = {};
  /// Untimed, before every call and after any `poison`. Restores what the kernel updates in place.
  std::function<void()> reset = {};
  bool cold = false;  ///< each call reads memory that no cache holds; its ceiling is the cold one
  /// Collective. For a test of the network: the pairs that it has timed, on rank 0.
  std::function<std::vector<Link>()> links = {};
  Parameters parameters = {};  ///< from Harness::sweep()
  /// A runtime_error in its first call only skips it. That also holds if its parameters are not the defaults.
  bool may_refuse = false;
};

/// Cases that are timed in alternation, so that their ratios hold on a machine whose speed drifts.
struct Group {
  std::string metric, title;
  std::string workload;  ///< tells groups of one metric and precision apart, in names and tables
  Precision precision = Precision::f64;
  Index n = 0;
  double bytes = 0;       ///< read by one call on all ranks; 0 unless the kernel is memory-bound
  double items = 0;       ///< elements or pairs in one call
  double operations = 0;  ///< floating-point operations in one call of the tuned kernel, where known
  double read_seconds = 0;
  Values reference = {};
  double smallest = 0;                ///< errors are relative to the larger of this and the reference
  std::function<void()> before = {};  ///< untimed, before each call
  std::vector<Case> cases = {};
  int repeats = 1;        ///< a call does the work this many times; times and amounts are those of one
  bool even_work = true;  ///< all hosts do the same, so one that takes longer is slow
  /// For a key of the config that lists several values, this workload's own, if its name does not say it.
  std::map<std::string, std::string> settings = {};
  std::optional<Checksum> input_checksum = {};  ///< of an input that was read from the user's files
};

/// suite/metric/variant/precision/n, then /workload if there is one.
std::string case_name(const std::string& suite, const Group& group, const std::string& variant);
/// That, and then the suffix of its parameters.
std::string case_name(const std::string& suite, const Group& group, const Case& timed);

/// The largest error of the values, each relative to the larger of its reference and `smallest`. It is infinite
/// for a NaN, and for lists that are empty or differ in length.
inline double largest_error(const Values& got, const Values& wanted, double smallest) {
  if (got.size() != wanted.size() || wanted.empty()) return infinity;
  double largest = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double error =
        got[i] == wanted[i] ? 0 : std::fabs(got[i] - wanted[i]) / greater(std::fabs(wanted[i]), smallest);
    largest = std::isnan(error) ? infinity : greater(largest, error);
  }
  return largest;
}

/// A case whose `call(phases)` returns its result. `values(result)` is collective, and gives what is verified.
template <class Call, class ToValues>
Case returning_case(std::string variant, std::string implementation, double tolerance, Call call,
                    ToValues values) {
  using Result = decltype(call(std::declval<Phases&>()));
  const auto last = std::make_shared<std::optional<Result>>();
  Case timed{std::move(variant), std::move(implementation), [=](Phases& phases) { *last = call(phases); },
             [=] { return *last ? values(**last) : Values(); }, tolerance};
  timed.poison = [last] { last->reset(); };
  return timed;
}

/// A case whose result is the one number that `call(phases)` returns.
template <class Call>
Case scalar_case(std::string variant, std::string implementation, double tolerance, Call call) {
  return returning_case(std::move(variant), std::move(implementation), tolerance, call,
                        [](double result) { return Values{result}; });
}

/// A case that could not be measured.
inline Case absent_case(std::string variant, std::string implementation, std::string reason) {
  return {std::move(variant), std::move(implementation), {}, {}, 0, Role::peer, {}, std::move(reason)};
}

}  // namespace metrikos::bench
