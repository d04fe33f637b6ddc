// A suite whose kernels go wrong on purpose, for testing the harness.
#include <csignal>

#include "metrikos/bench/suite.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::bench {
namespace {

void run(Harness& harness) {
  const double seconds = harness.number("seconds");
  for (const Index size : harness.counts("sizes")) {
    Group group{"answer", "Answer", "", Precision::f64, size};
    group.reference = {42};
    const auto calls = std::make_shared<int>(0);
    const auto add = [&](const char* variant, auto call) {
      group.cases.push_back(scalar_case(variant, variant, 1e-10, call));
    };
    add("tuned", [=](Phases&) {
      for (const Stopwatch watch; watch.seconds() < seconds;) {
      }
      return 42.0;
    });
    add("wrong", [](Phases&) { return 42.0001; });
    add("drifts", [=](Phases&) { return ++*calls > 1 ? 0.0 : 42.0; });
    add("dies",
        [=](Phases&) { return size > 1 && world().rank() == world().size() - 1 ? std::raise(SIGKILL) : 42.0; });
    // The rest report their own times.
    const auto timed = [](double milliseconds) {
      return [milliseconds](Phases& phases) {
        phases.own_clock = milliseconds / 1e3;
        return 42.0;
      };
    };
    add("even", timed(1));
    add("uneven",
        [=, turn = std::make_shared<int>(0)](Phases& phases) { return timed(1 + ++*turn % 2 * 3)(phases); });
    add("lapses", [=, turn = std::make_shared<int>(0)](Phases& phases) {
      return timed(1)(phases) + (++*turn > 3 && *turn < 200 ? 1 : 0);
    });
    add("wobbles",
        [=, turn = std::make_shared<int>(0)](Phases& phases) { return timed(1 + ++*turn % 4 / 20.0)(phases); });
    // Twins whose times drift together, by up to a half in a few rounds. `portable` has the planted overhead.
    const auto drifting = [=](double factor) {
      return [=, turn = std::make_shared<int>(0)](Phases& phases) {
        return timed(factor * (1 + ++*turn % 6 / 10.0))(phases);
      };
    };
    // With `steps`, they do real work instead: that many steps of one chain of multiply-adds.
    const auto working = [](double steps) {
      return [steps](Phases&) {
        volatile double x = 42;
        for (Index step = 0; step < static_cast<Index>(steps); ++step) x = x * 0.5 + 21;
        return double{x};
      };
    };
    for (const auto& [variant, factor] : {std::pair("portable", harness.number("overhead")), {"native", 1}})
      harness.number("steps") > 0 ? add(variant, working(factor * harness.number("steps")))
                                  : add(variant, drifting(factor));
    for (const Parameters& parameters : harness.sweep({"tile"})) {
      add("tiled", [=](Phases& phases) {
        if (parameters["tile"] > 64) throw InputError("a tile has at most 64 rows");
        return timed(1 + std::fabs(parameters["tile"] - 16))(phases);
      });
      group.cases.back().parameters = parameters;
    }
    for (const int milliseconds : {3, 2, 4}) {
      group.cases.push_back(
          scalar_case("ceiling", std::to_string(milliseconds) + " ms", 0, timed(milliseconds)));
      group.cases.back().role = Role::ceiling;
    }
    harness.measure(group);
  }
}

const Registration registration({"distributions",
                                 "faults",
                                 {"tuned", "wrong", "drifts", "dies", "even", "uneven", "wobbles", "lapses",
                                  "portable", "native", "tiled", "ceiling"},
                                 "sizes = [1]\nseconds = 0.0001\noverhead = 1\nsteps = 0\ntile = [8]\n",
                                 run});

}  // namespace
}  // namespace metrikos::bench
