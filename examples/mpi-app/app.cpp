// An MPI application calls Metrikos on each rank's share. It prints the same line on any number of ranks.
#include <cstdio>
#include <metrikos/distributed.hpp>

void analyse(const metrikos::Communicator& comm) {
  const metrikos::ExecutionSpace space;
  // This rank's part of a 32 x 32 x 32 lattice. Any split works, and a part may be empty.
  const metrikos::Range own = comm.share(32768);
  const Kokkos::View<double* [3], metrikos::ExecutionSpace> xyz("xyz", own.size());
  const Kokkos::View<double*, metrikos::ExecutionSpace> mass("mass", own.size());
  Kokkos::parallel_for(
      "lattice", Kokkos::RangePolicy<metrikos::ExecutionSpace>(space, 0, own.size()), KOKKOS_LAMBDA(int k) {
        const auto site = own.begin + k;
        for (int axis = 0; axis < 3; ++axis) xyz(k, axis) = static_cast<double>(site >> 5 * axis & 31);
        mass(k) = 1;
      });

  // Both calls are collective, and every rank gets the result.
  const double bits = metrikos::entropy(comm, space, mass, {2});
  const auto pairs = metrikos::pair_counts(comm, space, xyz, {0.5, 1.2, 1.6}, {metrikos::Sides{32, 32, 32}});
  if (comm.is_root()) {
    std::printf("%.4f bits, %lld nearest and %lld next-nearest pairs\n", bits, static_cast<long long>(pairs[0]),
                static_cast<long long>(pairs[1]));
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    analyse(metrikos::Communicator(MPI_COMM_WORLD));  // or any sub-communicator
  }
  MPI_Finalize();
}
