// The kernels on host arrays. This keeps nanobind and the GPU compiler apart.
#pragma once

#include "metrikos/distributions/evaluate.hpp"
#include "metrikos/points/plan.hpp"
#include "metrikos/strings/matches.hpp"
#include "metrikos/strings/score.hpp"

namespace metrikos::python {

/// `values` has one element, or one for each slice along `inputs.axis`.
template <class Real>
void distribution(const distributions::Plan& plan, const Real* p, const Real* q,
                  const distributions::Inputs& inputs, double* values);

template <class Real>
void normalize(const Real* p, const distributions::Inputs& inputs, Real* out);

struct StringJob {
  strings::Metric metric;
  strings::StringSet a;
  std::optional<strings::StringSet> b;
};

template <class Real>
void string_matrix(StringJob job, Real* out);

std::vector<strings::Match> string_matches(StringJob job, const strings::Selection& selection);

/// Sizes are in coordinates; a negative `b_size` means one set.
template <class Real>
points::Counts pair_counts(const points::Plan& plan, const Real* a, Index a_size, const Real* b, Index b_size);

}  // namespace metrikos::python
