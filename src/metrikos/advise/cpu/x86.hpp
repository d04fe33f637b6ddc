// A binary's routines, from libdw, and what an x86-64 instruction reads and writes, from Zydis.
#pragma once

#include <Zydis/Zydis.h>

#include <string_view>

#include "metrikos/advise/profile.hpp"

namespace metrikos::advise {

/// Registers are numbered: the general ones in x86-64's order, the address at which the binary was loaded, then
/// vectors, masks and the flags.
constexpr int rax = 0, rdx = 2, rsp = 4, image_base = 16, first_vector = 17, first_mask = 49,
              flags_register = 57, register_count = 58;

struct Operand {
  enum class Kind { immediate, in_register, in_memory };

  Kind kind = Kind::immediate;
  int number = -1, bytes = 0;  ///< the number is a register's
  int base = -1, index = -1, scale = 1;
  std::int64_t value = 0;  ///< an immediate, or a displacement
};

struct Decoded {
  ZydisMnemonic mnemonic = ZYDIS_MNEMONIC_INVALID;
  std::vector<Operand> sources = {};  ///< in AT&T's order, so a destination that is also read comes last
  std::vector<Operand> results = {};
  std::optional<Operand> memory = {};  ///< that it loads or stores
  bool loads = false, stores = false, is_atomic = false;
  int bytes = 0;  ///< of memory, or else of its integer operands
  int width = 0;  ///< the bytes of its widest operand

  bool gathers() const { return memory && memory->index >= first_vector; }
};

/// The routine has its loops, places and flags. It is empty if the file has no such symbol.
Routine disassemble(const std::string& file, const std::string& symbol);

/// The first instruction of this machine code. One that Zydis does not know is a byte long, and `invalid`.
/// A call has a target too, and that of a branch through a fixed pointer is the pointer.
Instruction read_instruction(std::uint64_t address, std::string_view code);

Decoded decode(const Instruction& instruction);

/// The function that an instruction calls by name, or an empty string.
inline const std::string& callee_of(const Instruction& instruction) { return instruction.operands; }

/// The functions of libm that have vector versions.
inline const std::string math_functions =
    "(log|log2|log10|log1p|exp|exp2|expm1|sin|cos|sincos|tan|tanh|atan2?|erfc?|cbrt|hypot)f?";

/// The samples that an instruction's stall caused. Because of skid, they land on the `following` instructions.
double stall_samples(const Routine& routine, int instruction, int following = 1);

}  // namespace metrikos::advise
