// A CPU program's instructions and their source lines, through binutils.
#pragma once

#include "metrikos/advise/profile.hpp"

namespace metrikos::advise {

/// A routine for each symbol, with its loops and its flags. It is empty if the file has no such symbol.
std::vector<Routine> disassemble(const std::string& file, const std::vector<std::string>& symbols);

}  // namespace metrikos::advise
