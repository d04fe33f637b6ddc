// A Kokkos application calls the kernels on its own Views.
#include <cstdio>
#include <metrikos/distributions/kernels.hpp>
#include <metrikos/points/kernels.hpp>
#include <metrikos/strings/kernels.hpp>

int main(int argc, char** argv) {
  using namespace metrikos;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const ExecutionSpace space;
  const View<double> values("values", 3 * 1024);
  Kokkos::deep_copy(values, 1.0);

  const distributions::Plan in_bits = distributions::make_plan({distributions::Metric::entropy, 2.0});
  const double entropy = distributions::compute<double>(space, in_bits, values, values, {{size_of(values)}});

  const points::Counts counts = points::pair_counts<double>(space, {{0.0, 1.0}}, values);

  strings::StringSet names;
  names.add(U"MARTHA");
  names.add(U"MARHTA");
  const auto best = strings::Scorer(space, strings::Metric::jaro, names).matches({0, 2}, {1});

  std::printf("%.4f bits, %lld pairs, Jaro %.4f\n", entropy, static_cast<long long>(counts[0]),
              best->at(0).score);
}
