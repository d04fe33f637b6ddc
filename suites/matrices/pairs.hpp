// The suite's cases that pair each row of p with each row of q. The ranks share the rows of p.
#pragma once

#include "matrices/workloads.hpp"
#include "metrikos/bench/suite.hpp"

namespace metrikos::suites::of_matrices {

/// The number of rows whose pairs have 16 * `size` terms in all.
Index paired_rows(const Workload& workload, Index size);
void measure_pairs(bench::Harness& harness, const Workload& workload, Index size, Precision precision);

/// The number of rows that have about `size` pairs.
Index product_rows(Index size);
/// Pairwise KL, beside NumPy's matrix product.
void measure_product(bench::Harness& harness, Index size, Precision precision);

}  // namespace metrikos::suites::of_matrices
