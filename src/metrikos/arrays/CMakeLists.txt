metrikos_library(arrays SOURCES calls.cpp WITH KOKKOS COLD metrikos_kernels)
