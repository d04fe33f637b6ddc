// DD, DR and RR of a catalogue and its randoms.
#pragma once

#include "points/catalogue.hpp"

namespace metrikos::suites {

/// What is verified: DD, RR, and the sum of all three. The definition gives that sum as the pairs among the two
/// sets joined, and DR is not taken from it by a subtraction that could cancel.
template <class Real>
bench::Values correlation_values(const points::Correlation& found) {
  const auto values_of = Catalogue<Real>::values_of;
  const bench::Values dd = values_of(found.dd), dr = values_of(found.dr), rr = values_of(found.rr);
  bench::Values values = dd;
  values.insert(values.end(), rr.begin(), rr.end());
  for (std::size_t k = 0; k < dd.size(); ++k) values.push_back(dd[k] + dr.at(k) + rr.at(k));
  return values;
}

/// Collective. Its size is that of the data.
template <class Real>
bench::Group correlation_group(const Catalogue<Real>& data, const Catalogue<Real>& randoms,
                               const points::Plan& plan, const std::string& workload) {
  bench::Group group = data.group(plan, workload);
  group.metric = "correlation";
  group.title = "DD, DR and RR";
  Catalogue<Real> joined = data;
  joined.own.insert(joined.own.end(), randoms.own.begin(), randoms.own.end());
  joined.weights.insert(joined.weights.end(), randoms.weights.begin(), randoms.weights.end());
  const bench::Values rr = randoms.reference(plan), all = joined.reference(plan);
  group.reference.insert(group.reference.end(), rr.begin(), rr.end());
  group.reference.insert(group.reference.end(), all.begin(), all.end());
  group.items = std::accumulate(all.begin(), all.begin() + plan.bins(), 0.0);
  group.read_seconds += world().all_max(randoms.read_seconds);
  return group;
}

template <class Real>
bench::Case tuned_correlation(const Catalogue<Real>& data, const Catalogue<Real>& randoms,
                              const points::Plan& plan) {
  return analysis_case<Real>("tuned", tuned_name(), {plan, points::Goal::randoms}, {&data, &randoms},
                             correlation_values<Real>);
}

}  // namespace metrikos::suites
