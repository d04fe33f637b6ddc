#include "io/page_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <vector>

#include "metrikos/core/error.hpp"
#include "metrikos/core/portable.hpp"

namespace metrikos::suites::of_io {
namespace {

class OpenFile {
 public:
  explicit OpenFile(const std::string& path)
      : path_(path), descriptor_(open(path.c_str(), O_RDWR | O_CLOEXEC)) {
    if (descriptor_ < 0) fail("open");
  }
  ~OpenFile() { close(descriptor_); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  void sync() const {
    if (fsync(descriptor_) != 0) fail("write");
  }

  void drop_pages() const { posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); }

  void read_first_byte() const {
    char byte = 0;
    if (pread(descriptor_, &byte, 1, 0) < 0) fail("read");
  }

  /// Nothing if the file cannot be mapped. A mapping that is not touched reads no page.
  std::optional<Index> cached_pages() const {
    constexpr Index window = Index{1} << 30;
    const Index size = lseek(descriptor_, 0, SEEK_END), page = sysconf(_SC_PAGESIZE);
    Index cached = 0;
    for (Index start = 0; start < size; start += window) {
      const Index bytes = lesser(window, size - start);
      std::vector<unsigned char> states(ceil_div(bytes, page));
      void* const mapped = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, descriptor_, start);
      if (mapped == MAP_FAILED) return std::nullopt;
      const int status = mincore(mapped, bytes, states.data());
      munmap(mapped, bytes);
      if (status != 0) return std::nullopt;
      cached +=
          std::count_if(states.begin(), states.end(), [](unsigned char state) { return (state & 1) != 0; });
    }
    return cached;
  }

 private:
  [[noreturn]] void fail(const char* doing) const {
    throw InputError(fmt::format("cannot {} {}: {}", doing, path_, std::strerror(errno)));
  }

  std::string path_;
  int descriptor_;
};

}  // namespace

void sync_file(const std::string& file) { OpenFile(file).sync(); }

bool evict(const std::string& file) {
  const OpenFile opened(file);
  // The kernel passes over a page that is in use for the moment, as by a read-ahead.
  constexpr int attempts = 5, microseconds_between = 10'000;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (attempt > 0) usleep(microseconds_between);
    opened.sync();
    opened.drop_pages();
    if (opened.cached_pages().value_or(0) == 0) return true;
  }
  return false;
}

bool uses_page_cache(const std::string& file) {
  const OpenFile opened(file);
  opened.read_first_byte();
  return opened.cached_pages().value_or(0) > 0;
}

}  // namespace metrikos::suites::of_io
