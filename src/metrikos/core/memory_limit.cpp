#include "metrikos/core/memory_limit.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "metrikos/core/error.hpp"
#include "metrikos/core/portable.hpp"

namespace metrikos {
namespace {

struct MemoryLimit {
  double bytes;
  const char* source;  ///< completes "the 2 GB that"
};

MemoryLimit lower(const MemoryLimit& a, const MemoryLimit& b) { return b.bytes < a.bytes ? b : a; }

MemoryLimit node_limit() {
  static const MemoryLimit limit =
      lower({static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
             "this machine has"},
            {cgroup_memory_limit(), "the cgroup of this job or container allows"});
  return limit;
}

MemoryLimit process_limit() {
  const auto bytes_of = [](auto resource) {
    rlimit limit = {};
    const bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_set ? static_cast<double>(limit.rlim_cur) : infinity;
  };
  return lower({bytes_of(RLIMIT_AS), "`ulimit -v` allows"}, {bytes_of(RLIMIT_DATA), "`ulimit -d` allows"});
}

std::string memory_size(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

void require_within(const MemoryLimit& limit, double bytes, const std::string& what) {
  if (bytes <= limit.bytes) return;
  throw InputError(fmt::format("{} needs {} of memory, more than the {} that {}", what, memory_size(bytes),
                               memory_size(limit.bytes), limit.source));
}

bool lists_memory(const std::string& controllers) {
  return ("," + controllers + ",").find(",memory,") != std::string::npos;
}

/// From lines such as `4:cpu,memory:/slurm/job_7` for version 1, and `0::/slurm/job_7` for version 2.
std::string own_cgroup(const std::string& process, bool is_v2) {
  std::ifstream groups(process + "/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (is_v2 ? controllers.empty() : lists_memory(controllers)) return path;
  }
  return "/";
}

}  // namespace

double cgroup_memory_limit(const std::string& process) {
  namespace fs = std::filesystem;
  double limit = infinity;
  std::ifstream mounts(process + "/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const std::size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string skipped, top, folder, type, options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> folder;
    std::istringstream(line.substr(dash)) >> skipped >> type >> skipped >> options;
    const bool is_v2 = type == "cgroup2";
    if (!is_v2 && !lists_memory(options)) continue;
    // A container mounts only its own part of the hierarchy, which starts at `top`.
    fs::path group = fs::path(own_cgroup(process, is_v2)).lexically_relative(top);
    if (!group.empty() && *group.begin() == "..") group.clear();
    for (;; group = group.parent_path()) {
      double bytes = 0;
      if (std::ifstream(folder / group / (is_v2 ? "memory.max" : "memory.limit_in_bytes")) >> bytes)
        limit = lesser(limit, bytes);
      if (group.empty()) break;
    }
  }
  return limit;
}

double memory_limit() { return lower(node_limit(), process_limit()).bytes; }

void require_memory(double bytes, const std::string& what) {
  require_within(lower(node_limit(), process_limit()), bytes, what);
}

void require_memory_on_node(double bytes, int ranks, const std::string& what) {
  require_within(process_limit(), bytes, what);
  require_within(node_limit(), bytes * ranks, what);
}

bool is_out_of_memory(const std::exception& error) {
  // Kokkos throws a plain runtime_error, whose text starts differently in each version.
  const std::string_view text = error.what();
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         (text.rfind("Kokkos", 0) == 0 && text.find("failed to allocate") != std::string_view::npos);
}

std::string message_of(const std::exception& error) {
  if (!is_out_of_memory(error)) return error.what();
  const auto names = [&](const char* space) {
    return std::string_view(error.what()).find(space) != std::string_view::npos;
  };
  if ((names("Cuda") || names("HIP")) && !names("Pinned"))
    return "this input needs more memory than the GPU has free; make it smaller, or share it among more GPUs";
  const MemoryLimit limit = lower(node_limit(), process_limit());
  return fmt::format(
      "this input needs more memory than is left of the {} that {}; make it smaller, or give it more memory",
      memory_size(limit.bytes), limit.source);
}

}  // namespace metrikos
