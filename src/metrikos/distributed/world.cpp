#include "metrikos/distributed/world.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#include "metrikos/core/error.hpp"
#include "metrikos/core/log.hpp"

namespace metrikos::distributed {
namespace {

std::optional<Communicator> all_ranks;
/// A second communicator for ranks that fail, since healthy ones may be waiting in a collective of the first.
std::optional<Communicator> failures;

/// Whether every rank fails within about 10 s.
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

/// What METRIKOS_MPI says, if it is set.
std::optional<bool> mpi_switch() {
  const char* const value = std::getenv("METRIKOS_MPI");
  if (value == nullptr) return std::nullopt;
  const auto off = {"0", "false", "no", "off"};
  return std::none_of(off.begin(), off.end(), [&](const char* word) { return strcasecmp(value, word) == 0; });
}

/// Whether a launcher has given this process a way to reach the other ranks, such as PMI.
bool has_process_manager() {
  const auto names = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK",           "PMI_RANK",
                      "PALS_RANKID",          "MV2_COMM_WORLD_SIZE", "FLUX_TASK_RANK"};
  return std::any_of(names.begin(), names.end(), [](const char* name) { return std::getenv(name) != nullptr; });
}

/// The launcher's task count, or 0. An inner launcher (mpirun under Slurm) is checked first, since it inherits
/// the outer one's variables.
int launched_tasks() {
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* const tasks = std::getenv(name); tasks != nullptr) return std::atoi(tasks);
  }
  return 0;
}

[[noreturn]] void refuse_unconnected_tasks() {
  throw InputError(fmt::format(
      "{} tasks were started, but MPI does not connect them, so each would do all the work as rank 0 "
      "of 1. Use the mpirun of {}, or give srun --mpi=pmix or another from `srun --mpi=list`. Set "
      "METRIKOS_MPI=0 if the tasks are meant to be independent",
      launched_tasks(), library_version()));
}

}  // namespace

bool is_launched() {
  return mpi_switch().value_or(false) || has_process_manager() ||
         std::getenv("SLURM_STEP_NUM_TASKS") != nullptr;
}

Session::Session() {
  if (!mpi_switch().value_or(is_launched())) return;
  if (!mpi_switch() && !has_process_manager()) {  // a plain srun
    if (launched_tasks() <= 1) return;
#ifdef OPEN_MPI
    // Open MPI would abort in MPI_Init. Others, such as Cray's, may connect without setting any variable.
    refuse_unconnected_tasks();
#endif
  }
  int provided = 0, size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size == 1 && launched_tasks() > 1) {
    MPI_Finalize();
    refuse_unconnected_tasks();
  }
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
  text.resize(text.find_first_of(std::string(",\n\0", 3)));
  std::replace(text.begin(), text.end(), '\t', ' ');  // MPICH has one before the number
  return text;
}

void report_failure(const std::string& message, int status) {
  const bool shared = world().size() == 1 || all_ranks_arrive();
  if (!shared || world().is_root()) log_line("error: " + message);
  if (!shared) MPI_Abort(MPI_COMM_WORLD, status);
}

void note(const std::string& message) {
  if (world().is_root()) log_line(message);
}

}  // namespace metrikos::distributed

const metrikos::Communicator& metrikos::world() {
  static const Communicator alone;
  return distributed::all_ranks ? *distributed::all_ranks : alone;
}
