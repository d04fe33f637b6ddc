#include "metrikos/points/reader.hpp"

#include <algorithm>

#include "metrikos/core/gather.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::points {
namespace {

/// Collective. Each index has a distinct random key, and the sample is those with the lowest. Returns the
/// highest key in the sample, by a radix select on the top 16 bits.
std::uint64_t highest_key(const Random& random, Range share, Index wanted, const Ranks& ranks) {
  std::vector<Index> by_top_bits(1 << 16);
  for (Index i = share.begin; i < share.end; ++i) ++by_top_bits[random.bits(i) >> 48];
  ranks.all_sum(by_top_bits);
  std::uint64_t top = 0;
  while (wanted > by_top_bits[top]) wanted -= by_top_bits[top++];
  std::vector<std::uint64_t> keys;
  for (Index i = share.begin; i < share.end; ++i) {
    if (random.bits(i) >> 48 == top) keys.push_back(random.bits(i));
  }
  keys = ranks.all_concatenate(keys);
  std::sort(keys.begin(), keys.end());
  return keys[wanted - 1];
}

}  // namespace

template <class Real>
PointSet<Real> read_frame(const Context& context, const Plan& plan, const PointFrame& frame,
                          const std::optional<Sample>& sample, std::uint64_t stream) {
  const Ranks& ranks = *context.ranks;
  const Range share = frame.share(ranks);
  const bool is_sampled =
      sample && static_cast<double>(sample->size) < ranks.all_max(static_cast<double>(share.end));
  const Random random(sample ? sample->seed : 0, stream);
  const std::uint64_t highest = is_sampled ? highest_key(random, share, sample->size, ranks) : 0;
  PointSet<Real> all;
  const auto take = [&](Index first, PointFrame::AnySet given) {
    auto& part = std::get<PointSet<Real>>(given);
    for (Index i = 0; is_sampled && i < part.size(); ++i) {
      if (random.bits(first + i) > highest) continue;
      all.points.push_back(part.points[i]);
      if (!part.weights.empty()) all.weights.push_back(part.weights[i]);
      if (!part.patches.empty()) all.patches.push_back(part.patches[i]);
    }
    if (!is_sampled) all = std::move(part);
  };
  ranks.together([&] {
    frame.read(context, plan, precision_of<Real>, share, is_sampled ? Index{1} << 18 : share.size(), take);
  });
  return all;
}

double padded_pairs(const PointFrames& frames) {
  const auto a = static_cast<double>(frames[0]->size + 2 * cell_size),
             b = static_cast<double>(frames.back()->size + 2 * cell_size);
  return frames.size() > 1 ? a * b : a * a / 2;
}

template <class Real>
Coordinates<Real> coordinates_of(const Context& context, const AnyArray& points, int axes, bool packed) {
  if (points.element == element_type_of<Real> && !packed)
    return {static_cast<const Real*>(points.data), points.shape[0], points.strides[0], points.strides[1], axes};
  return {gathered<Real>(context.space, context.workspace, "points::packed", points).data(), points.shape[0],
          axes, 1, axes};
}

#define METRIKOS_INSTANTIATE(Real)                                                   \
  template PointSet<Real> read_frame(const Context&, const Plan&, const PointFrame&, \
                                     const std::optional<Sample>&, std::uint64_t);   \
  template Coordinates<Real> coordinates_of(const Context&, const AnyArray&, int, bool);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::points
