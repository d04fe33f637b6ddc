// What a call does on the device, as Kokkos Tools see it.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "metrikos/core/kokkos.hpp"

namespace metrikos {

struct Activity {
  std::vector<std::string> launches, allocations;  ///< their labels
  std::uint64_t bytes_copied = 0;                  ///< in either direction
};

template <class Call>
Activity activity_of(const Call& call) {
  namespace tools = Kokkos::Tools::Experimental;
  using Space = Kokkos_Profiling_SpaceHandle;
  static Activity seen;
  seen = {};
  const auto on_launch = [](const char* label, std::uint32_t, std::uint64_t*) {
    seen.launches.emplace_back(label);
  };
  const tools::EventSet before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(on_launch);
  tools::set_begin_parallel_reduce_callback(on_launch);
  tools::set_begin_parallel_scan_callback(on_launch);
  tools::set_allocate_data_callback([](Space, const char* label, const void*, std::uint64_t) {
    static std::mutex turn;  // the threads of Kokkos's OpenMP back end allocate their scratch all at once
    const std::lock_guard<std::mutex> lock(turn);
    seen.allocations.emplace_back(label);
  });
  tools::set_begin_deep_copy_callback([](Space, const char*, const void*, Space, const char*, const void*,
                                         std::uint64_t bytes) { seen.bytes_copied += bytes; });
  call();
  tools::set_callbacks(before);
  return seen;
}

}  // namespace metrikos
