#include "metrikos/mpi/world.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "metrikos/math/error.hpp"
#include "metrikos/mpi/messages.hpp"

namespace metrikos::mpi {
namespace {

struct World {
  int rank = 0, size = 1;
  bool started = false;
  MPI_Comm failures = MPI_COMM_NULL;  // apart from the collectives that healthy ranks may be waiting in
} world;

bool all_ranks_arrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(world.failures, &request);
  int done = 0;
  for (int waited_ms = 0; done == 0 && waited_ms < 10000; ++waited_ms) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return done != 0;
}

}  // namespace

bool is_launched() {
  const auto names = {"METRIKOS_MPI", "OMPI_COMM_WORLD_SIZE", "PMIX_RANK",      "PMI_RANK",
                      "PALS_RANKID",  "MV2_COMM_WORLD_SIZE",  "FLUX_TASK_RANK", "SLURM_STEP_NUM_TASKS"};
  return std::any_of(names.begin(), names.end(), [](const char* name) { return std::getenv(name) != nullptr; });
}

Session::Session() {
  if (!is_launched()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  world.started = true;
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  MPI_Comm_dup(MPI_COMM_WORLD, &world.failures);
}

Session::~Session() {
  if (world.started) MPI_Finalize();
}

int rank() { return world.rank; }

int size() { return world.size; }

std::string library_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string(",\n\0", 3)));
}

Range share(Index count, Index granule, int of_rank) {
  const Index granules = ceil_div(count, granule);
  const auto start = [&](Index r) {
    return lesser(count, (granules / size() * r + lesser(r, granules % size())) * granule);
  };
  return {start(of_rank), start(of_rank + 1)};
}

void barrier() {
  if (size() > 1) MPI_Barrier(MPI_COMM_WORLD);
}

void together(const std::function<void()>& work) {
  if (size() == 1) return work();
  std::string message;
  int failed = size();
  try {
    work();
  } catch (const std::exception& error) {
    message = explain(error);
    failed = rank();
  }
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (failed < size()) throw InputError(broadcast(message, failed));
}

void on_root(const std::function<void()>& work) {
  together([&] {
    if (is_root()) work();
  });
}

void report_failure(const std::string& message, int status) {
  const bool shared = size() == 1 || all_ranks_arrive();
  if (!shared || is_root()) fmt::print(stderr, "metrikos: error: {}\n", message);
  if (!shared) MPI_Abort(MPI_COMM_WORLD, status);
}

void note(const std::string& message) {
  if (is_root()) fmt::print(stderr, "metrikos: {}\n", message);
}

}  // namespace metrikos::mpi
