#include "metrikos/io/formats/hdf5/snapshot_space.hpp"

#include <fmt/format.h>

#include <cmath>

#include "metrikos/io/formats/hdf5/dataset.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

/// The attributes in which the codes record their header, their parameters and their compile-time options.
class SnapshotHeader {
 public:
  explicit SnapshotHeader(const std::string& file) : name_(file), file_(open_hdf5(file)) {}

  SnapshotSpace space() const {
    const double stated = number("/Header", "Dimension")
                              .value_or(option("ONEDIMS")   ? 1
                                        : option("TWODIMS") ? 2
                                                            : 3);
    if (stated != 2 && stated != 3)
      throw InputError(fmt::format("{} has the Dimension {}, but points must have 2 or 3", name_, stated));
    const auto dimension = static_cast<int>(stated);
    return {box(dimension), dimension, unit()};
  }

 private:
  bool has(const char* group, const std::string& key) const {
    return H5Aexists_by_name(file_, group, key.c_str(), H5P_DEFAULT) > 0;
  }

  bool option(const std::string& key) const { return has("/Config", key); }

  /// SWIFT stores its parameters as text.
  std::vector<double> numbers(const char* group, const std::string& key) const {
    const std::vector<std::string> texts = text_attributes(file_, group, key.c_str());
    if (texts.empty()) return attribute(file_, group, key.c_str());
    const std::optional<double> parsed = parse_number(trim(texts[0]));
    return parsed ? std::vector{*parsed} : std::vector<double>();
  }

  std::optional<double> number(const char* group, const std::string& key) const {
    const std::vector<double> all = numbers(group, key);
    return all.empty() ? std::nullopt : std::optional(all[0]);
  }

  /// Nothing if the file does not say.
  std::optional<bool> is_periodic() const {
    constexpr std::pair<const char*, const char*> flags[] = {{"/Parameters", "InitialConditions:periodic"},
                                                             {"/RuntimePars", "PeriodicBoundariesOn"},
                                                             {"/Parameters", "PeriodicBoundariesOn"},
                                                             {"/Header", "PeriodicBoundariesOn"}};
    for (const auto& [group, key] : flags) {
      if (const std::optional<double> flag = number(group, key)) return *flag != 0;
    }
    // Gadget-4, which is known by a parameter of its own, is periodic only with that option.
    if (option("PERIODIC") ||
        (has("/Parameters", "ErrTolThetaMax") && H5Lexists(file_, "Config", H5P_DEFAULT) > 0))
      return option("PERIODIC");
    return std::nullopt;
  }

  points::StatedBox box(int dimension) const {
    const std::optional<bool> periodic = is_periodic();
    const std::vector<double> sides = numbers("/Header", "BoxSize");
    if (periodic && !*periodic) return {points::Lattice{}};
    if (sides.empty()) return {{}, false, "has no BoxSize attribute in /Header"};
    if (sides.size() != 1 && sides.size() != 3 && static_cast<int>(sides.size()) != dimension)
      return {{}, periodic.has_value(), fmt::format("has a BoxSize of {} numbers", sides.size())};
    points::Lattice edges = {};
    for (int axis = 0; axis < dimension; ++axis) {
      const std::string letter(1, "XYZ"[axis]);
      // Arepo stretches a side, and Gadget-4 halves it some number of times.
      const double side = sides[sides.size() == 1 ? 0 : axis] *
                          number("/Config", "LONG_" + letter).value_or(1) /
                          std::exp2(number("/Config", "LONG_" + letter + "_BITS").value_or(0));
      if (!option("REFLECTIVE_" + letter) && side > 0) edges[axis][axis] = side;
    }
    return {edges, periodic.has_value()};
  }

  /// SWIFT's lengths have no h. Those of Gadget and Arepo do, unless it is 1.
  std::string unit() const {
    if (const auto centimetres = number("/Units", "Unit length in cgs (U_L)"))
      return fmt::format("{} cm", *centimetres);
    for (const char* group : {"/Header", "/Parameters"}) {
      const std::optional<double> centimetres = number(group, "UnitLength_in_cm");
      const double h =
          number("/Header", "HubbleParam").value_or(number("/Parameters", "HubbleParam").value_or(1));
      if (centimetres) return fmt::format("{} cm{}", *centimetres, h > 0 && h != 1 ? "/h" : "");
    }
    return "";
  }

  std::string name_;
  Handle file_;
};

/// Collective. Rank 0's value.
SnapshotSpace broadcast_space(const SnapshotSpace& space, const Communicator& ranks) {
  struct Numbers {
    points::Lattice edges;
    bool has_edges, is_periodic;
    int dimension;
  };
  const points::StatedBox& box = space.box;
  const Numbers own = {box.edges.value_or(points::Lattice{}), box.edges.has_value(), box.is_periodic,
                       space.dimension};
  const Numbers root = ranks.all_concatenate(std::vector<Numbers>(ranks.is_root() ? 1 : 0, own))[0];
  return {{root.has_edges ? std::optional(root.edges) : std::nullopt, root.is_periodic,
           ranks.broadcast(box.why_none)},
          root.dimension,
          ranks.broadcast(space.unit)};
}

}  // namespace

std::optional<SnapshotSpace> snapshot_space(const InputSpec& spec, const Communicator& ranks) {
  if (!ranks.decide_on_root([&] { return is_hdf5(spec.files[0]); })) return std::nullopt;
  SnapshotSpace first;
  ranks.on_root([&] { first = SnapshotHeader(spec.files[0]).space(); });
  first = broadcast_space(first, ranks);
  ranks.together([&] {
    const Range own = ranks.share(static_cast<Index>(spec.files.size()));
    for (Index k = greater<Index>(own.begin, 1); first.box.edges && k < own.end; ++k) {
      if (!is_hdf5(spec.files[k])) continue;
      const SnapshotSpace other = SnapshotHeader(spec.files[k]).space();
      if (!other.box.edges || other.box.edges == first.box.edges) continue;
      throw InputError(fmt::format("{} has the BoxSize {}, but {} has {}; they are not pieces of one snapshot",
                                   spec.files[k], points::describe_box(*other.box.edges, other.dimension),
                                   spec.files[0], points::describe_box(*first.box.edges, first.dimension)));
    }
  });
  return first;
}

}  // namespace metrikos::io
