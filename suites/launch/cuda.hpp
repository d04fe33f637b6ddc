// CUDA's spellings of what the native kernels use. hip.hpp has the same names.
#pragma once

#include <cuda_runtime.h>

#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#define METRIKOS_GPU_API(name) cuda##name

namespace metrikos::suites::native {

constexpr int warp_threads = 32;

using WarpStorage = cub::WarpReduce<double>::TempStorage;

/// Lane 0 gets it.
__device__ inline double warp_sum(double value, WarpStorage& storage) {
  return cub::WarpReduce<double>(storage).Sum(value);
}

/// In place. With no `room`, it sets `bytes` to what it needs.
inline cudaError_t exclusive_sum(void* room, std::size_t& bytes, int* values, int count) {
  return cub::DeviceScan::ExclusiveSum(room, bytes, values, values, count);
}

}  // namespace metrikos::suites::native
