// The peer `cupy-fused`: one pass over the weights, in a grid-stride loop. CuPy compiles it for CUDA or HIP,
// with REAL and IS_KL defined. Blocks have 256 threads. It adds the sums of p, of q and of the terms to `sums`.
extern "C" __global__ void fused(const REAL* __restrict__ p, const REAL* __restrict__ q, long long size,
                                 double* sums) {
  double own[3] = {0, 0, 0};
#pragma unroll 4
  for (long long i = blockIdx.x * 256LL + threadIdx.x; i < size; i += gridDim.x * 256LL) {
    const REAL x = p[i], y = IS_KL ? q[i] : x;
    own[0] += x;
    own[1] += y;
    own[2] += x > 0 ? x * log(IS_KL ? x / y : x) : 0;
  }
  __shared__ double shared[3][256];
  for (int k = 0; k < 3; ++k) shared[k][threadIdx.x] = own[k];
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    for (int k = 0; k < 3 && threadIdx.x < half; ++k) shared[k][threadIdx.x] += shared[k][threadIdx.x + half];
  }
  for (int k = 0; k < 3 && threadIdx.x == 0; ++k) atomicAdd(sums + k, shared[k][0]);
}
