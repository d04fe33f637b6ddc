// What each simulated rank runs. Rank 0 prints a line of JSON for each group, which record.cpp stores.
// Arguments: SUITE SIZE DATA REPETITIONS
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "metrikos/core/caller.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/core/runtime.hpp"
#include "simulate/traffic.hpp"
#include "simulate/workloads.hpp"

namespace metrikos::simulate {
namespace {

/// Collective. Every call is timed and verified.
void measure(const Communicator& comm, const bench::Group& group, int repetitions) {
  const bench::Case& source = group.cases[0];
  nlohmann::json rounds;
  Traffic traffic;
  double error = 0, working = 0, waiting = 0;
  for (int round = 0; round < repetitions; ++round) {
    bench::Phases by_the_real_clock;
    source.poison();
    comm.barrier();
    take_traffic();
    const double start = MPI_Wtime();
    source.run(by_the_real_clock);
    const double seconds = MPI_Wtime() - start;
    traffic = take_traffic();
    working += (seconds - traffic.seconds) / repetitions;
    waiting += traffic.seconds / repetitions;
    rounds.push_back(comm.all_max(seconds));
    error = greater(error, bench::largest_error(source.value(), group.reference, group.smallest));
  }
  const auto most = [&](Index count) { return static_cast<Index>(comm.all_max(static_cast<double>(count))); };
  const nlohmann::json line = {{"metric", group.metric},
                               {"title", group.title},
                               {"workload", group.workload},
                               {"n", group.n},
                               {"input_bytes", group.bytes},
                               {"items", group.items},
                               {"variant", source.variant},
                               {"implementation", source.implementation},
                               {"tolerance", source.tolerance},
                               {"error", lesser(error, std::numeric_limits<double>::max())},
                               {"rounds", rounds},
                               {"rank_seconds", comm.all_gather(working)},
                               {"communication", comm.all_min(waiting)},
                               {"traffic",
                                {{"messages", most(traffic.messages)},
                                 {"collectives", most(traffic.collectives)},
                                 {"bytes", most(traffic.bytes)}}}};
  if (comm.is_root()) fmt::print("{}\n", line.dump());
}

}  // namespace
}  // namespace metrikos::simulate

int main(int argc, char** argv) {
  using namespace metrikos;
  MPI_Init(&argc, &argv);
  try {
    const std::vector<std::string> arguments(argv, argv + argc);
    start_runtime(1, 0, {});
    const LimitedCalls one_thread({1});  // so that every loop goes through turns.cpp
    const Communicator comm(MPI_COMM_WORLD);
    simulate::for_each_group(
        comm, arguments.at(1), std::stoll(arguments.at(2)), arguments.at(3),
        [&](const bench::Group& group) { simulate::measure(comm, group, std::stoi(arguments.at(4))); });
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", message_of(error));
    std::_Exit(2);  // all ranks are one process
  }
  stop_runtime();
  MPI_Finalize();
}
