#include "cli/forecast_output.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ctime>

#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/json.hpp"

namespace metrikos::cli {
namespace {

/// Loading the libraries comes before any clock of ours, but it keeps the CPU busy.
const double loading_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
const Stopwatch since_loading;

std::string as_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.3g} s", seconds);
  return seconds < 6000 ? fmt::format("{:.3g} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string as_size(double bytes) {
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.1f} TB", bytes);
}

}  // namespace

double process_seconds() { return loading_seconds + since_loading.seconds(); }

void print_forecast(const DryRun& job, const std::string& metric, double output_bytes, bool json) {
  const double seconds = world().all_max(job.seconds()), rank_bytes = world().all_max(job.peak_bytes());
  if (!world().is_root()) return;
  if (!json) {
    return fmt::print("time           {}\nmemory a rank  {}\noutput         {}\n", as_duration(seconds),
                      as_size(rank_bytes), as_size(output_bytes));
  }
  const io::Json forecast = {{"seconds", io::json_number(static_cast<float>(seconds))},
                             {"rank_bytes", std::llround(rank_bytes)},
                             {"output_bytes", std::llround(output_bytes)},
                             {"input_size", job.input_size}};
  fmt::print("{}\n", io::dump({{"metric", metric}, {"forecast", forecast}}));
}

}  // namespace metrikos::cli
