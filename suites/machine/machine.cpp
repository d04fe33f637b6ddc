// What bounds every kernel: arithmetic, memory and the network.
#include <algorithm>

#include "machine/tests.hpp"
#include "metrikos/core/error.hpp"

namespace metrikos::suites::of_machine {
namespace {

using namespace bench;

struct Test {
  const char* name;
  const char* sizes;  ///< the key that lists its sizes in bytes, if it has one
  void (*measure)(Harness&, Index bytes);
};

constexpr Test tests[] = {{"multiply-add", nullptr, [](Harness& harness, Index) { measure_peak(harness); }},
                          {"copy", nullptr, [](Harness& harness, Index) { measure_stream(harness, false); }},
                          {"triad", nullptr, [](Harness& harness, Index) { measure_stream(harness, true); }},
                          {"launch", nullptr, [](Harness& harness, Index) { measure_launches(harness); }},
                          {"atomics", nullptr, [](Harness& harness, Index) { measure_atomics(harness); }},
                          {"ping-pong", "message_bytes", measure_ping_pong},
                          {"all-reduce", "message_bytes", measure_all_reduce},
                          {"all-to-all", "all_to_all_bytes", measure_all_to_all},
                          {"message", "message_bytes", measure_swaps}};

bool is_chosen(const Settings& settings, const char* name) {
  const std::vector<std::string> chosen = settings.texts("tests");
  return std::find(chosen.begin(), chosen.end(), name) != chosen.end();
}

std::optional<Needs> check(const Settings& settings) {
  std::string names;
  for (const Test& test : tests) names += (names.empty() ? "" : ", ") + std::string(test.name);
  for (const std::string& name : settings.texts("tests")) {
    if (std::none_of(std::begin(tests), std::end(tests), [&](const Test& test) { return name == test.name; }))
      throw InputError("there is no machine test '" + name + "'; choose from " += names);
  }
  settings.precisions();
  settings.counts("pairings");
  Needs needs;
  for (const std::string key : {"message_bytes", "all_to_all_bytes"}) {
    for (const Index bytes : settings.counts(key)) {
      if (bytes > 1 << 30) throw InputError("machine." + key + " takes at most 2^30");
      needs.rank_memory = greater(needs.rank_memory, 2 * static_cast<double>(bytes));
    }
  }
  if (!is_chosen(settings, "copy") && !is_chosen(settings, "triad")) return needs;
  if (settings.number("stream_size") == 0) return std::nullopt;  // it follows the node's caches
  needs.rank_memory = greater(needs.rank_memory, 24 * static_cast<double>(settings.counts("stream_size")[0]));
  return needs;
}

void run(Harness& harness) {
  for (const Test& test : tests) {
    if (!is_chosen(harness, test.name)) continue;
    for (const Index bytes : test.sizes != nullptr ? harness.counts(test.sizes) : std::vector<Index>{0})
      test.measure(harness, bytes);
  }
}

Suite machine_suite() {
  Suite suite{
      "machine",
      "the peak arithmetic rate, memory bandwidth, launches, atomics and MPI's messages",
      {"tuned", "portable", "native"},
      R"(tests = ["multiply-add", "copy", "triad", "launch", "atomics", "ping-pong", "all-reduce", "all-to-all",
         "message"]
precisions = ["f32", "f64"]     # of the multiply-adds
stream_size = 0                 # elements of each array on each rank; 0 is well past the caches
message_bytes = [8, 4_194_304]
all_to_all_bytes = [8, 65_536]  # from each rank to each
pairings = 8                    # partners of each host in the ping-pong
)",
      run};
  suite.check = check;
  suite.of_hardware = true;
  return suite;
}

const Registration registration(machine_suite());

}  // namespace
}  // namespace metrikos::suites::of_machine
