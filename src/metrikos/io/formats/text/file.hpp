// The bytes of a text file.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "metrikos/core/error.hpp"
#include "metrikos/core/portable.hpp"

namespace metrikos::io {

/// The start of a line.
struct Position {
  Index offset = 0;
  Index line = 1;
};

/// An error in one line. in() adds the file's name and the line's number to its message.
class BadLine : public InputError {
 public:
  BadLine(Index at, const std::string& why) : InputError(why), line(at) {}
  /// `lines_above` is for a line that was counted from the middle of the file.
  InputError in(const std::string& file, Index lines_above = 0) const;

  Index line;
};

/// Up to 4 GiB, without a byte-order mark. A plain file is mapped, so only the parts that are looked at are
/// read. A gzip'd file or a pipe is read whole.
class TextFile {
 public:
  /// Throws InputError, with the formats that can be read, unless the file starts as UTF-8 text.
  /// `expanded` is a copy from expand_gzip() to read in its place.
  explicit TextFile(std::string path, const std::string& expanded = "");

  const std::string& name() const { return name_; }
  std::string_view all() const { return text_; }
  Index size() const { return static_cast<Index>(text_.size()); }
  std::string_view part(Range bytes) const { return text_.substr(bytes.begin, bytes.size()); }

  /// The offset of the first line that starts at or after this one; the size if there is none.
  Index line_start(Index offset) const;

  /// Throws InputError, with the line, unless these whole lines are UTF-8.
  void require_utf8(Range bytes) const;

  /// Gives back the memory of a part that has been read. It can still be read again.
  void release(Range bytes) const;

 private:
  [[noreturn]] void refuse(Index offset) const;

  std::string name_, held_;
  std::shared_ptr<char> mapped_;
  std::string_view text_;
};

/// The first few kilobytes, after gzip. It is empty for a pipe, which cannot be read twice.
std::string head_of(const std::string& file);

bool is_gzipped(const std::string& file);

/// Writes the text of a gzip'd file to a new file.
void expand_gzip(const std::string& file, const std::string& copy);

/// The extension in lower case, under any `.gz`.
std::string extension_of(const std::string& file);

}  // namespace metrikos::io
