#include "metrikos/advise/cpu/x86.hpp"

namespace metrikos::advise {
namespace {

constexpr ZydisMachineMode long_mode = ZYDIS_MACHINE_MODE_LONG_64;

ZydisDisassembledInstruction disassembled(std::uint64_t address, std::string_view code) {
  ZydisDisassembledInstruction own = {};
  if (!ZYAN_SUCCESS(ZydisDisassembleIntel(long_mode, address, code.data(), code.size(), &own))) own = {};
  return own;
}

/// -1 for no register, or one that is not followed, such as the x87's.
int number_of(ZydisRegister name) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(long_mode, name);
  if (ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64) return whole - ZYDIS_REGISTER_RAX;
  if (ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_ZMM) return first_vector + whole - ZYDIS_REGISTER_ZMM0;
  if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_MASK) return first_mask + name - ZYDIS_REGISTER_K0;
  return name == ZYDIS_REGISTER_RIP ? image_base : name == ZYDIS_REGISTER_RFLAGS ? flags_register : -1;
}

Operand operand_of(const ZydisDisassembledInstruction& instruction, const ZydisDecodedOperand& given) {
  Operand operand{Operand::Kind::immediate, -1, given.size / 8};
  if (given.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) operand.value = given.imm.value.s;
  if (given.type == ZYDIS_OPERAND_TYPE_REGISTER)
    operand = {Operand::Kind::in_register, number_of(given.reg.value), operand.bytes};
  if (operand.number == flags_register) operand.bytes = instruction.info.operand_width / 8;  // as compared
  // A thread's own storage is taken as constant.
  if (given.type != ZYDIS_OPERAND_TYPE_MEMORY || given.mem.segment == ZYDIS_REGISTER_FS) return operand;
  operand.kind = Operand::Kind::in_memory;
  operand.base = number_of(given.mem.base);
  operand.index = number_of(given.mem.index);
  operand.scale = given.mem.scale;
  operand.value = given.mem.disp.value;
  if (operand.base == image_base) operand.value += instruction.runtime_address + instruction.info.length;
  return operand;
}

/// A function of libm takes and gives its value in the first vector register.
Decoded decode_call(const Instruction& instruction) {
  Decoded decoded{ZYDIS_MNEMONIC_CALL};
  for (const int number : {first_vector, rax, 1, rdx, 6, 7, 8, 9, 10, 11})
    decoded.results.push_back({Operand::Kind::in_register, number, 8});
  for (int k = 1; k < 32; ++k) decoded.results.push_back({Operand::Kind::in_register, first_vector + k, 8});
  if (matches(callee_of(instruction), math_functions + "|powf?")) decoded.sources = {decoded.results[0]};
  return decoded;
}

}  // namespace

Instruction read_instruction(std::uint64_t address, std::string_view code) {
  const ZydisDisassembledInstruction own = disassembled(address, code);
  Instruction instruction;
  instruction.address = address;
  instruction.encoding = code.substr(0, std::max<std::size_t>(own.info.length, 1));
  instruction.opcode = ZydisMnemonicGetString(own.info.mnemonic);
  if (ZyanU64 target = 0; own.info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE &&
                          ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&own.info, own.operands, address, &target)))
    instruction.target = target;
  instruction.falls_through = !matches(instruction.opcode, "jmp|ret|ud2");
  return instruction;
}

Decoded decode(const Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (opcode == "call") return decode_call(instruction);
  if (matches(opcode, "j.*|nop|ret|prefetch.*|push|pop|leave")) return {};
  const ZydisDisassembledInstruction own = disassembled(instruction.address, instruction.encoding);
  const int visible = own.info.operand_count_visible;
  const bool keeps_destination = own.info.meta.category == ZYDIS_CATEGORY_CMOV || matches(opcode, "mov[lh].*");
  // With one operand, imul writes two registers, as mul does.
  Decoded decoded{opcode == "imul" && visible == 1 ? ZYDIS_MNEMONIC_MUL : own.info.mnemonic};
  for (int k = 0; k < own.info.operand_count; ++k) {
    const ZydisDecodedOperand& given = own.operands[k < visible ? visible - 1 - k : k];
    if (given.encoding == ZYDIS_OPERAND_ENCODING_MASK) continue;
    const Operand operand = operand_of(own, given);
    const bool in_memory = operand.kind == Operand::Kind::in_memory,
               is_read = (given.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0,
               is_written = (given.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    if (is_read || (in_memory ? opcode == "lea" : keeps_destination)) decoded.sources.push_back(operand);
    if (is_written) decoded.results.push_back(operand);
    if (in_memory && (is_read || is_written)) decoded.memory = operand;
    decoded.loads |= in_memory && is_read;
    decoded.stores |= in_memory && is_written;
    decoded.width = std::max(decoded.width, operand.bytes);
  }
  decoded.bytes = decoded.memory ? decoded.memory->bytes : own.info.operand_width / 8;
  decoded.is_atomic =
      (own.info.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 || (opcode == "xchg" && decoded.memory);
  std::vector<Operand>& sources = decoded.sources;
  // What a gather or a scalar operation keeps of a vector is no input to the program.
  if (decoded.gathers() && decoded.loads) sources = {*decoded.memory};
  if (matches(opcode, "v?(cvt.*|(sqrt|r(cp|sqrt)(14)?|mov)s[sd])")) sources.resize(1);
  if (matches(opcode, "v?p?xor.*") && sources[0].number >= 0 && sources[0].number == sources[1].number)
    return {ZYDIS_MNEMONIC_MOV, {Operand()}, decoded.results};
  return decoded;
}

double stall_samples(const Routine& routine, int instruction, int following) {
  const int last = std::min(instruction + following, static_cast<int>(routine.code.size()) - 1);
  const auto on = [](const Instruction& own) {
    return own.samples - own.figures("library") - own.figures("kernel");
  };
  double samples = 0;
  for (int k = instruction + 1; k <= last; ++k) samples += on(routine.code[k]);
  // Macro-fusion makes a comparison and its branch one operation.
  if (last > instruction && routine.code[last].target && matches(routine.code[last - 1].opcode, "cmp|test")) {
    for (const int next : successors_of(routine, last)) samples += on(routine.code[next]);
  }
  return samples;
}

}  // namespace metrikos::advise
