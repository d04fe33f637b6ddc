#include "metrikos/distributed/placement.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "metrikos/core/isa.hpp"
#include "metrikos/distributed/world.hpp"

// An OpenMP runtime told to bind pins the first thread as it loads; its places then hold the original mask.
extern "C" {
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int);
[[gnu::weak]] void omp_get_place_proc_ids(int, int*);
}

namespace metrikos::distributed {
namespace {

cpu_set_t allowed_cpus() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  for (int place = 0; omp_get_num_places != nullptr && place < omp_get_num_places(); ++place) {
    std::vector<int> cpus(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data());
    for (const int cpu : cpus) CPU_SET(cpu, &mask);
  }
  return mask;
}

/// A core is known by the first of its hardware threads.
int core_of(int cpu) {
  std::ifstream siblings("/sys/devices/system/cpu/cpu" + std::to_string(cpu) +
                         "/topology/thread_siblings_list");
  int first = 0;
  return siblings >> first ? first : cpu;
}

/// Collective. How many of the node's ranks have a mask that overlaps this one.
int count_sharers(MPI_Comm node, int ranks, const cpu_set_t& mask) {
  std::vector<cpu_set_t> masks(ranks);
  MPI_Allgather(&mask, sizeof mask, MPI_BYTE, masks.data(), sizeof mask, MPI_BYTE, node);
  int sharers = 0;
  for (cpu_set_t& other : masks) {
    CPU_AND(&other, &other, &mask);
    if (CPU_COUNT(&other) > 0) ++sharers;
  }
  return sharers;
}

Placement find_placement() {
  Placement own;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  own.host = host.data();
  const cpu_set_t mask = allowed_cpus();
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) own.cpus.push_back(cpu);
  }
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (const int cpu : own.cpus) {
    const int core = core_of(cpu);
    CPU_SET(core, &cores);
  }
  own.cores = CPU_COUNT(&cores);
  if (world().size() == 1) return own;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, world().rank(), MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &own.local_rank);
  MPI_Comm_size(node, &own.local_size);
  own.sharers = count_sharers(node, own.local_size, mask);
  own.core_sharers = count_sharers(node, own.local_size, cores);
  MPI_Comm_free(&node);
  return own;
}

}  // namespace

int Placement::default_threads() const { return greater(1, cores / core_sharers); }

const Placement& placement() {
  static const Placement own = find_placement();
  return own;
}

void unbind_thread() {
  const cpu_set_t mask = allowed_cpus();
  sched_setaffinity(0, sizeof mask, &mask);
}

std::string mixed_isa_warning() {
  std::vector<Index> ranks_on;
  ranks_on.reserve(isa_words.size());
  for (const char* word : isa_words) ranks_on.push_back(word == chosen_isa() ? 1 : 0);
  world().all_sum(ranks_on);
  std::string counts;
  for (std::size_t isa = 0; isa < ranks_on.size(); ++isa) {
    if (ranks_on[isa] == world().size()) return "";
    if (ranks_on[isa] > 0)
      counts += fmt::format("{}{} on {}", counts.empty() ? "" : ", ", ranks_on[isa], isa_words.at(isa));
  }
  return fmt::format("mixed: the ranks use different instruction sets ({}); --isa chooses one for all", counts);
}

}  // namespace metrikos::distributed
