#include "metrikos/core/memory_limit.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "metrikos/core/portable.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos {
namespace {

/// A process's folder in /proc, and the cgroup file systems that it names.
class Cgroups : public testing::Test {
 protected:
  void put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(folder / name).parent_path());
    std::ofstream(folder / name, std::ios::app) << text << "\n";
  }
  void mount(const std::string& top, const std::string& name, const std::string& kind) const {
    put("mountinfo", "30 20 0:26 " + top + " " + folder / name + " rw,nosuid shared:4 - " + kind);
  }
  double limit() const { return cgroup_memory_limit(folder / "."); }

  os::TemporaryFolder folder;
};

TEST_F(Cgroups, TheLowestLimitAboveAJobsStepCounts) {
  EXPECT_EQ(limit(), infinity);
  mount("/", "v2", "cgroup2 cgroup2 rw");
  put("cgroup", "0::/slurm/job_7/step_0");
  put("v2/slurm/memory.max", "9000");
  put("v2/slurm/job_7/memory.max", "4000");
  put("v2/slurm/job_7/step_0/memory.max", "max");
  put("v2/slurm/job_8/memory.max", "10");
  EXPECT_EQ(limit(), 4000);
}

TEST_F(Cgroups, Version1InAContainerThatSeesOnlyItsOwnPart) {
  mount("/docker/a", "cpu", "cgroup cgroup rw,cpu");
  mount("/docker/a", "memory", "cgroup cgroup rw,memory");
  put("cgroup", "5:cpu:/docker/a\n4:memory:/docker/a/job/task\n0::/");
  put("memory/memory.limit_in_bytes", "8000");
  EXPECT_EQ(limit(), 8000);
  put("memory/job/memory.limit_in_bytes", "3000");
  put("memory/job/task/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(limit(), 3000);
}

}  // namespace
}  // namespace metrikos
