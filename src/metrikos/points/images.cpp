#include "metrikos/points/images.hpp"

#include <numeric>

#include "metrikos/points/chunks.hpp"

namespace metrikos::points {

void wrap_into(const ExecutionSpace& space, const TiltedBox& box, PointSet<double>& set) {
  for_each_chunk(space, "metrikos::points::wrap", set.size(), chunk, [&](Range range) {
    for (Index i = range.begin; i < range.end; ++i) box.wrap(set.points[i].x);
  });
}

PointSet<double> images_of(const ExecutionSpace& space, const TiltedBox& box, const PointSet<double>& set) {
  const auto for_each_image = [&](const auto& take) {
    for_each_chunk(space, "metrikos::points::images", set.size(), chunk, [&](Range range) {
      Index found = 0;
      for (Index i = range.begin; i < range.end; ++i) {
        const Vector fractions = box.fractions_of(set.points[i].x);
        for (const TiltedBox::Shift& shift : box.shifts()) {
          if (box.reaches(fractions, shift)) take(range.begin / chunk, found++, i, shift.by);
        }
      }
    });
  };
  std::vector<Index> starts(ceil_div(set.size(), chunk) + 1);
  for_each_image([&](Index part, Index k, Index /*point*/, const Vector& /*by*/) { starts[part + 1] = k + 1; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  auto images = PointSet<double>::allocate(starts.back(), !set.weights.empty(), !set.patches.empty());
  for_each_image([&](Index part, Index k, Index point, const Vector& by) {
    const Index place = starts[part] + k;
    for (int axis = 0; axis < 3; ++axis) images.points[place].x[axis] = set.points[point].x[axis] + by[axis];
    if (!set.weights.empty()) images.weights[place] = set.weights[point];
    if (!set.patches.empty()) images.patches[place] = set.patches[point];
  });
  return images;
}

}  // namespace metrikos::points
