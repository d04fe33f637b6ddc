// A suite: a named set of benchmarks with its own table in the config.
#pragma once

#include <memory>

#include "metrikos/bench/case.hpp"
#include "metrikos/bench/peers.hpp"

namespace metrikos::bench {

/// A suite's config. Keys are those of its table.
class Settings {
 public:
  virtual ~Settings() = default;

  virtual std::vector<std::string> texts(const std::string& key) const = 0;
  virtual std::vector<double> numbers(const std::string& key) const = 0;
  std::string text(const std::string& key) const { return texts(key).at(0); }
  double number(const std::string& key) const { return numbers(key).at(0); }
  bool flag(const std::string& key) const { return number(key) != 0; }
  /// Throws InputError unless each is a whole number of at least 1.
  std::vector<Index> counts(const std::string& key) const;
  std::vector<Precision> precisions() const;

  /// Whether the config's `variants` has this one.
  virtual bool wants(const std::string& variant) const = 0;
  virtual std::uint64_t seed() const = 0;
  /// Whether each rank is to make its part of a generated input in memory, with no file.
  virtual bool generates_in_memory() const = 0;
};

/// What a running suite may ask of the harness.
class Harness : public Settings {
 public:
  /// A folder that all ranks see, removed after the run.
  virtual std::string scratch() const = 0;

  /// Collective. Verifies, times and records those of the group's cases that the config selects.
  virtual void measure(Group group) = 0;

  /// Every combination of the numbers that these keys list. Give each to a case of its own, as its
  /// `parameters`. The keys then count as tuning, which changes how a case runs but not its work.
  virtual std::vector<Parameters> sweep(const std::vector<std::string>& keys) = 0;

  /// Adds a peer to the group, if it is wanted. One that is not installed is added as absent.
  virtual void add_peer(Group& group, const Peer& peer, const PeerInputs& inputs) = 0;

  /// A figure that someone else published, shown beside the group.
  virtual void quote(const Group& group, const std::string& implementation, double seconds) = 0;

  /// A footnote to the suite's table.
  virtual void note(const std::string& text) = 0;
};

/// Estimates of what a suite will take, in bytes. Peers are left out.
struct Needs {
  double split_memory = 0;   ///< on the hosts, split evenly among the ranks
  double rank_memory = 0;    ///< on each rank's host, however many ranks there are
  double root_memory = 0;    ///< on that of rank 0 alone
  double device_memory = 0;  ///< on GPUs, split evenly among the ranks
  double disk = 0;           ///< the most that the scratch folder holds at once
  double written = 0;        ///< to the scratch folder in all

  /// Adds a workload that runs after the others have freed their memory and their file.
  void then(const Needs& workload);
};

struct Suite {
  std::string name, about;
  std::vector<std::string> variants;  ///< those of all its cases, "ceiling" included
  std::string defaults;               ///< TOML; it defines the keys and their types
  std::function<void(Harness&)> run;
  std::string baseline = {}, items = {};  ///< headings of the speed-up and rate columns
  bool is_default = false;  ///< it runs when the config names no suite; if no suite has this, all run
  /// Throws InputError for a value that `run` would refuse. It is called before any suite runs, and by `run
  /// --check`, so it must use no device, file or other rank. It returns nothing if the needs are not known.
  std::function<std::optional<Needs>(const Settings&)> check = {};
  bool of_hardware = false;  ///< its table is in microseconds and GFLOP/s
  bool keeps_order = false;  ///< its table has a group's cases as they were added, not the fastest first
};

/// The registered suites, in order of name.
std::vector<Suite>& suites();

/// Define one at namespace scope to add a suite to the program.
struct Registration {
  explicit Registration(Suite suite);
};

}  // namespace metrikos::bench
