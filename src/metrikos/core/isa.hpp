// Which kernels a call runs: the CPU's, for one of its instruction sets, or the device's.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace metrikos {

enum class Isa { avx512, avx2, neon, scalar };

/// What use_isa() takes on some machine: the instruction sets, and then "simt" for the device's kernels. Those
/// are all that a GPU build has. A host build offers them too, so that they are tested without a GPU.
inline constexpr std::array<const char*, 5> isa_words = {"avx512", "avx2", "neon", "scalar", "simt"};

/// The words that this build can run on this machine, fastest first.
const std::vector<std::string>& available_isas();

/// Chooses for the whole process. Throws InputError, listing the choices, when `word` is not available.
void use_isa(const std::string& word);

/// The word that was chosen, or else the fastest.
std::string chosen_isa();

/// Whether "simt" is chosen.
bool uses_device_kernels();

/// Each family chooses its back end with this, once in a call. A GPU build does not link the CPU's.
#ifdef METRIKOS_GPU
#define METRIKOS_CHOOSE_BACKEND(cpu, device) (device)
#else
#define METRIKOS_CHOOSE_BACKEND(cpu, device) (::metrikos::uses_device_kernels() ? (device) : (cpu))
#endif

/// The instruction set of the host's loops. It is scalar while the device's kernels are in use.
Isa current_isa();

/// The fastest that this build has for this machine, whatever was chosen.
Isa best_isa();

}  // namespace metrikos
