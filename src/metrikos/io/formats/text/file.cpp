#include "metrikos/io/formats/text/file.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <filesystem>

#include "metrikos/io/binary_file.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/os/pending_file.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

constexpr Index most_text_bytes = Index{4} << 30;
constexpr unsigned gzip_step = 1 << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// zlib reads a file that is not gzip'd as it is.
class Stream {
 public:
  explicit Stream(const std::string& file) : name_(file), stream_(gzopen(file.c_str(), "rbe"), gzclose) {
    if (!stream_) throw InputError(fmt::format("cannot read {}: {}", file, std::strerror(errno)));
  }

  bool is_compressed() const { return gzdirect(stream_.get()) == 0; }

  /// Returns false at the end.
  bool append(std::string& text, unsigned bytes) {
    const std::size_t before = text.size();
    text.resize(before + bytes);
    const int count = gzread(stream_.get(), text.data() + before, bytes);
    int status = Z_OK;
    if (const char* const why = gzerror(stream_.get(), &status); status != Z_OK) {
      throw InputError(status == Z_ERRNO ? fmt::format("cannot read {}: {}", name_, std::strerror(errno))
                                         : fmt::format("a gzip'd file is cut short or damaged: {}", why));
    }
    text.resize(before + count);
    return count > 0;
  }

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> stream_;
};

void require_within_limit(Index bytes, const std::string& file) {
  if (bytes > most_text_bytes) throw InputError(file + " is past the limit of 4 GiB for text; HDF5 has none");
}

}  // namespace

InputError BadLine::in(const std::string& file, Index lines_above) const {
  return InputError{
      fmt::format("{}, line {}{}{}", file, lines_above + line, what()[0] == ',' ? "" : ": ", what())};
}

TextFile::TextFile(std::string path, const std::string& expanded) : name_(std::move(path)) {
  const std::string& source = expanded.empty() ? name_ : expanded;
  Stream stream(source);
  std::error_code not_regular;
  const auto bytes = static_cast<Index>(std::filesystem::file_size(source, not_regular));
  if (!not_regular && bytes > 0 && !stream.is_compressed()) {
    require_within_limit(bytes, name_);
    void* const start = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, BinaryFile(source).descriptor(), 0);
    if (start == MAP_FAILED) throw InputError(fmt::format("cannot read {}: {}", name_, std::strerror(errno)));
    mapped_.reset(static_cast<char*>(start), [bytes](char* place) { munmap(place, bytes); });
    text_ = {mapped_.get(), static_cast<std::size_t>(bytes)};
  } else {
    // It stops at a null byte, which is refused below, since a binary stream may never end.
    while (stream.append(held_, gzip_step) &&
           (held_.size() > gzip_step || held_.find('\0') == std::string::npos))
      require_within_limit(static_cast<Index>(held_.size()), name_);
    text_ = held_;
    if (const std::size_t null = text_.substr(0, gzip_step).find('\0'); null != std::string::npos)
      refuse(static_cast<Index>(null));
  }
  if (starts_with(text_, byte_order_mark)) text_.remove_prefix(byte_order_mark.size());
  Index end = lesser<Index>(size(), 1 << 16);
  for (int k = 0; k < 3 && end < size() && (text_[end] & 0xC0) == 0x80; ++k) ++end;  // finish a UTF-8 sequence
  require_utf8({0, end});
}

Index TextFile::line_start(Index offset) const {
  if (offset <= 0 || offset >= size()) return lesser(offset, size());
  Lines lines(text_.substr(offset - 1));
  lines.next();
  return size() - static_cast<Index>(lines.rest().size());
}

void TextFile::require_utf8(Range bytes) const {
  const std::size_t bad = std::min(find_invalid_utf8(part(bytes)), part(bytes).find('\0'));
  if (bad != std::string::npos) refuse(bytes.begin + static_cast<Index>(bad));
}

void TextFile::refuse(Index offset) const {
  const bool utf16 = starts_with(text_, "\xFF\xFE") || starts_with(text_, "\xFE\xFF");
  if (!utf16 && text_.substr(0, 1024).find('\0') != std::string::npos)
    throw InputError(fmt::format("{} is neither text nor in a known format. {}", name_, known_formats));
  Lines lines(text_.substr(0, offset + 1));
  while (lines.next()) continue;
  throw InputError(fmt::format("{}, line {}: the text is not UTF-8; if it is text, save it as UTF-8. {}", name_,
                               lines.number(), known_formats));
}

void TextFile::release(Range bytes) const {
  if (!mapped_) return;
  const Index page = sysconf(_SC_PAGESIZE), first = bytes.begin / page * page;
  madvise(mapped_.get() + first, bytes.end / page * page - first, MADV_DONTNEED);
}

std::string head_of(const std::string& file) {
  std::string head;
  if (std::filesystem::is_regular_file(file)) Stream(file).append(head, 1 << 13);
  return starts_with(head, byte_order_mark) ? head.substr(byte_order_mark.size()) : head;
}

bool is_gzipped(const std::string& file) {
  return std::filesystem::is_regular_file(file) && Stream(file).is_compressed();
}

void expand_gzip(const std::string& file, const std::string& copy) {
  Stream stream(file);
  os::PendingFile written(copy, false);
  Index bytes = 0;
  for (std::string part; stream.append(part, gzip_step); part.clear()) {
    require_within_limit(bytes += static_cast<Index>(part.size()), file);
    written.append(part);
  }
  written.commit();
}

std::string extension_of(const std::string& file) {
  const std::filesystem::path path = strings::folded(file);
  return (path.extension() == ".gz" ? path.stem() : path).extension();
}

}  // namespace metrikos::io
