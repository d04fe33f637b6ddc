#include "metrikos/distributed/world.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

namespace metrikos::distributed {
namespace {

std::optional<Communicator> all_ranks;
/// Failing ranks meet here, since healthy ones may be waiting in a collective of the other.
std::optional<Communicator> failures;

bool all_ranks_arrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures->handle(), &request);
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
  all_ranks.emplace(MPI_COMM_WORLD);
  failures.emplace(MPI_COMM_WORLD);
}

Session::~Session() {
  if (all_ranks) MPI_Finalize();
}

std::string library_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string(",\n\0", 3)));
}

void report_failure(const std::string& message, int status) {
  const bool shared = world().size() == 1 || all_ranks_arrive();
  if (!shared || world().is_root()) fmt::print(stderr, "metrikos: error: {}\n", message);
  if (!shared) MPI_Abort(MPI_COMM_WORLD, status);
}

void note(const std::string& message) {
  if (world().is_root()) fmt::print(stderr, "metrikos: {}\n", message);
}

}  // namespace metrikos::distributed

const metrikos::Communicator& metrikos::world() {
  static const Communicator alone;
  return distributed::all_ranks ? *distributed::all_ranks : alone;
}
