// The instruction set that the CPU kernels use, chosen at start.
#pragma once

#include <string>
#include <vector>

namespace metrikos {

/// `simt` is the launch shaped for a GPU: teams of threads with one lane each. It is all that a GPU build has;
/// a host build offers it so that this code is tested without a GPU.
enum class Isa { avx512, avx2, neon, scalar, simt };

const char* name(Isa isa);

/// What this build can run on this machine, fastest first.
const std::vector<Isa>& available_isas();

Isa current_isa();

void use_isa(Isa isa);

/// Throws InputError, listing the choices, when `name` is not available.
void use_isa(const std::string& name);

}  // namespace metrikos
