// A Kokkos tool that logs kernels and fences, as lines of: start, end, the launches that it stands for, label.
// It is loaded into the user's program, so it uses nothing else of this project.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <map>
#include <string_view>
#include <vector>

namespace {

/// A label's first launches of this many are all logged, then every second one, every third, and so on.
constexpr long batch = 10'000;

thread_local std::map<std::string, long, std::less<>> counts;
thread_local std::vector<std::pair<decltype(counts)::iterator, double>> running;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void begin(std::string_view label) {
  const auto known = counts.find(label);
  running.emplace_back(known == counts.end() ? counts.emplace(label, 0).first : known, now());
}

void end() {
  static const char* const file = std::getenv("METRIKOS_LABELS_LOG");
  if (running.empty()) return;
  const auto [entry, start] = running.back();
  running.pop_back();
  const long every = 1 + entry->second / batch;
  if (++entry->second % every != 0 || file == nullptr) return;
  const double stop = now();
  thread_local std::ofstream log(file, std::ios::app);
  log << std::fixed << std::setprecision(9) << start << ' ' << stop << ' ' << every << ' '
      << std::quoted(entry->first) << std::endl;
}

}  // namespace

extern "C" {
void kokkosp_begin_parallel_for(const char* label, std::uint32_t, std::uint64_t*) { begin(label); }
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t, std::uint64_t*) { begin(label); }
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t, std::uint64_t*) { begin(label); }
void kokkosp_end_parallel_for(std::uint64_t) { end(); }
void kokkosp_end_parallel_reduce(std::uint64_t) { end(); }
void kokkosp_end_parallel_scan(std::uint64_t) { end(); }
/// A fence inside a kernel is part of it, and one that Kokkos adds for a tool is not the program's.
void kokkosp_begin_fence(const char* label, std::uint32_t, std::uint64_t* is_counted) {
  *is_counted = running.empty() && std::string_view(label).rfind("Kokkos::Tools", 0) != 0;
  if (*is_counted != 0) begin("Kokkos::fence");
}
void kokkosp_end_fence(std::uint64_t is_counted) {
  if (is_counted != 0) end();
}
}
