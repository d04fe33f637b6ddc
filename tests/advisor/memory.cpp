// Small programs that wait for memory or for Kokkos:  metrikos_advisor_memory NAME
// A comment "cause: NAME" marks the line that the advisor should name.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#define SEPARATE __attribute__((noinline))

namespace {

volatile int side = 2048;
double result = 0;

/// For the same time on a fast processor or a slow one.
template <class Work>
void repeat(const Work& work, int milliseconds = 500) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  while (std::chrono::steady_clock::now() < end) work();
}

SEPARATE void columns() {
  const int n = side;
  const std::vector<double> table(static_cast<std::size_t>(n) * n, 1);
  repeat([&] {
    for (int column = 0; column < n; ++column) {
      double sum = 0;
      for (int row = 0; row < n; ++row) sum += table[row * n + column];  // cause: columns
      result += sum;
    }
  });
}

SEPARATE void stream() {
  const std::size_t n = 4000UL * side;
  std::vector<double> a(n), b(n, 1), c(n, 2);
  repeat([&] {
    for (std::size_t i = 0; i < n; ++i) a[i] = b[i] + 3 * c[i];  // cause: stream
    result += a[n / 2];
  });
}

SEPARATE void indirect(bool shuffled) {
  std::vector<int> order(2000UL * side);
  std::iota(order.begin(), order.end(), 0);
  if (shuffled) std::shuffle(order.begin(), order.end(), std::minstd_rand());
  const std::vector<double> values(2 * order.size(), 1);
  repeat([&] {
    double sum = 0;
    for (const int k : order) sum += values[2 * k] * values[2 * k + 1];  // cause: shuffled
    result += sum;
  });
}

/// The table is well past a server's last cache. It takes long to fill, so it is read for longer.
SEPARATE void lookups() {
  const unsigned n = 2048 * side;  // a power of two, so that no division hides the misses
  std::unordered_map<unsigned, double> table(n);
  for (unsigned key = 0; key < n; ++key) table[key] = key;
  std::minstd_rand random;
  const auto look_up = [&] {
    for (int k = 0; k < 10'000; ++k) result += table.find(random() & (n - 1))->second;  // cause: lookups
  };
  repeat(look_up, 1500);
}

/// The label is nowhere near the loop, so only the running program can give it.
struct RowSums {
  Kokkos::View<double**, Kokkos::LayoutLeft> table;
  void operator()(int row, double& total) const {
    double sum = 0;
    for (int column = 0; column < table.extent_int(1); ++column) sum += table(row, column);  // cause: layout
    total += sum;
  }
};

void layout() {
  const Kokkos::ScopeGuard guard;
  const int n = side;
  const RowSums sums{decltype(RowSums::table)("table", n, n)};
  repeat([&] { Kokkos::parallel_reduce("sums of <" + std::to_string(n) + "> rows", n, sums, result); });
}

/// Three kernels that could be one.
void steps(int n) {
  const Kokkos::ScopeGuard guard;
  const Kokkos::View<double*> x("x", n), v("v", n);
  const auto step = [&] {
    Kokkos::parallel_for("kick", n, [=](int i) { v(i) += 1 - x(i); });   // cause: launches
    Kokkos::parallel_for("drift", n, [=](int i) { x(i) += v(i) / 8; });  // cause: launches
    Kokkos::parallel_for("damp", n, [=](int i) { v(i) *= -1; });         // cause: launches
  };
  repeat(step);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> programs = {{"columns", columns},
                                                      {"stream", stream},
                                                      {"shuffled", [] { indirect(true); }},
                                                      {"ordered", [] { indirect(false); }},
                                                      {"lookups", lookups},
                                                      {"layout", layout},
                                                      {"short-kernels", [] { steps(64); }},
                                                      {"long-kernels", [] { steps(2'000'000); }}};
  if (argc != 2 || programs.count(argv[1]) == 0) return 2;
  programs.at(argv[1])();
  std::printf("%g\n", result);
}
