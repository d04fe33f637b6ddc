metrikos_include_all(distributions/formulas)
metrikos_library(distributions_cpu SOURCES cpu/loops.cpp evaluate.cpp metric.cpp WITH HIGHWAY metrikos_numerics)
metrikos_library(distributions
  SOURCES cpu/launch.cpp device/axis.cpp device/whole.cpp kernels.cpp
  WITH KOKKOS metrikos_distributions_cpu)
