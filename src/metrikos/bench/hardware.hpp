// The processor's cache capacity and current clock.
#pragma once

#include <string>
#include <vector>

namespace metrikos::bench {

/// Collective. How many bytes this rank must pass through before no cache holds the first: four times its share
/// of the last-level caches, and at least its share of 256 MiB a host, since a virtual machine may have more
/// cache than it reports.
double bytes_past_the_caches();

/// The mean clock of the `busy` fastest of `cpus`, in MHz, as the system under `root` reports it now. NaN if it
/// does not.
double clock_mhz(const std::vector<int>& cpus, int busy, const std::string& root = "");

}  // namespace metrikos::bench
