// What each simulated rank runs. Rank 0 prints a line of JSON for each group, which record.cpp stores.
// The working folder has job.json, with the fields of a Job and the number of repetitions.
#include <fmt/format.h>

#include <fstream>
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
                               {"checksum", group.input_checksum.value_or(bench::Checksum()).value},
                               {"variant", source.variant},
                               {"implementation", source.implementation},
                               {"tolerance", source.tolerance},
                               {"error", lesser(error, std::numeric_limits<double>::max())},
                               {"rounds", rounds},
                               {"rank_seconds", comm.all_gather(working)},
                               {"communication", comm.all_min(waiting)},
                               {"details", source.details},
                               {"traffic",
                                {{"messages", most(traffic.messages)},
                                 {"collectives", most(traffic.collectives)},
                                 {"bytes", most(traffic.bytes)}}}};
  if (comm.is_root()) fmt::print("{}\n", line.dump());
}

Job job_of(const nlohmann::json& given) {
  Job job;
  given["suite"].get_to(job.suite);
  given["size"].get_to(job.size);
  given["data"].get_to(job.data);
  job.edges = given.value("edges", job.edges);
  job.sizes = given.value("sizes", job.sizes);
  job.checksums = given.value("checksums", job.checksums);
  job.box = given.value("box", job.box);
  return job;
}

}  // namespace
}  // namespace metrikos::simulate

int main(int argc, char** argv) {
  using namespace metrikos;
  MPI_Init(&argc, &argv);
  try {
    const nlohmann::json given = nlohmann::json::parse(std::ifstream("job.json"));
    start_runtime(1, 0, {});
    const LimitedCalls one_thread({1});  // so that every loop goes through turns.cpp
    const Communicator comm(MPI_COMM_WORLD);
    simulate::for_each_group(comm, simulate::job_of(given), [&](const bench::Group& group) {
      simulate::measure(comm, group, given["repetitions"].get<int>());
    });
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", message_of(error));
    std::_Exit(2);  // all ranks are one process
  }
  stop_runtime();
  MPI_Finalize();
}
