#include "metrikos/io/imports.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "metrikos/core/log.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/io/binary_file.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/file.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/totals.hpp"
#include "metrikos/os/pending_file.hpp"
#include "metrikos/os/python.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

/// A file is of the format if it starts with the signature and has one of the extensions. Either may be empty.
struct Importer {
  std::string_view format, signature, extensions;
};

constexpr std::array<Importer, 14> importers = {{
    {"Parquet", "PAR1\x15", ""},
    {"Parquet", "", ".parquet .pq"},
    {"Feather", {"ARROW1\0\0", 8}, ""},
    {"Feather", "", ".feather .arrow .arrows"},
    {"a workbook", "", ".xlsx .xlsm .xlsb .ods"},
    {"a workbook", "\xD0\xCF\x11\xE0", ".xls"},  // many a .xls is text with tabs
    {"a workbook", "PK\x03\x04", ".xls"},
    {"Matrix Market", "%%MatrixMarket", ""},
    {"a NumPy archive", "", ".npz"},
    {"DCD", "", ".dcd"},
    {"XTC", "", ".xtc"},
    {"TRR", "", ".trr"},
    {"GRO", "", ".gro"},
    {"PDB", "", ".pdb"},
}};

/// `paths` has each input, followed by its output. The last output must exist.
void run_importer(const InputSpec& spec, std::vector<std::string> words,
                  const std::vector<std::string>& paths) {
  const std::string_view format = importer_of(spec.files[0]);
  for (const std::string& file : spec.files) {
    if (importer_of(file) != format)
      throw InputError(fmt::format("{} is not in the same format as {}", file, spec.files[0]));
  }
  words.insert(words.end(),
               {fmt::format("--format={}", format), "--selector=" + spec.selector,
                fmt::format("--skip={}", spec.text.skip), "--total-words=" + total_words_pattern()});
  if (spec.text.header) words.emplace_back(*spec.text.header ? "--header=yes" : "--header=no");
  if (spec.text.gaps_are_nan) words.emplace_back("--allows-gaps");
  words.emplace_back("--");
  words.insert(words.end(), paths.begin(), paths.end());
  const std::string notes = os::run_python("metrikos.importers", words, "reading " + spec.files[0]);
  constexpr Index most_notes = 10;
  Lines lines(notes);
  while (const std::optional<std::string_view> note = lines.next()) {
    if (lines.number() <= most_notes) log_line(std::string(*note));
  }
  if (lines.number() > most_notes)
    log_line(fmt::format("{}: {} more notes are left out", spec.files[0], lines.number() - most_notes));
}

/// Collective. Rank 0 reads `path`, and each other rank writes it.
void broadcast_file(const std::string& path, const Communicator& ranks) {
  constexpr Index piece_bytes = Index{16} << 20;
  std::optional<BinaryFile> source;
  std::optional<os::PendingFile> target;
  ranks.together([&] { ranks.is_root() ? void(source.emplace(path)) : void(target.emplace(path, false)); });
  const Index size = ranks.all_merge(source ? source->size() : Index{0});
  for (Index first = 0; first < size; first += piece_bytes) {
    std::string piece(source ? lesser(piece_bytes, size - first) : 0, '\0');
    ranks.together([&] {
      if (source) source->read(first, piece.data(), static_cast<Index>(piece.size()));
    });
    piece = ranks.broadcast(std::move(piece));
    ranks.together([&] {
      if (target) target->append(piece);
    });
  }
  ranks.together([&] {
    if (target) target->commit();
  });
}

}  // namespace

std::string_view importer_of(const std::string& file, std::string_view head) {
  const std::string extension = strings::folded(std::filesystem::path(file).extension());
  for (const Importer& importer : importers) {
    const std::vector<std::string_view> extensions = words_of(importer.extensions);
    if (starts_with(head, importer.signature) &&
        (extensions.empty() || std::count(extensions.begin(), extensions.end(), extension) > 0))
      return importer.format;
  }
  return {};
}

std::string_view importer_of(const std::string& file) { return importer_of(file, head_of(file)); }

Imports::Imports(const InputSpec& spec, const std::vector<std::string>& keys, const Communicator& ranks,
                 Purpose purpose) {
  for (const std::string& file : spec.files) names_.emplace(file, fmt::format("{}.h5", names_.size()));
  ranks.on_root([&] { folder_ = owned_.emplace() / ""; });
  unfinished_.emplace(folder_ = ranks.broadcast(folder_));
  ranks.on_root([&] {
    std::vector<std::string> words = {purpose == Purpose::read ? "--purpose=read" : "--purpose=describe"},
                             paths;
    for (const std::string& key : keys) words.push_back("--key=" + key);
    for (const std::string& file : spec.files) paths.insert(paths.end(), {file, copy_of(file)});
    os::replace_file(paths.back(), "");
    run_importer(spec, words, paths);
  });
  if (ranks.size() == 1) return;
  // The first rank of a node receives for the node. A rank in a container may then still need its own copy.
  send_to_others(ranks, static_cast<int>(std::hash<std::string>()(distributed::placement().host) >> 34));
  send_to_others(ranks, ranks.rank());
}

/// Of the ranks that cannot see the copies, the first of each group receives them.
void Imports::send_to_others(const Communicator& ranks, int group_of_rank) {
  const bool lacks = std::any_of(names_.begin(), names_.end(), [&](const auto& named) {
    return access((folder_ + named.second).c_str(), R_OK) != 0;
  });
  if (ranks.all_max(lacks ? 1 : 0) == 0) return;
  const Communicator group(ranks, lacks ? 1 + group_of_rank : 0);
  const bool receives = lacks && group.is_root(), takes_part = receives || ranks.is_root();
  ranks.together([&] {
    if (receives) folder_ = owned_.emplace() / "";
  });
  if (lacks) unfinished_.emplace(folder_ = group.broadcast(folder_));
  const Communicator parties(ranks, takes_part ? 1 : 0);
  ranks.together([&] {
    if (!takes_part) return;
    for (const auto& named : names_) broadcast_file(folder_ + named.second, parties);
  });
}

std::string Imports::copy_of(const std::string& file) const { return folder_ + names_.at(file); }

DisplayTable describe_input(InputSpec spec) {
  spec.files.resize(1);
  const std::string& file = spec.files[0];
  if (importer_of(file).empty()) return format_of(file).describe(file);
  const Imports outline(spec, {}, Communicator(), Imports::Purpose::describe);
  return format_of(outline.copy_of(file)).describe(outline.copy_of(file));
}

void import_for_keeps(const InputSpec& spec, const std::string& out, bool replace) {
  const std::string& file = spec.files[0];
  if (spec.files.size() > 1)
    throw InputError(fmt::format("the pattern matches {} files, but import takes one", spec.files.size()));
  if (importer_of(file).empty()) {
    throw InputError(fmt::format("import converts {}, and {} is none of those; give it to compute as it is",
                                 imported_formats, file));
  }
  const std::string extension = strings::folded(std::filesystem::path(out).extension());
  if (extension != ".h5" && extension != ".hdf5" && extension != ".h5md")
    throw InputError(fmt::format("cannot tell the format of {}: import writes FILE.h5", out));
  os::PendingFile pending(out, replace, spec.files);
  run_importer(spec, {"--purpose=keep", "--shown-as=" + out}, {file, pending.temporary()});
  pending.commit();
}

}  // namespace metrikos::io
