#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace metrikos {

/// Bad input or usage. The message names the cause and is fit to show as it is.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string explain(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

/// The bytes that this process can have: the host's memory, or its job's limit.
double memory_limit();

/// Throws InputError when `what` needs more than that.
void require_memory(double bytes, const std::string& what);

}  // namespace metrikos
