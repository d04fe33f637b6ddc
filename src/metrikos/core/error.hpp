#pragma once

#include <stdexcept>
#include <string>

namespace metrikos {

/// Bad input or usage. The message names the cause and is fit to show as it is.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The bytes that this process can have: the least of the host's memory, its job's limit and `ulimit`.
double memory_limit();

/// Throws InputError when `what` needs more than that.
void require_memory(double bytes, const std::string& what);

}  // namespace metrikos
