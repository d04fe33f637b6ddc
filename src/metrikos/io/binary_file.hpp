// An open file, read and written at any offset.
#pragma once

#include <string>

#include "metrikos/core/portable.hpp"

namespace metrikos::io {

/// Every call throws InputError when it fails.
class BinaryFile {
 public:
  /// For reading.
  explicit BinaryFile(const std::string& path);
  /// For reading and writing.
  static BinaryFile existing(const std::string& path);
  /// A new file in the folder. It has no name, so it goes when the process does.
  static BinaryFile temporary(const std::string& folder);
  ~BinaryFile();
  BinaryFile(const BinaryFile&) = delete;
  BinaryFile& operator=(const BinaryFile&) = delete;

  int descriptor() const { return descriptor_; }
  Index size() const;
  void read(Index offset, void* place, Index bytes) const;
  void write(Index offset, const void* data, Index bytes);

 private:
  BinaryFile(int descriptor, std::string name);

  int descriptor_;
  std::string name_;
};

}  // namespace metrikos::io
