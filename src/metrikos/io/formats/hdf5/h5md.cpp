#include "metrikos/io/formats/hdf5/h5md.hpp"

#include <fmt/format.h>

#include "metrikos/io/formats/hdf5/array.hpp"
#include "metrikos/io/formats/hdf5/listing.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

/// The slice at one index of an array's first dimension.
class Layer : public Array {
 public:
  Layer(std::shared_ptr<const Array> stack, Index k) : stack_(std::move(stack)), k_(k) {
    name = stack_->shape[0] > 1 ? fmt::format("frame {} of {}", k, stack_->name) : stack_->name;
    shape = without_axis(stack_->shape, 0);
    precision = stack_->precision;
    chunk = without_axis(stack_->chunk, 0);
    cached = stack_->cached / stack_->chunk[0];
  }

  void read(const Box& box, Target target) const override {
    Box whole = box;
    whole.start.insert(whole.start.begin(), k_);
    whole.count.insert(whole.count.begin(), 1);
    stack_->read(whole, target);
  }

 private:
  std::shared_ptr<const Array> stack_;
  Index k_;
};

class H5mdFrames : public Frames {
 public:
  /// `group` is that of the particles, with a slash at its end.
  H5mdFrames(const std::string& file, const std::string& group, const InputSpec& spec) {
    const Handle source = open_hdf5(file);
    const auto exists = [&](const std::string& path) {
      return H5Oexists_by_name(source, (group + path).c_str(), H5P_DEFAULT) > 0;
    };
    const auto open = [&](const std::string& path) { return dataset_array({file, group + path}, spec); };
    fixed_path_ = exists("position/value") ? "" : group + "position";
    positions_ = open(fixed_path_.empty() ? "position/value" : "position");
    name = positions_->name;
    if (positions_->shape.size() != (fixed_path_.empty() ? 3 : 2))
      throw InputError(fmt::format("{} is {}, but must be frames x N x 3", name, describe(positions_->shape)));
    size = fixed_path_.empty() ? positions_->shape[0] : 1;
    file_ = file;
    box_moves_ = exists("box/edges/value");
    if (exists("box/edges")) edges_ = open(box_moves_ ? "box/edges/value" : "box/edges");
    for (const std::string& kind : text_attributes(source, (group + "box").c_str(), "boundary"))
      periodic_.push_back(kind == "periodic");
    periodic_.resize(lesser<Index>(positions_->shape.back(), 3), periodic_.empty() || periodic_[0]);
  }

  void survey(const Communicator& ranks) override {
    positions_->survey(ranks);
    if (edges_) edges_->survey(ranks);
    notes = positions_->notes;
  }

  Frame frame(Index k) const override {
    Frame frame{fixed_path_.empty() ? std::make_unique<Layer>(positions_, k)
                                    : dataset_array({file_, fixed_path_}, {})};
    const auto axes = static_cast<Index>(periodic_.size());
    if (!edges_) {
      frame.why_no_box = "it has no box/edges; give the side as --box L";
      return frame;
    }
    Shape each = edges_->shape;
    const bool moves = box_moves_ && !each.empty() && each[0] == size;
    if (moves) each.erase(each.begin());
    if (moves != box_moves_ || (each != Shape{axes} && each != Shape{axes, axes})) {
      frame.why_no_box =
          fmt::format("{} is {}, which is not a box for each frame", edges_->name, describe(edges_->shape));
      return frame;
    }
    const Index count = element_count(each), first = moves ? k * count : 0;
    std::vector<double> stored(count), edges(axes * axes);
    edges_->read_flat({first, first + count}, stored.data());
    for (Index i = 0; i < count; ++i) edges[each.size() == 1 ? i * (axes + 1) : i] = stored[i];
    set_box(frame, edges, periodic_);
    return frame;
  }

 private:
  std::string file_, fixed_path_;  ///< the path is empty unless the positions have no frames
  std::shared_ptr<Array> positions_;
  std::unique_ptr<Array> edges_;
  bool box_moves_ = false;
  std::vector<bool> periodic_;
};

/// The group of the particles, if the path is that of their positions.
std::optional<std::string> particles_of(const std::string& path) {
  const std::vector<std::string> parts = split(starts_with(path, "/") ? path.substr(1) : path, '/');
  const std::vector<std::string> ending = {"position", "value"};
  if (parts.size() < 2 || parts.size() > 4 || parts[0] != "particles" ||
      !std::equal(parts.begin() + 2, parts.end(), ending.begin()))
    return std::nullopt;
  return "/particles/" + parts[1] + "/";
}

}  // namespace

std::unique_ptr<Frames> open_h5md(const std::string& file, const InputSpec& spec) {
  const Handle source = open_hdf5(file);
  const bool is_h5md = H5Lexists(source, "h5md", H5P_DEFAULT) > 0;
  const std::optional<std::string> group = particles_of(
      spec.selector.empty() && is_h5md
          ? only_match(file, {[](const Entry& entry) { return particles_of(entry.path).has_value(); }})
          : spec.selector);
  const auto has = [&](const char* path) {
    return H5Oexists_by_name(source, (*group + path).c_str(), H5P_DEFAULT) > 0;
  };
  if (!group || !(has("position/value") || (is_h5md && has("position")))) return nullptr;
  return std::make_unique<H5mdFrames>(file, *group, spec);
}

}  // namespace metrikos::io
