// The one driver of pair counts: frames, precision, sampling and estimators, on any number of ranks.
#pragma once

#include "metrikos/points/context.hpp"
#include "metrikos/points/request.hpp"

namespace metrikos::points {

class PointReader;

/// Throws InputError unless the request suits these sets, which Goal describes. It does not communicate.
void check(const Request& request, const std::vector<const PointReader*>& sets);

/// Collective. Every rank passes the same request, and gets the whole result.
Result analyse(const Context& context, Request request, const std::vector<const PointReader*>& sets,
               const ProgressOf& progress_of = {});

struct KeptRandoms;

/// Analyses of many catalogues in turn. Every call must pass the same randoms, if any: the first reads and
/// sorts them, and RR is counted once. Every call is collective.
class Series {
 public:
  /// The context must outlive this.
  Series(const Context& context, Request request);
  ~Series();
  Series(const Series&) = delete;
  Series& operator=(const Series&) = delete;

  Result analyse(const std::vector<const PointReader*>& sets, const ProgressOf& progress_of = {});

  /// Only the RR of that analysis, whose goal is randoms. The data give the box, and are not read.
  std::shared_ptr<const RandomPairs> random_pairs(const std::vector<const PointReader*>& sets,
                                                  const ProgressOf& progress_of = {});

 private:
  const Context& context_;
  Request request_;
  std::unique_ptr<KeptRandoms> kept_;
};

/// The same as the first for arrays, of which each rank passes any share. It checks that the ranks agree. An
/// error names a point by its index in the shares joined in rank order.
Correlation analyse(const Context& context, Request request, const std::vector<Arrays>& sets);

}  // namespace metrikos::points
