#include "metrikos/points/frame_box.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace metrikos::points {
namespace {

constexpr double typed_digits = 1e-4;  // how far a box may be from the same box, as someone types or prints it
constexpr double breathing = 0.25;     // and a frame's box from that of another time, at constant pressure

std::optional<Lattice> stated_edges(const PointFrame& frame) {
  const std::optional<Lattice>& edges = frame.box.edges;
  return edges && frame.axes == 2 ? in_plane(*edges) : edges;
}

/// The request may open a side, or close one that the file leaves open, but not change its length.
void require_agreement(const Lattice& given, const PointFrame& frame) {
  const std::optional<Lattice> stated = stated_edges(frame);
  for (int k = 0; stated && k < 3; ++k) {
    if (is_open(given[k]) || is_open((*stated)[k]) || are_alike((*stated)[k], given[k], typed_digits)) continue;
    throw InputError(fmt::format("--box is {}, but {} states the box {}; --box auto uses that one",
                                 describe_box(given, frame.axes), frame.name,
                                 describe_box(*stated, frame.axes)));
  }
}

void require_agreement(const PointFrame& a, const PointFrame& b, double tolerance) {
  const std::optional<Lattice> first = stated_edges(a), second = stated_edges(b);
  for (int k = 0; first && second && k < 3; ++k) {
    if (are_alike((*first)[k], (*second)[k], tolerance)) continue;
    throw InputError(fmt::format("{} states the box {}, but {} states {}; --box none counts in open space",
                                 a.name, describe_box(*first, a.axes), b.name, describe_box(*second, b.axes)));
  }
}

}  // namespace

std::optional<FrameBox> box_of(const Request& request, const std::vector<const PointReader*>& sets, Index k,
                               const PointFrames& frames) {
  if (!request.boxes.empty()) {
    const Lattice given = as_lattice(request.boxes[request.boxes.size() > 1 ? k : 0], frames[0]->axes);
    for (const auto& frame : frames) require_agreement(given, *frame);
    return FrameBox{given};
  }
  const PointFrame *first = frames[0].get(), *second = frames.back().get();
  // Of several other sets, the one that says most about its box stands for them.
  const auto says = [](const PointFrame& frame) {
    return std::pair(frame.box.is_periodic, frame.box.edges.has_value());
  };
  for (std::size_t set = 1; set < frames.size(); ++set) {
    if (says(*frames[set]) > says(*second)) second = frames[set].get();
  }
  const bool is_required = request.own_box == OwnBox::required;
  if (!is_required &&
      !(request.own_box == OwnBox::if_periodic && (first->box.is_periodic || second->box.is_periodic)))
    return std::nullopt;
  for (const auto& frame : frames)
    require_agreement(*frame, *second, sets[0]->frames == sets.back()->frames ? typed_digits : breathing);
  if (sets.back()->frames > sets[0]->frames) std::swap(first, second);
  const PointFrame& source = first->box.edges || !second->box.edges ? *first : *second;
  const std::optional<Lattice> edges = stated_edges(source);
  if (edges && !std::all_of(edges->begin(), edges->end(), is_open)) return FrameBox{*edges, source.name};
  if (edges && !is_required) return std::nullopt;
  if (edges)
    throw InputError(
        fmt::format("--box auto does not serve {}: its box is not periodic; leave out --box", source.name));
  const PointFrame& blamed = is_required || first->box.is_periodic ? *first : *second;
  throw InputError(
      fmt::format("{} {}; give the box as --box L, or --box none", blamed.name, blamed.box.why_none));
}

}  // namespace metrikos::points
