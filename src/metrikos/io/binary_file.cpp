#include "metrikos/io/binary_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "metrikos/core/error.hpp"

namespace metrikos::io {

BinaryFile::BinaryFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

BinaryFile::BinaryFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), name_(path) {
  if (descriptor_ < 0) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
}

BinaryFile BinaryFile::existing(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) throw InputError(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  return {descriptor, path};
}

BinaryFile BinaryFile::temporary(const std::string& folder) {
  std::string path = folder + "/metrikos-XXXXXX";
  const std::string name = fmt::format("a temporary file in {} (TMPDIR chooses the folder)", folder);
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw InputError(fmt::format("cannot make {}: {}", name, std::strerror(errno)));
  unlink(path.c_str());
  return {descriptor, name};
}

BinaryFile::~BinaryFile() { close(descriptor_); }

Index BinaryFile::size() const { return lseek(descriptor_, 0, SEEK_END); }

void BinaryFile::read(Index offset, void* place, Index bytes) const {
  for (Index done = 0, count = 0; done < bytes; done += count) {
    count = pread(descriptor_, static_cast<char*>(place) + done, bytes - done, offset + done);
    if (count <= 0)
      throw InputError(
          fmt::format("cannot read {}: {}", name_, count < 0 ? std::strerror(errno) : "it ends early"));
  }
}

void BinaryFile::write(Index offset, const void* data, Index bytes) {
  for (Index done = 0, count = 0; done < bytes; done += count) {
    count = pwrite(descriptor_, static_cast<const char*>(data) + done, bytes - done, offset + done);
    if (count < 0) throw InputError(fmt::format("cannot write {}: {}", name_, std::strerror(errno)));
  }
}

}  // namespace metrikos::io
