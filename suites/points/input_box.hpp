// The periodic box of a user's points, as a config or scripts/simulate gives it.
#pragma once

#include <fmt/format.h>

#include "metrikos/io/formats/hdf5/snapshot_space.hpp"
#include "metrikos/io/frames.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/point_options.hpp"

namespace metrikos::suites {

/// Throws InputError, which says where the box is `from`, unless it is upright and has no open side. The
/// reference counts in no other kind.
inline points::Sides upright_sides(const points::Lattice& edges, const std::string& from) {
  points::Plan plan{{0, std::numeric_limits<double>::min()}};
  if (!points::set_upright_box(plan, edges) || plan.volume() == 0) {
    throw InputError(fmt::format("{} is {}, but a benchmark's box is upright, and periodic on all three sides",
                                 from, points::describe_box(edges, 3)));
  }
  return plan.box.value();
}

/// `box` is none or 0 for an open space, or the sides. An error calls it `key`.
inline std::optional<points::Sides> given_box(const std::string& box, const std::string& key) {
  if (box == "none" || box == "0") return std::nullopt;
  return upright_sides(points::as_lattice(io::parse_box(box), 3), key);
}

/// Collective.
inline points::StatedBox stated_box(const io::InputSpec& input) {
  points::StatedBox stated = {{}, false, "has no box"};
  if (const std::unique_ptr<io::Frames> frames = io::open_frames(input, world())) {
    world().together([&] {
      if (frames->size > 0) stated = frames->frame(0).box;
    });
  } else if (const std::optional<io::SnapshotSpace> space = io::snapshot_space(input, world())) {
    stated = space->box;
  }
  return stated;
}

/// Collective. The same as given_box(), but `box` may also be auto, for the one that the input states. Tiles
/// of another box than that would overlap or leave gaps, so they are refused.
inline std::optional<points::Sides> input_box(const io::InputSpec& input, const std::string& box,
                                              const std::string& key, bool is_tiled) {
  if (box != "auto" && !is_tiled) return given_box(box, key);
  const points::StatedBox stated = stated_box(input);
  const std::string& name = input.files.at(0);
  if (box == "auto" && !stated.edges)
    throw InputError(fmt::format("{} {}; give its sides as {}", name, stated.why_none, key));
  if (box == "auto") return upright_sides(*stated.edges, "the box of " + name);
  const std::optional<points::Sides> sides = given_box(box, key);
  for (int axis = 0; sides && stated.edges && axis < 3; ++axis) {
    constexpr double typed_digits = 1e-4;
    points::Vector edge = {};
    edge[axis] = (*sides)[axis];
    if (points::is_open((*stated.edges)[axis]) || points::are_alike((*stated.edges)[axis], edge, typed_digits))
      continue;
    throw InputError(fmt::format("{} cannot be tiled: {} is {}, but it states the box {}", name, key, box,
                                 points::describe_box(*stated.edges, 3)));
  }
  return sides;
}

}  // namespace metrikos::suites
