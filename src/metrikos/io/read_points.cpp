#include "metrikos/io/read_points.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/points/cells.hpp"

namespace metrikos::io {
namespace {

/// Each index has a distinct random key, and the sample is those with the lowest. This is the highest of them.
std::uint64_t highest_key(const Random& random, Range own, Index wanted) {
  std::vector<Index> by_top_bits(1 << 16);
  for (Index i = own.begin; i < own.end; ++i) ++by_top_bits[random.bits(i) >> 48];
  world().all_sum(by_top_bits);
  std::uint64_t top = 0;
  while (wanted > by_top_bits[top]) wanted -= by_top_bits[top++];
  std::vector<std::uint64_t> keys;
  for (Index i = own.begin; i < own.end; ++i) {
    if (random.bits(i) >> 48 == top) keys.push_back(random.bits(i));
  }
  keys = world().all_concatenate(keys);
  std::sort(keys.begin(), keys.end());
  return keys[wanted - 1];
}

}  // namespace

template <class Real>
points::Points<Real> read_points(const Array& array, const points::Plan& plan,
                                 const std::optional<Subsample>& sample) {
  if (array.shape.size() != 2 || array.shape[1] != 3) {
    throw InputError(fmt::format("{} is {}, but points must be N x 3", array.name, describe(array.shape)));
  }
  if (array.shape[0] == 0) throw InputError(array.name + " has no points");
  const bool sampled = sample && sample->size < array.shape[0];
  const Range flat = share_of(array, 3), own = {flat.begin / 3, flat.end / 3};
  const double kept = static_cast<double>(sampled ? sample->size : array.shape[0]) / world().size();
  world().together(
      [&] { require_memory(kept * 3.5 * sizeof(Real) * distributed::placement().local_size, array.name); });
  const Random random = sampled ? Random(sample->seed, sample->stream) : Random(0);
  const std::uint64_t highest = sampled ? highest_key(random, own, sample->size) : 0;
  points::Points<Real> all;
  world().together([&] {
    const Index step = sampled ? Index{1} << 18 : own.size();
    for (Index first = own.begin; first < own.end; first += step) {
      const Index count = lesser(step, own.end - first);
      points::Points<Real> part = points::allocate_points<Real>(count);
      Real* const coordinates = reinterpret_cast<Real*>(part.data());
      array.read_flat({3 * first, 3 * (first + count)}, coordinates);
      points::admit(plan, coordinates, part.data(), count, array.name, first);
      for (Index i = 0; sampled && i < count; ++i) {
        if (random.bits(first + i) <= highest) all.push_back(part[i]);
      }
      if (!sampled) all.swap(part);
    }
  });
  return all;
}

template points::Points<float> read_points(const Array&, const points::Plan&, const std::optional<Subsample>&);
template points::Points<double> read_points(const Array&, const points::Plan&, const std::optional<Subsample>&);

}  // namespace metrikos::io
