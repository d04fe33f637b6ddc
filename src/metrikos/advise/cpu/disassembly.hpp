// A CPU program's instructions and their source lines, through libdw.
#pragma once

#include "metrikos/advise/profile.hpp"

namespace metrikos::advise {

/// The routine has its loops and its flags. It is empty if the file has no such symbol.
Routine disassemble(const std::string& file, const std::string& symbol);

}  // namespace metrikos::advise
