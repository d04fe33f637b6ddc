// The rules about a loop's instructions, in x86-64 code.
#pragma once

#include "metrikos/advise/cpu/memory_rules.hpp"

namespace metrikos::advise {

/// Each estimate is capped by what `memory` allows.
std::vector<Suggestion> judge_instructions(const Profile& profile, const HotLoop& loop,
                                           const MemoryVerdict& memory);

}  // namespace metrikos::advise
