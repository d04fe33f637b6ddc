// The limits on a process's memory, and what to say when one is reached.
#pragma once

#include <exception>
#include <string>

namespace metrikos {

/// The lowest memory limit of this process's cgroup and of those above it, in version 1 or 2; infinity if there
/// is none. `process` is the process's folder in /proc.
double cgroup_memory_limit(const std::string& process = "/proc/self");

/// require_memory() where each of a node's `ranks` needs `bytes`. They share the node's memory and their job's
/// limit, but each has a `ulimit` of its own.
void require_memory_on_node(double bytes, int ranks, const std::string& what);

/// Whether an allocation failed, in the standard library or in Kokkos.
bool is_out_of_memory(const std::exception& error);

/// What to tell the user: the error's own text, or for a failed allocation the limit and what sets it.
std::string message_of(const std::exception& error);

}  // namespace metrikos
