#include "metrikos/advise/cpu/costs.hpp"

#include <unistd.h>

#include <atomic>
#include <future>

#include "metrikos/advise/cpu/accesses.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::advise {
namespace {

using Word = std::uint64_t;

/// All threads call `work(thread)` over and over, which returns how much it did. The result is the seconds for
/// one unit, in one of the faster of several intervals, since other programs only ever add time.
template <class Work>
double seconds_on(int threads, const Work& work) {
  constexpr int intervals = 80;
  constexpr double interval_seconds = 0.001;  // shorter than a time slice
  std::vector<double> seconds(threads * intervals);
  std::atomic<int> started = 0;
  const auto run = [&](int thread) {
    for (++started; started < threads;) std::this_thread::yield();
    for (int interval = 0; interval < intervals; ++interval) {
      const Stopwatch watch;
      double units = 0;
      while (units == 0 || watch.seconds() < interval_seconds) units += static_cast<double>(work(thread));
      seconds[thread * intervals + interval] = watch.seconds() / units;
    }
  };
  std::vector<std::future<void>> all(threads);
  for (int thread = 0; thread < threads; ++thread) all[thread] = std::async(std::launch::async, run, thread);
  for (std::future<void>& own : all) own.get();
  return quantile(seconds, 0.3);
}

/// The time of one call in a chain of them, each of which takes the last one's result.
template <class Value, class Step>
double step_seconds(Value kept, const Step& step) {
  return seconds_on(1, [&](int) {
    Value x = kept;
#pragma GCC unroll 16
    for (int k = 0; k < 1 << 14; ++k) step(x);
    kept = x;
    return 1 << 14;
  });
}

}  // namespace

double private_cache_bytes() { return std::max(static_cast<double>(sysconf(_SC_LEVEL2_CACHE_SIZE)), 0x1p18); }

/// Three arrays, of which one word in each cache line is used. More than a GiB is no slower than a GiB.
double streaming_seconds(double bytes, int threads, bool stores) {
  constexpr std::size_t line = line_bytes / sizeof(Word);
  const double rounded =
      std::exp2(std::round(2 * std::log2(std::clamp(bytes / threads, 4096.0, 0x1p30 / threads))) / 2);
  static std::map<std::tuple<double, int, bool>, double> known;
  double& seconds = known[{rounded, threads, stores}];
  if (seconds > 0) return seconds;
  const std::size_t words =
      line * (static_cast<std::size_t>(rounded / 3 / line_bytes) | 1);  // in other cache sets
  std::vector<Word> buffer(3 * words * threads, 1);
  seconds = seconds_on(threads, [&, words, stores](int thread) {
    thread_local std::size_t end = 0;
    const std::size_t first = end < words ? end : 0, last = end = std::min(words, first + (1 << 14));
    volatile Word *const a = &buffer[3 * words * thread], *const b = a + words, *const c = b + words;
    for (std::size_t k = first; stores && k < last; k += line) a[k] = b[k] + c[k];
    for (std::size_t k = first; !stores && k < last; k += line) asm volatile("" : : "r"(a[k] + b[k] + c[k]));
    return 3 * (last - first) * sizeof(Word);
  });
  return seconds;
}

/// A product of integers takes three cycles. Real code issues at about 0.8 of the rate of no-ops.
const CoreSpeed& core_speed() {
  const auto whole = [](double x, double low, double high) { return std::clamp(std::round(x), low, high); };
  static const double cycle = step_seconds(Word{3}, [](Word& x) { asm volatile("" : "+r"(x *= x)); }) / 3;
  static const CoreSpeed speed = {
      cycle, whole(0.8 * 4 * cycle / step_seconds(0, [](int) { asm volatile("nop\nnop\nnop\nnop"); }), 4, 6),
      whole(step_seconds(0.0, [](double& x) { x += x; }) / cycle, 2, 4),
      whole(step_seconds(1.0, [](double& x) { x *= x; }) / cycle, 3, 4)};
  return speed;
}

}  // namespace metrikos::advise
