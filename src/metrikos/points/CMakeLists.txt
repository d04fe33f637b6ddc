metrikos_library(points_cpu SOURCES bins.cpp cpu/count.cpp cpu/split.cpp plan.cpp WITH HIGHWAY metrikos_core)
metrikos_library(points SOURCES cells.cpp kernels.cpp WITH KOKKOS metrikos_points_cpu metrikos_device)
