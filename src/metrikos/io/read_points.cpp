#include "metrikos/io/read_points.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/distributed/placement.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/rearranged.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/points/admit.hpp"

namespace metrikos::io {
namespace {

/// Each index has a distinct random key, and the sample is those with the lowest. This is the highest of them.
std::uint64_t highest_key(const Random& random, Range own, Index wanted, const Communicator& ranks) {
  std::vector<Index> by_top_bits(1 << 16);
  for (Index i = own.begin; i < own.end; ++i) ++by_top_bits[random.bits(i) >> 48];
  ranks.all_sum(by_top_bits);
  std::uint64_t top = 0;
  while (wanted > by_top_bits[top]) wanted -= by_top_bits[top++];
  std::vector<std::uint64_t> keys;
  for (Index i = own.begin; i < own.end; ++i) {
    if (random.bits(i) >> 48 == top) keys.push_back(random.bits(i));
  }
  keys = ranks.all_concatenate(keys);
  std::sort(keys.begin(), keys.end());
  return keys[wanted - 1];
}

/// Turns x, y pairs into x, y, 0 triples in place.
template <class Real>
void add_zero_z(Real* coordinates, Index count) {
  for (Index i = count; i-- > 0;) {
    const Real x = coordinates[2 * i], y = coordinates[2 * i + 1];
    coordinates[3 * i] = x;
    coordinates[3 * i + 1] = y;
    coordinates[3 * i + 2] = 0;
  }
}

void check_length(const Array* list, const Array& points) {
  if (list == nullptr || list->shape == Shape{points.shape[0]} || list->shape == Shape{points.shape[0], 1})
    return;
  throw InputError(fmt::format("{} has the shape {}, but needs one number for each of the {} points of {}",
                               list->name, describe(list->shape), points.shape[0], points.name));
}

template <class Real>
void read_carried(const Carried& carried, Index first, points::PointSet<Real>& part) {
  const Range range = {first, first + part.size()};
  if (carried.weights != nullptr) {
    carried.weights->read_flat(range, part.weights.data());
    points::check_weights(part.weights.data(), part.size(), carried.weights->name, first);
  } else {
    std::fill(part.weights.begin(), part.weights.end(), 1);
  }
  if (carried.regions == nullptr) return;
  std::vector<double> labels(part.size());
  carried.regions->read_flat(range, labels.data());
  points::admit_labels(labels.data(), part.patches.data(), part.size(), carried.regions->name, first);
}

}  // namespace

void require_order(Array& ids, const Communicator& ranks) {
  ids.survey(ranks);
  const Index count = element_count(ids.shape);
  const Range own = ranks.share(count), overlapping = {own.begin, lesser(own.end + 1, count)};
  ranks.together([&] {
    std::vector<double> numbers(overlapping.size());
    ids.read_flat(overlapping, numbers.data());
    if (!std::is_sorted(numbers.begin(), numbers.end()))
      throw InputError(ids.name +
                       " is not in order of id, so weights cannot follow its atoms; sort it, as with "
                       "LAMMPS's `dump_modify sort id`");
  });
}

template <class Real>
points::PointSet<Real> read_points(const Array& array, const points::Plan& plan, const Carried& carried,
                                   const std::optional<Subsample>& sample, const Communicator& ranks) {
  if (element_count(array.shape) == 0) throw InputError(array.name + " has no points");
  if (array.shape.size() != 2 || (array.shape[1] != 3 && array.shape[1] != 2)) {
    throw InputError(fmt::format("{} is {}, but points must be N x 3, or N x 2 in a plane", array.name,
                                 describe(array.shape)));
  }
  check_length(carried.weights, array);
  check_length(carried.regions, array);
  const Index axes = array.shape[1];
  const bool sampled = sample && sample->size < array.shape[0];
  const Range flat = share_of(array, axes, ranks), own = {flat.begin / axes, flat.end / axes};
  const double kept = static_cast<double>(sampled ? sample->size : array.shape[0]) / ranks.size();
  const int neighbours = distributed::placement().local_size;
  const double each = 3.5 * sizeof(Real) + (plan.weighted ? sizeof(double) : 0);
  ranks.together([&] { require_memory(kept * each * neighbours, array.name); });
  const Random random = sampled ? Random(sample->seed, sample->stream) : Random(0);
  const std::uint64_t highest = sampled ? highest_key(random, own, sample->size, ranks) : 0;
  points::PointSet<Real> all;
  ranks.together([&] {
    const Index step = sampled ? Index{1} << 18 : own.size();
    std::vector<Box> boxes;
    for (Index first = own.begin; first < own.end; first += step)
      boxes.push_back({{first, 0}, {lesser(step, own.end - first), axes}});
    const auto copy = rearrange(array, {{}, step * axes, [&] { return boxes; }}, precision_of<Real>);
    for (const Box& box : boxes) {
      const Index first = box.start[0], count = box.count[0];
      auto part = points::PointSet<Real>::allocate(count, plan.weighted, carried.regions != nullptr);
      Real* const coordinates = reinterpret_cast<Real*>(part.points.data());
      (copy ? *copy : array).read(box, coordinates);
      if (axes == 2) add_zero_z(coordinates, count);
      points::admit(plan, coordinates, part.points.data(), count, array.name, first);
      read_carried(carried, first, part);
      for (Index i = 0; sampled && i < count; ++i) {
        if (random.bits(first + i) > highest) continue;
        all.points.push_back(part.points[i]);
        if (plan.weighted) all.weights.push_back(part.weights[i]);
        if (carried.regions != nullptr) all.patches.push_back(part.patches[i]);
      }
      if (!sampled) all = std::move(part);
    }
  });
  return all;
}

template points::PointSet<float> read_points(const Array&, const points::Plan&, const Carried&,
                                             const std::optional<Subsample>&, const Communicator&);
template points::PointSet<double> read_points(const Array&, const points::Plan&, const Carried&,
                                              const std::optional<Subsample>&, const Communicator&);

}  // namespace metrikos::io
