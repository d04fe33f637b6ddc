#include "metrikos/distributed/placement.hpp"

#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <array>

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

Placement find() {
  Placement own;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  own.host = host.data();
  const cpu_set_t mask = allowed_cpus();
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) own.cpus.push_back(cpu);
  }
  if (world().size() == 1) return own;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, world().rank(), MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &own.local_rank);
  MPI_Comm_size(node, &own.local_size);
  std::vector<cpu_set_t> masks(own.local_size);
  MPI_Allgather(&mask, sizeof mask, MPI_BYTE, masks.data(), sizeof mask, MPI_BYTE, node);
  MPI_Comm_free(&node);
  own.sharers = 0;
  for (cpu_set_t& other : masks) {
    CPU_AND(&other, &other, &mask);
    if (CPU_COUNT(&other) > 0) ++own.sharers;
  }
  return own;
}

}  // namespace

int Placement::default_threads() const { return greater(1, static_cast<int>(cpus.size()) / sharers); }

const Placement& placement() {
  static const Placement own = find();
  return own;
}

}  // namespace metrikos::distributed
