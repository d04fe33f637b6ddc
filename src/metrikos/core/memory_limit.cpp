#include "metrikos/core/error.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace metrikos {

double memory_limit() {
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.rfind("0::/", 0) != 0) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      double group_limit = 0;
      if (std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> group_limit)
        limit = std::min(limit, group_limit);
      if (group.empty()) break;
    }
  }
  return limit;
}

void require_memory(double bytes, const std::string& what) {
  static const double limit = memory_limit();
  if (bytes > limit) {
    throw InputError(
        fmt::format("{} needs {:.1f} GB of memory, but there is {:.1f} GB", what, bytes / 1e9, limit / 1e9));
  }
}

}  // namespace metrikos
