#pragma once

#include <map>

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::io {

/// Collective. A checksum of the bytes of each file of these inputs, and of the files that it refers to, by the
/// file's name. The ranks share the reading.
std::map<std::string, std::uint64_t> digests_of(const std::vector<InputSpec>& inputs, const Communicator& ranks,
                                                decltype(TextOptions::for_each) for_each);

}  // namespace metrikos::io
