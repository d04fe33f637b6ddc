#include "python/bindings/device_choice.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "metrikos/core/error.hpp"

namespace metrikos::python {
namespace {

/// The choice in an environment of only these variables, or the message of the refusal.
std::string choice(const DeviceHints& hints, std::vector<const char*> variables = {}) {
  variables.push_back(nullptr);
  char** const real = environ;
  environ = const_cast<char**>(variables.data());
  std::string chosen;
  try {
    chosen = std::to_string(choose_device(hints));
  } catch (const InputError& error) {
    chosen = error.what();
  }
  environ = real;
  return chosen;
}

TEST(DeviceChoice, EachSourceOverridesTheNext) {
  EXPECT_EQ(choice({8, 1, 6, 3}, {"METRIKOS_DEVICE=5", "SLURM_LOCALID=2"}), "6");
  EXPECT_EQ(choice({8, 1, {}, 3}, {"METRIKOS_DEVICE=5", "SLURM_LOCALID=2"}), "5");
  EXPECT_EQ(choice({8, 1, {}, 3}, {"KOKKOS_DEVICE_ID=4", "SLURM_LOCALID=2"}), "4");
  EXPECT_EQ(choice({8, 1, {}, 3}, {"SLURM_LOCALID=2"}), "3");
  EXPECT_EQ(choice({8, 1}, {"SLURM_LOCALID=2"}), "2");
  EXPECT_EQ(choice({8, 1}), "1");
}

TEST(DeviceChoice, RanksShareTheDevicesUnderEachLauncher) {
  for (const char* rank : {"OMPI_COMM_WORLD_LOCAL_RANK=6", "MV2_COMM_WORLD_LOCAL_RANK=6", "MPI_LOCALRANKID=6",
                           "PALS_LOCAL_RANKID=6", "FLUX_TASK_LOCAL_ID=6", "LOCAL_RANK=6"}) {
    EXPECT_EQ(choice({4}, {"SLURM_LOCALID=0", rank}), "2") << rank;
    EXPECT_EQ(choice({1}, {rank}), "0") << rank;
  }
  EXPECT_EQ(choice({4}, {"LOCAL_RANK=-1", "MPI_LOCALRANKID=", "SLURM_LOCALID=3"}), "3");
}

TEST(DeviceChoice, ABadSettingIsRefused) {
  EXPECT_EQ(choice({2, 0, 2}), "set_device(2) names no GPU: those visible are 0 to 1");
  EXPECT_EQ(choice({2, 0, -1}), "set_device(-1) names no GPU: those visible are 0 to 1");
  EXPECT_EQ(choice({2}, {"METRIKOS_DEVICE=1x"}), "METRIKOS_DEVICE=1x names no GPU: those visible are 0 to 1");
  EXPECT_EQ(choice({2, 0, 1}, {"KOKKOS_DEVICE_ID=0"}), "set_device(1) contradicts KOKKOS_DEVICE_ID=0");
  EXPECT_EQ(choice({2, 0, 1}, {"KOKKOS_DEVICE_ID=1"}), "1");
}

}  // namespace
}  // namespace metrikos::python
