// Launching the native kernels, from one source for CUDA and HIP.
#pragma once

#include <string>

#include "launch/tuning.hpp"
#include "metrikos/core/error.hpp"

#ifdef __HIPCC__
#include "launch/hip.hpp"
#else
#include "launch/cuda.hpp"
#endif

namespace metrikos::suites::native {

constexpr int largest_block = 1024;
constexpr std::size_t most_shared_bytes = 31 << 10;

inline void check(METRIKOS_GPU_API(Error_t) status) {
  if (status != METRIKOS_GPU_API(Success)) throw InputError(METRIKOS_GPU_API(GetErrorString)(status));
}

inline void synchronize() { check(METRIKOS_GPU_API(DeviceSynchronize)()); }

template <class T>
void clear(T* values, Index count) {
  check(METRIKOS_GPU_API(MemsetAsync)(values, 0, count * sizeof(T)));
}

/// Waits for the kernels.
template <class T>
T fetch(const T* from) {
  T value;
  check(METRIKOS_GPU_API(Memcpy)(&value, from, sizeof(T), METRIKOS_GPU_API(MemcpyDeviceToHost)));
  return value;
}

/// At least this much device memory, which is kept for later calls. It is valid until the next request.
inline void* kept_memory(std::size_t bytes) {
  static void* memory = nullptr;
  static std::size_t held = 0;
  if (bytes > held) {
    check(METRIKOS_GPU_API(Free)(memory));
    memory = nullptr, held = 0;
    check(METRIKOS_GPU_API(Malloc)(&memory, bytes));
    held = bytes;
  }
  return memory;
}

/// A block has the threads that a Kokkos team of this shape has. Throws InputError if it cannot.
inline int block_threads(const Tuning& tuning) {
  const Index lanes = greater(tuning.vector_length, 1),
              threads = tuning.team_size > 0 ? tuning.team_size * lanes : 256;
  if (threads > largest_block || threads % warp_threads != 0)
    throw InputError("a native block has a multiple of 32 threads, up to 1024");
  return static_cast<int>(threads);
}

template <class... Arguments>
void launch(void (*kernel)(Arguments...), Index blocks, int threads, std::size_t shared_bytes,
            Arguments... arguments) {
  if (blocks == 0) return;
  // clang-format off
  kernel<<<static_cast<unsigned>(blocks), threads, shared_bytes>>>(arguments...);
  // clang-format on
  check(METRIKOS_GPU_API(GetLastError)());
}

__device__ inline int thread_in_block() { return static_cast<int>(threadIdx.x); }
__device__ inline int threads_in_block() { return static_cast<int>(blockDim.x); }
__device__ inline Index thread_in_grid() { return Index{blockIdx.x} * threads_in_block() + thread_in_block(); }

/// Called by the whole block. Thread 0 gets the sum.
__device__ inline double block_sum(double value) {
  __shared__ WarpStorage storage[largest_block / warp_threads];
  __shared__ double of_warp[largest_block / warp_threads];
  const int thread = thread_in_block(), warp = thread / warp_threads;
  value = warp_sum(value, storage[warp]);
  if (thread % warp_threads == 0) of_warp[warp] = value;
  __syncthreads();
  for (int other = 1; thread == 0 && other < threads_in_block() / warp_threads; ++other)
    value += of_warp[other];
  __syncthreads();  // before the next call writes them again
  return value;
}

}  // namespace metrikos::suites::native
