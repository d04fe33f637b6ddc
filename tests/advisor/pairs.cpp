// Small programs before and after one change each:  metrikos_advisor_pairs NAME before|after
// A comment "cause: NAME" marks the line that the advisor should name. Both versions print the same result.
#include <omp.h>

#include <array>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#define SEPARATE __attribute__((noinline))
#ifdef __x86_64__
#define VECTORS __attribute__((noinline, target("avx2,fma")))
#else
#define VECTORS SEPARATE
#endif

// glibc's vector versions, as -ffast-math would declare them.
#if defined(__x86_64__) && !defined(__clang__)
extern "C" __attribute__((simd("notinbranch"))) double log(
    double) noexcept;  // NOLINT(readability-redundant-declaration)
extern "C" __attribute__((simd("notinbranch"))) double exp(
    double) noexcept;  // NOLINT(readability-redundant-declaration)
#endif

namespace {

constexpr int size = 1024;
std::array<double, size> x, y;
std::array<float, size> narrow;
std::array<unsigned, size> keys, buckets;
volatile double two = 2;
volatile int length = size;  // a compiler at -O2 vectorises a loop whose length it knows
volatile unsigned modulus = 1024;

/// The rest of a program, which no change touches.
SEPARATE unsigned other_work(unsigned state, int steps) {
  for (int i = 0; i < steps; ++i) state = (state ^ state >> 7) * 2654435761U + 1;
  return state;
}

template <bool after>
SEPARATE double squares() {
  const double exponent = two;
  for (int i = 0, n = length; i < n; ++i) y[i] = after ? x[i] * x[i] : std::pow(x[i], exponent);  // cause: pow
  return y[7];
}

SEPARATE double logs() {
  for (int i = 0, n = length; i < n; ++i) y[i] = x[i] * std::log(x[i]);  // cause: log
  return y[7];
}

VECTORS double vector_logs() {
#pragma omp simd
  for (int i = 0; i < size; ++i) y[i] = x[i] * std::log(x[i]);
  return y[7];
}

SEPARATE double decays() {
  for (int i = 0, n = length; i < n; ++i) y[i] = std::exp(-x[i]);  // cause: exp
  return y[7];
}

VECTORS double vector_decays() {
#pragma omp simd
  for (int i = 0; i < size; ++i) y[i] = std::exp(-x[i]);
  return y[7];
}

template <bool after>
SEPARATE double scaled() {
  const double width = two, inverse = 1 / width;
  for (unsigned i = 0; i < size; ++i)
    y[keys[i] % size] = after ? x[i] * inverse : x[i] / width;  // cause: divide
  return y[7];
}

template <bool after>
SEPARATE double hashed() {
  const unsigned count = modulus;
  for (unsigned i = 0; i < size; ++i)
    buckets[after ? keys[i] & (count - 1) : keys[i] % count] = i;  // cause: modulo
  return buckets[7];
}

template <bool after>
SEPARATE double within() {
  const double reach = two * 0.6;
  for (unsigned i = 0; i < size; ++i)
    buckets[keys[i] % size] = (after ? x[i] < reach * reach : std::sqrt(x[i]) < reach) ? 1 : 0;  // cause: sqrt
  return buckets[7];
}

SEPARATE double dot() {
  double sum = 0;
  for (int i = 0; i < size; ++i) sum += x[i] * x[i];  // cause: dot
  return sum;
}

VECTORS double vector_dot() {
  double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(4)
  for (int i = 0; i < size; ++i) sum += x[i] * x[i];
  return sum;
}

SEPARATE double cubic() {
  float sum = 0;
  for (int i = 0, n = length; i < n; ++i) {
    sum += ((0.5F * narrow[i] + 1.5F) * narrow[i] + 2.5F) * narrow[i];  // cause: cubic
  }
  return sum;
}

VECTORS double vector_cubic() {
  float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
  for (int i = 0; i < size; ++i) sum += ((0.5F * narrow[i] + 1.5F) * narrow[i] + 2.5F) * narrow[i];
  return sum;
}

template <bool after>
SEPARATE double temporaries() {
  double sum = 0;
  std::vector<double> kept;
  for (int i = 0; i < size; ++i) {
    double* const row = after ? (kept.resize(4), kept.data()) : new double[4];  // cause: allocate
    row[keys[i] % 4] = x[i];
    asm volatile("" : : "r"(row) : "memory");
    sum += row[keys[i] % 4];
    if (!after) delete[] row;  // cause: allocate
  }
  return sum;
}

template <bool after>
SEPARATE double histogram() {
  std::array<std::atomic<long>, 4> shared{};
#pragma omp parallel num_threads(2)
  {
    std::array<long, 4> own{};
    for (unsigned i = 0; i < 10'000; ++i) {
      const unsigned bin = other_work(i, 20) % 4;
      after ? ++own[bin] : ++shared[bin];  // cause: atomic
    }
    for (int bin = 0; bin < 4; ++bin) shared[bin] += own[bin];
  }
  return static_cast<double>(shared[1]);
}

template <bool after>
SEPARATE double triangle() {
  unsigned sum = 0;
  omp_set_schedule(after ? omp_sched_dynamic : omp_sched_static, after ? 8 : 0);
#pragma omp parallel for num_threads(2) schedule(runtime) reduction(+ : sum)
  for (unsigned row = 0; row < 2000; ++row) {
    unsigned state = row;
    for (unsigned i = 0; i < row; ++i) state = (state ^ state >> 5) * 40503U + i;  // cause: imbalance
    sum += state;
  }
  return sum;
}

template <bool after>
SEPARATE double stages() {
  unsigned sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (unsigned part = 0; part < 2; ++part) sum += other_work(part, 500'000);
#pragma omp parallel for num_threads(2) reduction(+ : sum) if (after)
  for (unsigned row = 0; row < 1000; ++row) {
    unsigned state = row;
    for (unsigned i = 0; i < 1000; ++i) state = (state ^ state >> 3) * 69069U + i;  // cause: serial
    sum += state;
  }
  return sum;
}

struct Pair {
  double (*before)(), (*after)();
  int calls, other_steps;
};

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Pair> pairs = {
      {"pow", {squares<false>, squares<true>, 40'000, 4000}},
      {"log", {logs, vector_logs, 150'000, 1500}},
      {"exp", {decays, vector_decays, 100'000, 3000}},
      {"divide", {scaled<false>, scaled<true>, 400'000, 500}},
      {"modulo", {hashed<false>, hashed<true>, 300'000, 800}},
      {"sqrt", {within<false>, within<true>, 250'000, 700}},
      {"dot", {dot, vector_dot, 600'000, 300}},
      {"cubic", {cubic, vector_cubic, 400'000, 600}},
      {"allocate", {temporaries<false>, temporaries<true>, 50'000, 4000}},
      {"atomic", {histogram<false>, histogram<true>, 1000, 0}},
      {"imbalance", {triangle<false>, triangle<true>, 400, 0}},
      {"serial", {stages<false>, stages<true>, 400, 0}}};
  if (argc != 3 || pairs.count(argv[1]) == 0) return 2;
  for (int i = 0; i < size; ++i) {
    keys[i] = other_work(i, 3) >> 8;
    narrow[i] = static_cast<float>(x[i] = 1 + keys[i] % 1000 / 1000.0);
  }
  const Pair& pair = pairs.at(argv[1]);
  double (*const volatile call)() = std::string(argv[2]) == "after" ? pair.after : pair.before;
  double result = 0;
  unsigned state = 1;
  for (int k = 0; k < pair.calls; ++k) {
    result += call();
    state = other_work(state, pair.other_steps);
  }
  std::printf("%.9g %u\n", result, state);
}
