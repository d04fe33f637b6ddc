// A Kokkos tool that logs when each kernel runs, as lines of: start, end, quoted label.
// It is loaded into the user's program, so it uses nothing else of this project.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <map>
#include <string>
#include <vector>

namespace {

struct Launch {
  std::string label;
  double start;
};

/// A label needs only enough of its launches to catch some samples, which keeps the log short.
struct Logged {
  double seconds = 0;
  int launches = 0;
  bool is_enough() const { return seconds > 0.2 || launches > 20'000; }
};

thread_local std::vector<Launch> running;
thread_local std::map<std::string, Logged> logged;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void begin(const char* label) { running.push_back({label, now()}); }

void end() {
  static const char* const file = std::getenv("METRIKOS_LABELS_LOG");
  if (running.empty()) return;
  const Launch launch = std::move(running.back());
  running.pop_back();
  Logged& so_far = logged[launch.label];
  if (file == nullptr || so_far.is_enough()) return;
  const double stop = now();
  so_far = {so_far.seconds + stop - launch.start, so_far.launches + 1};
  thread_local std::ofstream log(file, std::ios::app);
  log << std::fixed << launch.start << ' ' << stop << ' ' << std::quoted(launch.label) << '\n' << std::flush;
}

}  // namespace

extern "C" {
void kokkosp_begin_parallel_for(const char* label, std::uint32_t, std::uint64_t*) { begin(label); }
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t, std::uint64_t*) { begin(label); }
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t, std::uint64_t*) { begin(label); }
void kokkosp_end_parallel_for(std::uint64_t) { end(); }
void kokkosp_end_parallel_reduce(std::uint64_t) { end(); }
void kokkosp_end_parallel_scan(std::uint64_t) { end(); }
}
