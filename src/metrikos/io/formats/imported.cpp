// Reads a file through the HDF5 copy that Imports has made of it, under the file's own name.
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/imports.hpp"

namespace metrikos::io {
namespace {

class ImportedFile {
 public:
  ImportedFile(const std::string& file, const InputSpec& spec) : file_(file) {
    if (!spec.imports) throw InputError(file + " is not in the same format as " + spec.files[0]);
    copy_ = spec.imports->copy_of(file);
  }

  /// `text` with the file's name in place of the copy's.
  std::string renamed(std::string text) const {
    for (std::size_t at = 0; (at = text.find(copy_, at)) != std::string::npos; at += file_.size())
      text.replace(at, copy_.size(), file_);
    return text;
  }

  void rename_in(std::vector<std::string>& notes) const {
    for (std::string& note : notes) note = renamed(note);
  }

  /// Returns `read(format, copy)`.
  template <class Read>
  auto read_copy(const Read& read) const {
    try {
      return read(format_of(copy_), copy_);
    } catch (const InputError& error) {
      throw InputError(renamed(error.what()));
    }
  }

 private:
  std::string file_, copy_;
};

std::unique_ptr<Frames> open_imported_frames(const std::string& file, const InputSpec& spec) {
  return ImportedFile(file, spec).read_copy([&](const InputFormat& format, const std::string& copy) {
    return format.open_frames == nullptr ? nullptr : format.open_frames(copy, spec);
  });
}

std::unique_ptr<Array> open_imported_array(const std::string& file, const InputSpec& spec, int columns) {
  const ImportedFile imported(file, spec);
  if (columns != 3 && open_imported_frames(file, spec))
    throw InputError(file + " is a trajectory, which only gives the points of pair-counts, without --sky");
  std::unique_ptr<Array> array = imported.read_copy([&](const InputFormat& format, const std::string& copy) {
    return format.open_array(copy, spec, columns);
  });
  array->name = input_name(file, spec.selector);
  imported.rename_in(array->notes);
  return array;
}

StringList read_imported_strings(const std::string& file, const InputSpec& spec, const std::string& id) {
  const ImportedFile imported(file, spec);
  StringList list = imported.read_copy(
      [&](const InputFormat& format, const std::string& copy) { return format.read_strings(copy, spec, id); });
  imported.rename_in(list.notes);
  return list;
}

bool has_importer(const std::string& file, const std::string& /*selector*/, std::string_view head) {
  return !importer_of(file, head).empty();
}

}  // namespace

const InputFormat imported_format = {false,
                                     has_importer,
                                     open_imported_array,
                                     read_imported_strings,
                                     [](const std::string& file) {
                                       return describe_input({{file}, ""});
                                     },
                                     open_imported_frames};

}  // namespace metrikos::io
