metrikos_library(numerics SOURCES exact_sum.cpp WITH metrikos_core)
