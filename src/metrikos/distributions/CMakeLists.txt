metrikos_include_all(distributions/formulas)
metrikos_library(distributions_loops SOURCES cpu/blocks.cpp cpu/panels.cpp cpu/tiles.cpp inputs.cpp metric.cpp
                 passes/kl_blocks.cpp passes/whole.cpp WITH HIGHWAY metrikos_numerics)
# The loops are unrolled and vectorised by hand, so -O3 would only take longer.
metrikos_optimise(metrikos_distributions_loops -O2)
metrikos_family(distributions
  SOURCES axis/along.cpp backend.cpp compute.cpp information.cpp labels.cpp sparse/csr.cpp sparse/sparse.cpp
          pairwise/as_given.cpp pairwise/dense_pairs.cpp pairwise/nearest.cpp pairwise/pairwise.cpp pairwise/redo.cpp
          pairwise/sparse_pairs.cpp
  CPU cpu/launch.cpp cpu/pairwise.cpp
  DEVICE device/axis.cpp device/pairwise.cpp device/prepare.cpp device/whole.cpp)
