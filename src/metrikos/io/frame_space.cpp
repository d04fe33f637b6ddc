#include "metrikos/io/frame_space.hpp"

#include "metrikos/io/text.hpp"
#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

/// Positions from their fractions of a box's edges.
class Unscaled : public Array {
 public:
  Unscaled(std::unique_ptr<Array> fractions, const points::Lattice& edges, const points::Vector& origin)
      : fractions_(std::move(fractions)), edges_(edges), origin_(origin) {}

  void survey(const Communicator& ranks) override {
    fractions_->survey(ranks);
    Array::operator=(*fractions_);
  }

  void read(const Box& box, Target target) const override {
    const Index axes = shape[1];
    std::vector<double> fractions, positions;
    for_each_tile({{box.start[0], 0}, {box.count[0], axes}}, {1, axes}, Index{1} << 16, [&](const Box& rows) {
      fractions.resize(element_count(rows.count));
      fractions_->read(rows, fractions.data());
      positions.assign(fractions.size(), 0);
      for (std::size_t i = 0; i < positions.size(); ++i) {
        const std::size_t axis = i % axes;
        for (Index edge = 0; edge < axes; ++edge)
          positions[i] += fractions[i - axis + edge] * edges_[edge][axis];
        positions[i] += origin_[axis];
      }
      std::visit([&](auto* place) { copy_overlap(positions.data(), rows, place, box); }, target);
    });
  }

 private:
  std::unique_ptr<Array> fractions_;
  points::Lattice edges_;
  points::Vector origin_;
};

/// What the names of some columns say, such as x, yu or zs.
struct Coordinates {
  std::vector<int> axes;   ///< of each column; empty unless they are two or three different coordinates
  std::size_t scaled = 0;  ///< how many are fractions of the box

  explicit Coordinates(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const std::string kind = name.empty() ? "" : name.substr(1);
      const int axis = name.empty() ? -1 : name[0] - 'x';
      if (axis < 0 || axis > 2 || !(kind.empty() || kind == "u" || kind == "s" || kind == "su")) continue;
      if (std::count(axes.begin(), axes.end(), axis) == 0) axes.push_back(axis);
      scaled += starts_with(kind, "s") ? 1 : 0;
    }
    if (axes.size() != names.size() || axes.size() < 2) axes.clear();
  }

  /// The box in these axes. A plane has none if the edge that leaves it leans.
  std::optional<points::Lattice> view(const points::Lattice& edges) const {
    points::Lattice seen = {};
    for (std::size_t i = 0; i < axes.size(); ++i) {
      for (std::size_t j = 0; j < axes.size(); ++j) seen[i][j] = edges[axes[i]][axes[j]];
    }
    if (axes.size() == 3) return seen;
    const int across = 3 - axes[0] - axes[1];
    points::Vector upright = {};
    upright[across] = edges[across][across];
    return points::are_alike(edges[across], upright, 1e-6) ? std::optional(seen) : std::nullopt;
  }
};

}  // namespace

void FrameSpace::apply(const std::vector<std::string>& chosen, const std::string& name, Frame& frame) const {
  Coordinates columns(chosen);
  const bool are_positions = !columns.axes.empty();
  if (edges && columns.scaled > 0 && chosen.size() > 1 && chosen.size() <= 3) {
    const std::optional<points::Lattice> seen = are_positions ? columns.view(*edges) : std::nullopt;
    if (!seen || columns.scaled != chosen.size())
      throw InputError(name + " has fractions of the box, which give positions only as xs, ys and zs together");
    points::Vector corner = {};
    for (std::size_t k = 0; k < chosen.size(); ++k) corner[k] = origin[columns.axes[k]];
    frame.points = std::make_unique<Unscaled>(std::move(frame.points), *seen, corner);
  }
  points::StatedBox& box = frame.box;
  for (const int axis : columns.axes) box.is_periodic |= states_periodicity && periodic[axis];
  if (!edges) {
    box.why_none = box.is_periodic ? "says that it is periodic, but has no Lattice" : "has no box";
    return;
  }
  if (!are_positions && chosen.size() == 3) columns.axes = {0, 1, 2};  // such as positions that a fix computed
  points::Lattice closed = *edges;
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic[axis]) closed[axis] = {};
  }
  if (!columns.axes.empty()) box.edges = columns.view(closed);
  if (!box.edges) box.why_none = "has no box in the plane of these columns";
}

}  // namespace metrikos::io
