metrikos_library(distributions_cpu SOURCES cpu/loops.cpp evaluate.cpp metric.cpp WITH HIGHWAY metrikos_numerics)
metrikos_library(distributions SOURCES axis.cpp whole.cpp WITH KOKKOS metrikos_distributions_cpu)
