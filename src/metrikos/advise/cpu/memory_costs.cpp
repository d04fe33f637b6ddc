#include "metrikos/advise/cpu/memory_costs.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <thread>
#include <tuple>
#include <vector>

#include "metrikos/advise/cpu/costs.hpp"
#include "metrikos/advise/cpu/walks.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::advise {
namespace {

using Word = std::uint64_t;
using Narrow __attribute__((vector_size(16))) = Word;
using Wide __attribute__((vector_size(32))) = Word;
constexpr std::size_t word = sizeof(Word), accesses_at_once = 1 << 14;

/// Stops the compiler from removing the work that made the value.
void do_not_optimize(Word& value) { asm volatile("" : "+r"(value)); }

/// Ordinary memory, as the program's was. More than a GiB is no slower, for each access, than a GiB.
std::vector<Word> buffer_for(const Workload& workload) {
  return std::vector<Word>(
      static_cast<std::size_t>(std::clamp(workload.bytes, 4096.0 * workload.threads, 0x1p30)) / word, 0);
}

/// `make(thread)` gives a function that does a piece of work and returns how much. All threads call theirs
/// over and over. The result is the seconds for one unit, at the median of several timed intervals, after two
/// for warm-up.
template <class Make>
double seconds_on(int threads, const Make& make) {
  constexpr int intervals = 9;
  constexpr double interval_seconds = 0.008;
  std::vector<double> seconds(threads * intervals);
  std::atomic<int> started = 0;
  const auto run = [&](int thread) {
    auto work = make(thread);
    for (++started; started < threads;) std::this_thread::yield();
    for (int interval = -2; interval < intervals; ++interval) {
      const Stopwatch watch;
      double units = 0;
      while (units == 0 || watch.seconds() < interval_seconds) units += static_cast<double>(work());
      if (interval >= 0) seconds[thread * intervals + interval] = watch.seconds() / units;
    }
  };
  std::vector<std::thread> others;
  for (int thread = 1; thread < threads; ++thread) others.emplace_back(run, thread);
  run(0);
  for (std::thread& worker : others) worker.join();
  return quantile(seconds, 0.5);
}

/// The arrays start `pitch` words apart. The first `written` get the sum of the rest.
template <class Vector, int arrays, int written>
[[gnu::always_inline]] inline void stream_vectors(Word* data, std::size_t pitch, std::size_t words) {
  Vector total = {};
  for (Word* const end = data + words; data < end; data += sizeof(Vector) / word) {
    Vector sum = {};
#pragma GCC unroll 4
    for (int k = written < arrays ? written : 0; k < arrays; ++k)
      sum += *reinterpret_cast<Vector*>(data + k * pitch);
#pragma GCC unroll 4
    for (int k = 0; k < written; ++k) *reinterpret_cast<Vector*>(data + k * pitch) = sum + 1;
    total += sum;
  }
  const Vector kept = total;
  asm volatile("" : : "m"(kept));
}

template <int arrays, int written>
#ifdef __x86_64__
__attribute__((target("avx2")))
#endif
void stream_wide(Word* data, std::size_t pitch, std::size_t words) {
  stream_vectors<Wide, arrays, written>(data, pitch, words);
}

template <int arrays, int written>
void stream(Word* data, std::size_t pitch, std::size_t words) {
  vector_bytes() == 32 ? stream_wide<arrays, written>(data, pitch, words)
                       : stream_vectors<Narrow, arrays, written>(data, pitch, words);
}

double measure_streaming(const Workload& workload, int arrays, int written) {
  using Kernel = void (*)(Word*, std::size_t, std::size_t);
  constexpr std::array<std::array<Kernel, 3>, 4> kernels = {{{stream<1, 0>, stream<1, 1>, stream<1, 1>},
                                                             {stream<2, 0>, stream<2, 1>, stream<2, 2>},
                                                             {stream<3, 0>, stream<3, 1>, stream<3, 2>},
                                                             {stream<4, 0>, stream<4, 1>, stream<4, 2>}}};
  std::vector<Word> buffer = buffer_for(workload);
  // An odd number of cache lines, so that the arrays do not map to the same cache sets.
  const std::size_t pitch = ((buffer.size() - 8) / workload.threads / arrays / 8 - 1) / 2 * 16 + 8;
  Word* const aligned =
      buffer.data() + (0 - reinterpret_cast<std::uintptr_t>(buffer.data())) % line_bytes / word;
  return seconds_on(workload.threads, [&](int thread) {
    return [&, own = aligned + thread * arrays * pitch, at = std::size_t(0)]() mutable {
      const std::size_t words = std::min(pitch - at, accesses_at_once);
      kernels[arrays - 1][written](own + at, pitch, words);
      at = (at + words) % pitch;
      return words * word * arrays;
    };
  });
}

}  // namespace

double private_cache_bytes() { return std::max(static_cast<double>(sysconf(_SC_LEVEL2_CACHE_SIZE)), 0x1p18); }

double streaming_seconds(Workload workload, int arrays, int written) {
  written = arrays > 4 ? (4 * written + arrays - 1) / arrays : written;
  arrays = std::clamp(arrays, 1, 4);
  written = std::min(written, 2);
  workload.bytes = std::exp2(std::round(4 * std::log2(std::max(workload.bytes, 1.0))) / 4);
  static std::map<std::tuple<double, int, int, int>, double> known;
  const auto [entry, is_new] = known.try_emplace({workload.bytes, workload.threads, arrays, written});
  if (is_new) entry->second = measure_streaming(workload, arrays, written);
  return entry->second;
}

double striding_seconds(Workload workload, std::int64_t stride, double rows, std::int64_t sideways,
                        bool stores) {
  const std::size_t pitch = std::max<std::size_t>(stride / word, 1),
                    shift = std::max<std::size_t>(sideways / word, 1);
  std::vector<Word> buffer =
      buffer_for({std::max(workload.bytes, 2.0 * word * static_cast<double>(pitch)), workload.threads});
  const std::size_t band =
      pitch * std::clamp<std::size_t>(static_cast<std::size_t>(rows), 1, buffer.size() / pitch);
  const std::size_t columns = (pitch + shift - 1) / shift, passes = buffer.size() / band * columns;
  return seconds_on(workload.threads, [&](int thread) {
    return [&, pass = passes * thread / workload.threads]() mutable {
      std::size_t done = 0;
      for (Word sum = 0; done < accesses_at_once; done += band / pitch, pass = (pass + 1) % passes) {
        volatile Word* own = buffer.data() + pass / columns * band + pass % columns * shift;
        volatile Word* const end = own + (band - pitch);
        const std::size_t step = pitch;
        for (; stores && own <= end; own += step) *own = done;
        for (; own <= end; own += step) sum += *own;
        do_not_optimize(sum);
      }
      return done;
    };
  });
}

double scattering_seconds(Workload workload, bool chased, bool stores) {
  std::vector<Word> buffer = buffer_for(workload);
  return seconds_on(workload.threads, [&](int thread) {
    return [=, data = static_cast<volatile Word*>(buffer.data()), size = buffer.size(),
            next = Word(thread)]() mutable {
      Word state = next, loaded = 0;  // every word is 0, but the processor has to load it to know
      for (std::size_t k = 0; k < accesses_at_once / 4; ++k) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        std::size_t at = (state >> 32) * size >> 32;
        if (chased) {
          do_not_optimize(loaded);  // so that this stays a branch
          at += loaded;
        }
        loaded = data[at];
        if (stores) data[at] = loaded;
      }
      next = state;
      return accesses_at_once / 4;
    };
  });
}

double updating_seconds(const Updates& updates, bool in_one_line) {
  constexpr int counters = line_bytes / word - 1;
  struct alignas(2 * line_bytes) Line {  // processors fetch lines in pairs
    std::array<std::atomic<Word>, counters + 1> words = {};
  };
  std::vector<Line> lines(updates.threads);
  return seconds_on(updates.threads, [&](int thread) {
    return [=, &words = lines[in_one_line ? thread / counters : thread].words] {
      constexpr std::memory_order relaxed = std::memory_order_relaxed;
      const auto [threads, locked, reads_beside, cycles] = updates;
      std::atomic<Word>& own = words[thread % counters];
      Word other = 3;
      for (std::size_t k = 0; k < accesses_at_once / 4; ++k) {
        const Word more = reads_beside ? words[counters].load(relaxed) : 1;
        locked ? static_cast<void>(own += more) : own.store(own.load(relaxed) + more, relaxed);
        for (int left = static_cast<int>(cycles / 3); left > 0; --left) do_not_optimize(other *= other);
      }
      return accesses_at_once / 4;
    };
  });
}

double cycle_seconds() {
  static const double seconds = seconds_on(1, [](int) {
    return [] {
      Word value = 3;
      for (std::size_t k = 0; k < accesses_at_once; ++k) do_not_optimize(value *= value);
      return 3 * accesses_at_once;  // a product of integers takes three cycles
    };
  });
  return seconds;
}

}  // namespace metrikos::advise
