// A Kokkos application calls Metrikos on its own Views.
#include <cstdio>
#include <metrikos/metrikos.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const metrikos::ExecutionSpace space;
  const Kokkos::View<double* [3], metrikos::ExecutionSpace> xyz("xyz", 1024);
  Kokkos::deep_copy(xyz, 1.0);

  metrikos::DistributionOptions in_bits;
  in_bits.base = 2;
  const double entropy = metrikos::entropy(space, xyz, in_bits);

  const std::vector<std::int64_t> counts = metrikos::pair_counts(space, xyz, {0, 1});

  const std::vector<std::string> names = {"MARTHA", "MARHTA"};
  metrikos::MatchOptions best;
  best.top_k = 1;
  const std::vector<metrikos::Match> matches = metrikos::jaro_matches(space, names, best);

  std::printf("%.4f bits, %lld pairs, Jaro %.4f\n", entropy, static_cast<long long>(counts[0]),
              matches[0].score);
}
