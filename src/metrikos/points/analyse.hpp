// The one driver of pair counts: frames, precision, sampling and estimators, on any number of ranks.
#pragma once

#include "metrikos/points/context.hpp"
#include "metrikos/points/request.hpp"

namespace metrikos::points {

class PointReader;

/// Throws InputError unless the request suits these sets, of which there are one or two. It does not
/// communicate.
void check(const Request& request, const std::vector<const PointReader*>& sets);

/// Collective. Every rank passes the same request, and gets the whole result.
Result analyse(const Context& context, Request request, const std::vector<const PointReader*>& sets,
               const ProgressOf& progress_of = {});

/// The same for arrays, of which each rank passes any share. It checks that the ranks agree. An error names a
/// point by its index in the shares joined in rank order.
Correlation analyse(const Context& context, Request request, const std::vector<Arrays>& sets);

}  // namespace metrikos::points
