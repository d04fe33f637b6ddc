#include "python/bindings/device_choice.hpp"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <string>

#include "metrikos/core/error.hpp"

namespace metrikos::python {
namespace {

/// Inner launchers come first, since mpirun in a Slurm job inherits Slurm's variables.
constexpr const char* local_rank_variables[] = {
    "LOCAL_RANK",                  // torchrun
    "OMPI_COMM_WORLD_LOCAL_RANK",  // Open MPI
    "MV2_COMM_WORLD_LOCAL_RANK",   // MVAPICH
    "MPI_LOCALRANKID",             // MPICH and Intel MPI
    "PALS_LOCAL_RANKID",           // HPE's PALS
    "FLUX_TASK_LOCAL_ID",          // Flux
    "SLURM_LOCALID",               // Slurm
};

std::optional<int> parse_natural(const char* text) {
  if (text == nullptr) return std::nullopt;
  int number = -1;
  const char* const end = text + std::strlen(text);
  return std::from_chars(text, end, number).ptr == end && number >= 0 ? std::optional(number) : std::nullopt;
}

/// A device that the user named, and how.
struct Setting {
  std::optional<int> device;
  std::string spelling;
};

std::optional<Setting> from_variable(const std::string& name) {
  const char* const text = std::getenv(name.c_str());
  return text == nullptr ? std::nullopt : std::optional(Setting{parse_natural(text), name + "=" + text});
}

int checked(const Setting& setting, int count) {
  const int device = setting.device.value_or(-1);
  if (device < 0 || device >= count)
    throw InputError(setting.spelling + " names no GPU: those visible are 0 to " + std::to_string(count - 1));
  return device;
}

}  // namespace

int choose_device(const DeviceHints& hints) {
  const std::optional<Setting> kokkos = from_variable("KOKKOS_DEVICE_ID");
  const std::optional<Setting> ours =
      hints.setting ? Setting{hints.setting, "set_device(" + std::to_string(*hints.setting) + ")"}
                    : from_variable("METRIKOS_DEVICE");
  if (ours && kokkos && checked(*ours, hints.count) != checked(*kokkos, hints.count))
    throw InputError(ours->spelling + " contradicts " + kokkos->spelling);
  if (ours) return checked(*ours, hints.count);
  if (kokkos) return checked(*kokkos, hints.count);
  if (hints.first_array) return checked({hints.first_array, "the array's device"}, hints.count);
  for (const char* name : local_rank_variables) {
    if (const auto rank = parse_natural(std::getenv(name))) return *rank % hints.count;
  }
  return hints.current;
}

}  // namespace metrikos::python
