// The peer that an HPC programmer would write: an OpenMP loop on glibc's vector logarithm.
#pragma once

#include "distributions/terms.hpp"
#include "launch/tuning.hpp"

namespace metrikos::suites::divergences {

/// The sums for Term::p_log_p or, with a `q`, for Term::p_log_ratio.
template <class Real>
Sums libmvec_sums(const Real* p, const Real* q, Index size, const Tuning& tuning);

}  // namespace metrikos::suites::divergences
