// Getting a file out of this node's page cache, and seeing that it has gone.
#pragma once

#include <string>

namespace metrikos::suites::of_io {

// These throw InputError if the file cannot be opened or written back.

/// Returns once this node's writes to the file are on the storage.
void sync_file(const std::string& file);

/// Writes back and drops the file's pages. Returns whether they have gone, which they never do on a tmpfs.
bool evict(const std::string& file);

/// Whether reading the file shows in the page cache. If not, as with GPFS or ZFS, the file system has a cache
/// of its own, of which evict() knows nothing.
bool uses_page_cache(const std::string& file);

}  // namespace metrikos::suites::of_io
