metrikos_include_all(distributions/formulas)
metrikos_library(distributions_cpu SOURCES cpu/blocks.cpp cpu/tiles.cpp evaluate.cpp metric.cpp operand.cpp
                 WITH HIGHWAY metrikos_numerics)
# The loops are unrolled and vectorised by hand, so -O3 would only take longer.
target_compile_options(metrikos_distributions_cpu PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${METRIKOS_SANITIZE}>>>:-O2>)
if(NOT METRIKOS_GPU) # a host runs these kernels only to check them
  set(device_speed COLD)
endif()
metrikos_library(distributions_device SOURCES device/axis.cpp device/pairwise.cpp device/prepare.cpp device/whole.cpp
                 WITH KOKKOS UNITY ${device_speed} metrikos_distributions_cpu metrikos_device)
metrikos_library(distributions
  SOURCES arrays.cpp cpu/launch.cpp information.cpp kernels.cpp lines.cpp pairwise.cpp sparse.cpp
  WITH KOKKOS UNITY metrikos_distributions_device metrikos_distributions_cpu metrikos_device)
