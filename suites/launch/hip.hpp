// HIP's spellings of what the native kernels use. cuda.hpp has the same names.
#pragma once

#include <hip/hip_runtime.h>

#include <iostream>  // rocPRIM 5 uses it without including it
#include <rocprim/device/device_scan.hpp>
#include <rocprim/warp/warp_reduce.hpp>

#define METRIKOS_GPU_API(name) hip##name

namespace metrikos::suites::native {

/// A wavefront has 32 or 64 lanes, and rocPRIM can treat the wider as two.
constexpr int warp_threads = 32;

using WarpStorage = rocprim::warp_reduce<double, warp_threads>::storage_type;

/// Lane 0 gets it.
__device__ inline double warp_sum(double value, WarpStorage& storage) {
  rocprim::warp_reduce<double, warp_threads>().reduce(value, value, storage);
  return value;
}

/// In place. With no `room`, it sets `bytes` to what it needs.
inline hipError_t exclusive_sum(void* room, std::size_t& bytes, int* values, int count) {
  return rocprim::exclusive_scan(room, bytes, values, values, 0, count, rocprim::plus<int>());
}

}  // namespace metrikos::suites::native
