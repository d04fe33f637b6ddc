// The three runtime calls whose signatures CUDA 13 changed, as Kokkos up to 4.6 spells them.
#pragma once
#if defined(__cplusplus) && defined(__CUDACC__) && __CUDACC_VER_MAJOR__ >= 13
#include <cuda_runtime.h>

inline cudaMemLocation metrikos_location(int device) {
  cudaMemLocation where{};
  where.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  where.id = device;
  return where;
}

inline cudaError_t cudaMemPrefetchAsync(const void* data, size_t bytes, int device, cudaStream_t stream) {
  return cudaMemPrefetchAsync(data, bytes, metrikos_location(device), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void* data, size_t bytes, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(data, bytes, advice, metrikos_location(device));
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}
#endif
