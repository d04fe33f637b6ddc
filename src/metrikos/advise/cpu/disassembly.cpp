// A CPU program's instructions and their source lines, through libdw.
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <filesystem>
#include <memory>
#include <utility>

#include "metrikos/advise/cpu/x86.hpp"
#include "metrikos/advise/labels.hpp"

namespace metrikos::advise {
namespace {

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

std::string text_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  return text_or_empty(dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute)));
}

Dwarf_Word number_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&die, name, &attribute), &number) == 0 ? number : 0;
}

/// The command line of the unit that declares an entry. With -flto, the code's own unit has only the link's.
std::string flags_of(Dwarf_Die die) {
  if (Dwarf_Attribute name; dwarf_attr_integrate(&die, DW_AT_name, &name) != nullptr)
    dwarf_cu_die(name.cu, &die, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  const std::string producer = text_attribute(die, DW_AT_producer);
  return contains(producer, " -") ? producer + " " : "";
}

/// Gives an instruction this place unless it is a library's. The last, and so the innermost, stays.
void offer_place(Instruction& instruction, Dwarf_Die unit, const std::string& function, const char* file,
                 int line) {
  if (file == nullptr) return;
  const std::string path = std::filesystem::path(text_attribute(unit, DW_AT_comp_dir)) / file;
  instruction.header = is_library_header(path) ? path : "";
  if (!instruction.header.empty() || line == 0) return;
  instruction.place = {starts_with(function, "_Z") ? demangled(function).value_or(function) : function, path,
                       line};
}

/// Offers the sites of inlined calls, outermost first, and notes the function that each instruction is from.
/// dwarf_getscopes would miss a lambda or an OpenMP region, whose entry is inside that of other code.
void add_inlined_calls(Dwarf_Die unit, Dwarf_Die scope, Routine& routine, std::vector<std::string>& functions) {
  const bool is_inlined = dwarf_tag(&scope) == DW_TAG_inlined_subroutine;
  Dwarf_Files* files = nullptr;
  Dwarf_Addr base = 0, low = 0, high = 0;
  for (std::ptrdiff_t next = 0; (is_inlined || dwarf_tag(&scope) == DW_TAG_subprogram) &&
                                (next = dwarf_ranges(&scope, next, &base, &low, &high)) > 0;) {
    for (std::size_t k = first_from(routine, low), end = first_from(routine, high); k < end; ++k) {
      if (is_inlined && dwarf_getsrcfiles(&unit, &files, nullptr) == 0) {
        offer_place(routine.code[k], unit, functions[k],
                    dwarf_filesrc(files, number_attribute(scope, DW_AT_call_file), nullptr, nullptr),
                    static_cast<int>(number_attribute(scope, DW_AT_call_line)));
      }
      if (k == 0) routine.flags += flags_of(scope);
      functions[k] = text_attribute(scope, DW_AT_linkage_name);
      if (functions[k].empty()) functions[k] = text_attribute(scope, DW_AT_name);
    }
  }
  Dwarf_Die child;
  for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child))
    add_inlined_calls(unit, child, routine, functions);
}

/// The units are searched one by one, since Clang writes no index of their addresses.
void add_places_and_flags(Dwarf* dwarf, Routine& routine) {
  Dwarf_CU* cursor = nullptr;
  Dwarf_Die unit, split;
  std::uint8_t type = 0;
  do {
    if (dwarf_get_units(dwarf, cursor, &cursor, nullptr, &type, &unit, &split) != 0) return;
  } while (dwarf_haspc(&unit, routine.code[0].address) != 1);
  const Dwarf_Die scopes = type == DW_UT_skeleton && split.addr != nullptr ? split : unit;
  routine.flags = flags_of(scopes);
  std::vector<std::string> functions(routine.code.size(), routine.name);
  add_inlined_calls(unit, scopes, routine, functions);
  for (std::size_t k = 0; k < routine.code.size(); ++k) {
    Dwarf_Line* const row = dwarf_getsrc_die(&unit, routine.code[k].address);
    if (int line = 0; dwarf_lineno(row, &line) == 0)
      offer_place(routine.code[k], unit, functions[k], dwarf_linesrc(row, nullptr, nullptr), line);
  }
  fill_places(routine);
  routine.is_library_code = routine.code[0].place.line == 0 && !routine.code[0].header.empty();
}

/// A program or a shared library, at the addresses that it was linked for. libdwfl finds its debug file.
class Binary {
 public:
  explicit Binary(const std::string& file)
      : module_(dwfl_report_elf(session_.get(), "", file.c_str(), -1, 0, true)) {
    for (int k = 0, count = dwfl_module_getsymtab(module_); k < count; ++k) {
      GElf_Sym symbol = {};
      GElf_Addr address = 0;
      const char* const name =
          dwfl_module_getsym_info(module_, k, &symbol, &address, nullptr, nullptr, nullptr);
      if (name == nullptr || symbol.st_size == 0 || GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      extents_.try_emplace(name, address, symbol.st_size);
      names_.try_emplace(address, name);
    }
    Dwarf_Addr bias = 0;
    Elf* const elf = dwfl_module_getelf(module_, &bias);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;)
      name_imports(elf, section);
  }

  Routine read(const std::string& symbol) {
    Routine routine{symbol, {}};
    const auto [start, size] = extents_[symbol];
    const std::string_view code = code_at(start).substr(0, size);
    for (std::size_t at = 0; at < code.size(); at += routine.code.back().encoding.size()) {
      Instruction& own = routine.code.emplace_back(read_instruction(start + at, code.substr(at)));
      if (own.opcode == "call") own.operands = callee_name(std::exchange(own.target, {}));
    }
    find_loops(routine);
    if (Dwarf_Addr bias = 0; !code.empty()) add_places_and_flags(dwfl_module_getdwarf(module_, &bias), routine);
    return routine;
  }

 private:
  /// Names each pointer that the dynamic linker fills after the symbol that it gets.
  void name_imports(Elf* elf, Elf_Scn* section) {
    GElf_Shdr header, table;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA) return;
    Elf_Scn* const symbols = elf_getscn(elf, header.sh_link);
    if (gelf_getshdr(symbols, &table) == nullptr || table.sh_type != SHT_DYNSYM) return;
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int k = 0; gelf_getrela(elf_getdata(section, nullptr), k, &entry) != nullptr; ++k) {
      if (gelf_getsym(elf_getdata(symbols, nullptr), GELF_R_SYM(entry.r_info), &symbol) != nullptr)
        names_[entry.r_offset] = text_or_empty(elf_strptr(elf, table.sh_link, symbol.st_name));
    }
  }

  /// To the end of its section.
  std::string_view code_at(Dwarf_Addr address) const {
    Dwarf_Addr bias = 0;
    const Elf_Data* const data = elf_getdata(dwfl_module_address_section(module_, &address, &bias), nullptr);
    if (data == nullptr || data->d_buf == nullptr || address > data->d_size) return {};
    return {static_cast<const char*>(data->d_buf) + address, data->d_size - address};
  }

  /// A stub of the PLT has no symbol, and jumps through a named pointer within its first three instructions.
  std::string callee_name(std::optional<std::uint64_t> address) const {
    for (int k = 0; k < 3 && address && names_.count(*address) == 0; ++k) {
      const Instruction stub = read_instruction(*address, code_at(*address));
      address = stub.falls_through ? *address + stub.encoding.size() : stub.target;
    }
    return address && names_.count(*address) > 0 ? names_.at(*address) : "";
  }

  static constexpr Dwfl_Callbacks callbacks = {nullptr, dwfl_standard_find_debuginfo, nullptr, nullptr};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{dwfl_begin(&callbacks), dwfl_end};
  Dwfl_Module* module_;  ///< null if the file cannot be read, which libdwfl's functions accept
  std::map<std::string, std::pair<std::uint64_t, std::size_t>> extents_;
  std::map<std::uint64_t, std::string> names_;
};

}  // namespace

Routine disassemble(const std::string& file, const std::string& symbol) {
  static std::map<std::string, Binary> binaries;
  return binaries.try_emplace(file, file).first->second.read(symbol);
}

}  // namespace metrikos::advise
