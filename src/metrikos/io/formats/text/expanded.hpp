// Decompresses gzip'd text once for all the ranks of a node.
#pragma once

#include <optional>

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/io/spec.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::io {

/// gzip cannot be read from the middle. So one rank of each node expands the file into a temporary folder, and
/// the node's ranks map that copy, of which each reads its share. A mapping outlives this object and the copy's
/// name.
class ExpandedText {
 public:
  /// Collective. It does nothing for one rank, or for any other kind of file.
  ExpandedText(const std::string& file, const InputSpec& spec, const Communicator& ranks);

  /// The spec to open the file with.
  const InputSpec& spec() const { return changed_ ? *changed_ : given_; }

 private:
  const InputSpec& given_;
  std::optional<InputSpec> changed_;
  std::optional<os::TemporaryFolder> folder_;
};

}  // namespace metrikos::io
