// A Kokkos tool that prints each reduction with the outermost region that it runs in.
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace {
std::vector<std::string> regions;
}

extern "C" void kokkosp_push_profile_region(const char* name) { regions.emplace_back(name); }

extern "C" void kokkosp_pop_profile_region() { regions.pop_back(); }

extern "C" void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t /*device*/,
                                              std::uint64_t* /*id*/) {
  if (!regions.empty()) std::printf("tool: %s in %s\n", label, regions[0].c_str());
}

extern "C" void kokkosp_finalize_library() { std::printf("tool: %zu regions left open\n", regions.size()); }
