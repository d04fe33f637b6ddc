// Stands in for the CUDA 13 runtime under Kokkos 3, through LD_PRELOAD. It has four GPUs and runs no kernel, so
// values mean nothing. It prints each GPU on which the real runtime would create a context.
#define _GNU_SOURCE
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local int current;
static int has_context[4];
static pid_t owner;
static const void* architecture_query;

static cudaError_t use_device(void) {
  if (owner == 0) owner = getpid();
  if (owner != getpid()) {
    fputs("a forked child used the GPU\n", stderr);
    return cudaErrorInitializationError;
  }
  if (!has_context[current]++) dprintf(STDOUT_FILENO, "context on %d\n", current);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) { return *count = 4, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = current, cudaSuccess; }
cudaError_t cudaSetDevice(int device) { return current = device, use_device(); }
cudaError_t cudaGetLastError(void) { return cudaSuccess; }

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* properties, int device) {
  *properties = (struct cudaDeviceProp){.name = "Mock", .major = 9, .multiProcessorCount = 2, .warpSize = 32};
  properties->maxThreadsPerBlock = properties->maxThreadsPerMultiProcessor = 1024;
  properties->sharedMemPerBlock = properties->sharedMemPerMultiprocessor = 48 << 10;
  properties->regsPerBlock = properties->regsPerMultiprocessor = 1 << 16;
  properties->maxGridSize[0] = 1 << 30;
  properties->maxBlocksPerMultiProcessor = 32;
  properties->unifiedAddressing = 1;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes* attributes, const void* kernel) {
  *attributes = (struct cudaFuncAttributes){
      .maxThreadsPerBlock = 1024, .numRegs = 32, .maxDynamicSharedSizeBytes = 48 << 10};
  return use_device();
}

cudaError_t cudaMalloc(void** data, size_t bytes) {
  *data = memset(aligned_alloc(256, (bytes / 256 + 1) * 256), 0, bytes);
  return use_device();
}
cudaError_t cudaMallocHost(void** data, size_t bytes) { return cudaMalloc(data, bytes); }
cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned flags) { return cudaMalloc(data, bytes); }
cudaError_t cudaFree(void* data) { return free(data), use_device(); }
cudaError_t cudaFreeHost(void* data) { return cudaFree(data); }
cudaError_t cudaMemset(void* to, int byte, size_t bytes) { return memset(to, byte, bytes), use_device(); }
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind) {
  return memcpy(to, from, bytes), use_device();
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemcpyToSymbol(const void* to, const void* from, size_t bytes, size_t at,
                               enum cudaMemcpyKind kind) {
  return use_device();
}
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config) { return use_device(); }
cudaError_t cudaFuncSetCacheConfig(const void* kernel, enum cudaFuncCache config) { return use_device(); }
cudaError_t cudaDeviceSynchronize(void) { return use_device(); }
cudaError_t cudaStreamCreate(cudaStream_t* stream) { return use_device(); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return use_device(); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return use_device(); }
cudaError_t cudaEventCreate(cudaEvent_t* event) { return use_device(); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return use_device(); }

// What nvcc's launches call. Kokkos starts only if one kernel reports the architecture of the GPU.
void __cudaRegisterFunction(void** binary, const char* kernel, const char* name) {
  if (strstr(name, "query_cuda_kernel_arch") != NULL) architecture_query = kernel;
}
unsigned __cudaPushCallConfiguration(void) { return 0; }
cudaError_t __cudaPopCallConfiguration(void) { return cudaSuccess; }
cudaError_t __cudaGetKernel(const void** handle, const void* kernel) { return *handle = kernel, cudaSuccess; }
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments) {
  if (kernel == architecture_query) **(int**)arguments[0] = 900;
  return use_device();
}
