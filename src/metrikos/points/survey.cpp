#include "metrikos/points/survey.hpp"

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/points/backend.hpp"
#include "metrikos/points/chunks.hpp"

namespace metrikos::points {
namespace hashing {

using Hash = std::uint64_t;

/// Adding 0 makes -0 the same as 0.
Hash with(Hash hash, double number) { return Random(hash).bits(bit_cast<Index>(number + 0.0)); }

template <class List>
Hash with_all(Hash hash, const List& numbers) {
  for (const double number : numbers) hash = with(hash, number);
  return with(hash, static_cast<double>(std::size(numbers)));
}

Hash of_box(const Plan& plan, const TiltedBox* tilted) {
  Hash hash = with_all(0, Sides{plan.period(0), plan.period(1), plan.period(2)});
  if (tilted == nullptr) return hash;
  for (const TiltedBox::Shift& shift : tilted->shifts()) hash = with_all(hash, shift.by);
  return hash;
}

/// Collective. Sums over the points, modulo 2^64, of the hashes of the place, of that and the weight, and of
/// the place and the patch.
template <class Real>
std::array<Hash, 3> of_set(const Context& context, const PointSet<Real>& set) {
  std::vector<std::array<Hash, 3>> parts(ceil_div(set.size(), chunk));
  for_each_chunk(context.space, "metrikos::points::fingerprint", set.size(), chunk, [&](Range range) {
    std::array<Hash, 3> sums = {};
    for (Index i = range.begin; i < range.end; ++i) {
      const Real(&x)[3] = set.points[i].x;
      const Hash place = with(with(with(0, x[0]), x[1]), x[2]);
      sums[0] += place;
      sums[1] += with(place, set.weights.empty() ? 1 : set.weights[i]);
      if (!set.patches.empty()) sums[2] += with(place, set.patches[i]);
    }
    parts[range.begin / chunk] = sums;
  });
  std::vector<Index> halves;  // so that the ranks' signed sums cannot overflow
  for (std::size_t k = 0; k < 3; ++k) {
    Hash sum = 0;
    for (const std::array<Hash, 3>& part : parts) sum += part[k];
    halves.insert(halves.end(), {static_cast<Index>(sum >> 32), static_cast<Index>(sum & 0xffff'ffff)});
  }
  context.ranks->all_sum(halves);
  std::array<Hash, 3> sums = {};
  for (std::size_t k = 0; k < 3; ++k)
    sums[k] = (static_cast<Hash>(halves[2 * k]) << 32) + static_cast<Hash>(halves[2 * k + 1]);
  return sums;
}

template <class Real>
Fingerprint fingerprint_of(const Context& context, const Plan& plan, const TiltedBox* tilted,
                           const std::vector<PointSet<Real>>& randoms) {
  Fingerprint print;
  print.bins = with_all(with_all(static_cast<Hash>(plan.second_axis().id), plan.edges), plan.column_edges());
  print.bins = with(print.bins, plan.is_angular() ? 1 : 0);
  print.norm = static_cast<Hash>(plan.norm);
  print.line_of_sight = plan.about_midpoint() ? 1 : 0;
  print.box = of_box(plan, tilted);
  print.precision = sizeof(Real);
  print.regions = static_cast<Hash>(plan.patches);
  for (const PointSet<Real>& set : randoms) {
    const std::array<Hash, 3> sums = of_set(context, set);
    print.points = Random(print.points, sums[0]).bits(0);
    print.weights = Random(print.weights, sums[1]).bits(0);
    print.regions = Random(print.regions, sums[2]).bits(0);
  }
  return print;
}

}  // namespace hashing

template <class Real>
Survey<Real>::Survey(const Context& context, const Request& request, Plan plan, const TiltedBox* tilted,
                     bool labelled, std::vector<PointSet<Real>> randoms)
    : context_(context),
      plan_(std::move(plan)),
      tilted_(tilted != nullptr ? std::make_unique<TiltedBox>(*tilted) : nullptr),
      patches_(context, plan_, {request.jackknife, labelled}, randoms) {
  plan_.patches = patches_.count();
  for (std::size_t k = 0; k < randoms.size(); ++k) {
    patches_.assign(context, randoms[k], k);
    sums_.push_back(weight_sums_of(context, plan_, randoms[k]));
  }
  fingerprint_ = hashing::fingerprint_of(context, plan_, tilted, randoms);
  if (request.rr) {
    context.ranks->together([&] {
      pairs_ = std::make_shared<RandomPairs>(
          RandomPairs{request.rr->tally_for(plan_, fingerprint_, request.rr_source), fingerprint_});
    });
  }
  randoms_ = trees_of(context, plan_, tilted, std::move(randoms), {"points::randoms"});
}

template <class Real>
bool Survey<Real>::has_box_of(const Plan& plan, const TiltedBox* tilted) const {
  return hashing::of_box(plan, tilted) == fingerprint_.box;
}

// The data get subdomains of their own, which balance DD. In DR the two sets meet through their halos.
template <class Real>
Correlation Survey<Real>::correlate(std::vector<PointSet<Real>> data, const ProgressOf& progress_of) {
  SurveyCounts counts;
  for (std::size_t k = 0; k < data.size(); ++k) {
    patches_.assign(context_, data[k], lesser(k, randoms_.size() - 1));
    counts.data.push_back(weight_sums_of(context_, plan_, data[k]));
  }
  patches_.require_two();
  const std::vector<Trees<Real>> trees = trees_of(context_, plan_, tilted_.get(), std::move(data),
                                                  {"points::data", false, randoms_[0].points.is_sorted()});
  counts.dd = count("dd", trees[0], trees.back(), progress_of);
  counts.dr = count("dr", randoms_.back(), trees[0], progress_of);
  if (trees.size() > 1) counts.rd = count("rd", randoms_[0], trees[1], progress_of);
  counts.rr = random_pairs(progress_of);
  counts.randoms = sums_;
  return against_randoms(plan_, counts);
}

template <class Real>
std::shared_ptr<const RandomPairs> Survey<Real>::random_pairs(const ProgressOf& progress_of) {
  patches_.require_two();
  if (!pairs_) {
    pairs_ = std::make_shared<RandomPairs>(
        RandomPairs{count("rr", randoms_[0], randoms_.back(), progress_of), fingerprint_});
  }
  return pairs_;
}

template <class Real>
Tally Survey<Real>::count(const char* step, const Trees<Real>& a, const Trees<Real>& b,
                          const ProgressOf& progress_of) const {
  const std::unique_ptr<Counter<Real>> counter = context_.backend<Real>().make_counter(context_, plan_);
  add_pairs(context_, plan_, *counter, a, b, progress_of ? progress_of(step) : Progress());
  Tally tally = counter->tally();
  const Timed timed(context_.communication);
  context_.ranks->all_sum(tally.counts);
  if (plan_.weighted) context_.ranks->all_sum(tally.weighted);
  return tally;
}

template class Survey<float>;
template class Survey<double>;

}  // namespace metrikos::points
