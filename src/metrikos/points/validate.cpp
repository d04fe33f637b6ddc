#include "metrikos/points/validate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/points/chunks.hpp"
#include "metrikos/points/cosmology.hpp"
#include "metrikos/points/device/order.hpp"
#include "metrikos/points/device/validate.hpp"

namespace metrikos::points {
namespace {

const char* kind_of(double flaw) {
  return std::isnan(flaw) ? "a NaN" : std::isinf(flaw) ? "an infinite" : "too large a";
}

[[noreturn]] void refuse(const std::string& name, double flaw, Index point) {
  throw InputError(fmt::format("{} has {} coordinate in the point at index {}", name, kind_of(flaw), point));
}

/// This and sky_to_cartesian() return whether the point is valid, and write nothing if it is not.
template <class Real>
bool wrap(const Real (&x)[3], const Real (&sides)[3], Point<Real>& to) {
  if (!is_valid_coordinate(x[0]) || !is_valid_coordinate(x[1]) || !is_valid_coordinate(x[2])) return false;
  for (int axis = 0; axis < 3; ++axis) to.x[axis] = wrapped(x[axis], sides[axis]);
  return true;
}

template <class Real>
bool sky_to_cartesian(double ra, double dec, Real distance, Point<Real>& to) {
  if (!(is_valid_coordinate<Real>(ra) && std::fabs(dec) <= 90 && distance >= 0 &&
        is_valid_coordinate(distance)))
    return false;
  ra = std::remainder(ra, 360) * (M_PI / 180);
  dec *= M_PI / 180;
  const double across = distance * std::cos(dec);
  to.x[0] = static_cast<Real>(across * std::cos(ra));
  to.x[1] = static_cast<Real>(across * std::sin(ra));
  to.x[2] = static_cast<Real>(distance * std::sin(dec));
  return true;
}

template <class Real, class Stored>
[[noreturn]] void refuse_point(const Plan& plan, const Coordinates<Stored>& from, Index i,
                               const std::string& name, Index first) {
  for (int axis = 0; axis < (plan.omega_m ? 2 : 3); ++axis) {
    if (!is_valid_coordinate<Real>(from(i, axis))) refuse(name, from(i, axis), first + i);
  }
  if (std::fabs(from(i, 1)) > 90) {
    throw InputError(
        fmt::format("{} has a Dec of {} at index {}, but the columns are RA, then Dec from -90 to 90", name,
                    from(i, 1), first + i));
  }
  if (plan.omega_m) {
    throw InputError(fmt::format("{} has a redshift of {} at index {}, but a redshift must be from 0 to {}",
                                 name, from(i, 2), first + i, ComovingDistance::highest_redshift));
  }
  throw InputError(fmt::format("{} has a negative distance, {}, at index {}", name, from(i, 2), first + i));
}

}  // namespace

template <class Real, class Stored>
void validate(const ExecutionSpace& space, const Plan& plan, const Coordinates<Stored>& from, Point<Real>* to,
              const std::string& name, Index first) {
  std::vector<Index> flaws(ceil_div(from.size, chunk), -1);
  std::optional<ComovingDistance> comoving;
  if (plan.omega_m) comoving.emplace(*plan.omega_m);
  const auto distance_of = [&](Real third) {
    return plan.axes == 2 ? 1 : comoving ? static_cast<Real>((*comoving)(third)) : third;
  };
  for_each_chunk(space, "metrikos::points::validate", from.size, chunk, [&](Range range) {
    const Coordinates<Stored> source = from;
    const bool sky = plan.sky;
    Real sides[3];
    for (int axis = 0; axis < 3; ++axis) sides[axis] = static_cast<Real>(plan.period(axis));
    for (Index i = range.begin; i < range.end; ++i) {
      const Real x[3] = {source(i, 0), source(i, 1), source(i, 2)};
      if (sky ? sky_to_cartesian<Real>(x[0], x[1], distance_of(x[2]), to[i]) : wrap(x, sides, to[i])) continue;
      flaws[range.begin / chunk] = i;
      return;
    }
  });
  for (const Index flaw : flaws) {
    if (flaw >= 0) refuse_point<Real>(plan, from, flaw, name, first);
  }
}

void check_weights(const double* weights, Index count, const std::string& name, Index first) {
  for (Index i = 0; i < count; ++i) {
    if (!is_valid_weight(weights[i]))
      throw InputError(fmt::format("{} has {} weight at index {}", name, kind_of(weights[i]), first + i));
  }
}

void check_resident_weights(const ExecutionSpace& space, Workspace& workspace,
                            const View<const double>& weights, const std::string& name) {
  const View<unsigned long long> first = workspace.get<unsigned long long>("points::bad_weight", 1);
  simt::fill(space, first, device::Survey::none);
  simt::for_each(space, "metrikos::points::check_weights", size_of(weights),
                 device::FindBadWeight{weights.data(), first.data()});
  const auto index = static_cast<Index>(fetch(space, first));
  if (index < 0) return;
  const double flaw = fetch(space, slice(weights, {index, index + 1}));
  check_weights(&flaw, 1, name, index);
}

void validate_labels(const double* from, int* to, Index count, const std::string& name, Index first) {
  for (Index i = 0; i < count; ++i) {
    if (!(std::fabs(from[i]) < 0x1p31) || static_cast<int>(from[i]) != from[i]) {
      throw InputError(fmt::format("{} has {} at index {}, but a region is a whole number of up to nine digits",
                                   name, from[i], first + i));
    }
    to[i] = static_cast<int>(from[i]);
  }
}

template <class Real, class Stored>
Resident<Real> validate_resident(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                                 const Plan& plan, const Coordinates<Stored>& from, const std::string& name) {
  const View<Real> xyz = workspace.get<Real>(label, 3 * from.size);
  Resident<Real> resident{xyz, no_bounds<Real>(), device::all_key_bits<Real>};
  if (from.size == 0) return resident;
  const device::Survey survey = device::validate(space, workspace, plan, from, xyz.data());
  const auto [flaw, value] = std::min({std::pair(survey.first_nan, not_a_number),
                                       {survey.first_infinite, infinity},
                                       {survey.first_too_large, largest_coordinate<Real>}},
                                      [](const auto& a, const auto& b) { return a.first < b.first; });
  if (flaw != device::Survey::none) refuse(name, value, static_cast<Index>(flaw / 3));
  for (int axis = 0; axis < 3; ++axis) {
    resident.bounds.low[axis] = static_cast<Real>(from_ordered_bits(survey.low[axis]));
    resident.bounds.high[axis] = static_cast<Real>(-from_ordered_bits(survey.negated_high[axis]));
  }
  resident.key_bits = device::key_bits_for(plan, resident.bounds);
  return resident;
}

#define METRIKOS_INSTANTIATE(Real, Stored)                                                             \
  template void validate(const ExecutionSpace&, const Plan&, const Coordinates<Stored>&, Point<Real>*, \
                         const std::string&, Index);                                                   \
  template Resident<Real> validate_resident(const ExecutionSpace&, Workspace&, const std::string&,     \
                                            const Plan&, const Coordinates<Stored>&, const std::string&);
METRIKOS_INSTANTIATE(float, float)
METRIKOS_INSTANTIATE(double, float)
METRIKOS_INSTANTIATE(double, double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::points
