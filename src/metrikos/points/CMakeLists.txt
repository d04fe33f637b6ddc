metrikos_include_all(points/binnings)
metrikos_library(points_cpu SOURCES bins.cpp cpu/count.cpp cpu/split.cpp device/quick_bins.cpp plan.cpp
                 WITH HIGHWAY metrikos_core)
metrikos_library(points SOURCES cells.cpp kernels.cpp WITH KOKKOS metrikos_points_cpu metrikos_device)
