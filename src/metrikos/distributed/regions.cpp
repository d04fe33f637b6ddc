#include "metrikos/distributed/regions.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "metrikos/numerics/random.hpp"
#include "metrikos/points/cpu/split.hpp"

namespace metrikos::distributed {

using points::Point;
using points::Points;

template <class Real>
Regions<Real>::Regions(const Communicator& comm, const Points<Real>& own, double reach)
    : comm_(comm), cuts_(comm.size()) {
  const auto count = static_cast<Index>(own.size());
  const Index every = greater<Index>(1, comm_.all_merge(count) / greater(16384, 256 * comm_.size()));
  const Random random(comm_.rank());
  std::vector<Sample> samples;
  for (Index k = 0; k < ceil_div(count, every); ++k) samples.push_back({own[random.below(k, count)], 0});
  samples = comm_.all_concatenate(samples);
  weigh(samples, reach, static_cast<double>(every));
  bisect(samples.begin(), samples.end(), {0, comm_.size()});
}

/// Neighbours are estimated by the other samples in the same cube, which has the volume of a ball of the reach.
template <class Real>
void Regions<Real>::weigh(std::vector<Sample>& samples, double reach, double points_each) {
  constexpr double sorting = 400;  // sorting a point takes as long as counting this many pairs
  std::unordered_map<std::uint64_t, int> population(2 * samples.size());
  std::vector<const int*> cubes;
  for (const Sample& sample : samples) {
    std::uint64_t cube = 0;
    for (const Real x : sample.point.x)
      cube = Random(cube, bit_cast<std::uint64_t>(std::floor(x / (1.6 * reach)))).bits(0);
    cubes.push_back(&++population[cube]);
  }
  for (std::size_t k = 0; k < samples.size(); ++k) samples[k].weight = sorting + (*cubes[k] - 1) * points_each;
}

template <class Real>
void Regions<Real>::bisect(Samples first, Samples end, Range ranks) {
  if (ranks.size() < 2 || first == end) return;
  const Index middle = (ranks.begin + ranks.end) / 2, count = end - first;
  Cut& cut = cuts_[middle];
  const auto before = [](int axis) {
    return [axis](const Sample& a, const Sample& b) { return a.point.x[axis] < b.point.x[axis]; };
  };
  Real widest = -1;
  for (int axis = 0; axis < 3; ++axis) {  // widths are between deciles, which an outlier does not move
    std::vector<Real> few;
    for (Index k = 0; k < count; k += ceil_div(count, 256)) few.push_back(first[k].point.x[axis]);
    std::sort(few.begin(), few.end());
    if (const Real width = few[few.size() * 9 / 10] - few[few.size() / 10]; width > widest) {
      widest = width;
      cut.axis = axis;
    }
  }
  std::sort(first, end, before(cut.axis));
  double left = std::accumulate(first, end, 0.0, [](double sum, const Sample& s) { return sum + s.weight; }) *
                static_cast<double>(middle - ranks.begin) / static_cast<double>(ranks.size());
  auto above = first;
  while (above + 1 != end && (left -= above->weight) > 0) ++above;
  cut.at = above->point.x[cut.axis];
  bisect(first, above, {ranks.begin, middle});
  bisect(above, end, {middle, ranks.end});
}

template <class Real>
void Regions<Real>::deliver(Points<Real>& own) const {
  // The same bisection, in place, leaves the points in order of rank.
  std::vector<Index> starts(comm_.size() + 1, static_cast<Index>(own.size()));
  starts[0] = 0;
  for (std::vector<Range> open = {{0, comm_.size()}}; !open.empty();) {
    const Range ranks = open.back();
    open.pop_back();
    if (ranks.size() < 2) continue;
    const Index middle = (ranks.begin + ranks.end) / 2, first = starts[ranks.begin];
    starts[middle] = first + points::partition(own.data() + first, starts[ranks.end] - first,
                                               cuts_[middle].axis, cuts_[middle].at);
    open.insert(open.end(), {{ranks.begin, middle}, {middle, ranks.end}});
  }
  std::vector<Index> sizes(comm_.size());
  for (int r = 0; r < comm_.size(); ++r) sizes[r] = starts[r + 1] - starts[r];
  comm_.all_sum(sizes);
  Points<Real> mine = points::allocate_points<Real>(sizes[comm_.rank()]);
  mine.clear();
  for (int step = 0; step < comm_.size(); ++step) {
    const int to = (comm_.rank() + step) % comm_.size();
    comm_.send_receive(own.data() + starts[to], starts[to + 1] - starts[to], to,
                       (comm_.rank() + comm_.size() - step) % comm_.size(), mine);
  }
  own = std::move(mine);
}

template class Regions<float>;
template class Regions<double>;

}  // namespace metrikos::distributed
