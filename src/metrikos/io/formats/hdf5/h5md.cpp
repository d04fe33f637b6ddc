#include "metrikos/io/formats/hdf5/h5md.hpp"

#include <fmt/format.h>

#include <cmath>

#include "metrikos/io/formats/hdf5/array.hpp"
#include "metrikos/io/formats/hdf5/labels.hpp"
#include "metrikos/io/formats/hdf5/listing.hpp"
#include "metrikos/io/row_set.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/units.hpp"
#include "metrikos/io/where.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

/// The slice at one index of an array's first dimension, or for -1 the whole array.
class Layer : public Array {
 public:
  Layer(std::shared_ptr<const Array> stack, Index k) : Array(*stack), stack_(std::move(stack)), k_(k) {
    notes.clear();
    if (k < 0) return;
    if (shape[0] > 1) name = fmt::format("frame {} of {}", k, name);
    cached /= chunk[0];
    shape = without_axis(shape, 0);
    chunk = without_axis(chunk, 0);
  }

  void read(const Box& box, Target target) const override {
    Box whole = box;
    if (k_ >= 0) {
      whole.start.insert(whole.start.begin(), k_);
      whole.count.insert(whole.count.begin(), 1);
    }
    stack_->read(whole, target);
  }

 private:
  std::shared_ptr<const Array> stack_;
  Index k_;
};

std::vector<double> values_of(const Array& array) {
  std::vector<double> values(element_count(array.shape));
  array.read(whole_box(array.shape), values.data());
  return values;
}

/// An H5MD element: a dataset, or a group with a `value` for each `step`.
class Element {
 public:
  /// Null if the file has none.
  static std::unique_ptr<Element> open(const std::string& file, const std::string& path,
                                       const InputSpec& spec) {
    const Handle source = open_hdf5(file);
    const auto exists = [&](const std::string& part) {
      return H5Oexists_by_name(source, (path + part).c_str(), H5P_DEFAULT) > 0;
    };
    if (!exists("")) return nullptr;
    auto element = std::make_unique<Element>();
    element->moves = exists("/value");
    Dataset dataset(file, element->moves ? path + "/value" : path);
    element->fill = fill_value_of(dataset);
    element->values =
        spec.text.labels ? dataset_labels(std::move(dataset), spec) : dataset_array(std::move(dataset), spec);
    if (element->moves && element->values->shape.empty())
      throw InputError(element->values->name + " is one number, but must have a row for each step");
    if (element->moves && exists("/step")) element->read_steps({file, path + "/step"});
    return element;
  }

  Index samples() const { return moves ? values->shape[0] : 1; }
  Shape sample_shape() const { return moves ? without_axis(values->shape, 0) : values->shape; }
  std::string unit() const { return values->units.empty() ? "" : values->units[0]; }

  std::unique_ptr<Array> sample(Index k) const { return std::make_unique<Layer>(values, moves ? k : -1); }

  /// The sample that was taken with frame k of the positions, or null.
  std::unique_ptr<Array> sample_beside(const Element& positions, Index k) const {
    if (!moves) return sample(0);
    if (steps.empty() || positions.steps.empty()) return samples() == positions.samples() ? sample(k) : nullptr;
    if (k < samples() && steps[k] == positions.steps[k]) return sample(k);
    const auto found = std::lower_bound(steps.begin(), steps.end(), positions.steps[k]);
    return found != steps.end() && *found == positions.steps[k] ? sample(found - steps.begin()) : nullptr;
  }

  std::shared_ptr<Array> values;
  bool moves = false;
  std::vector<Index> steps;    ///< of each sample; empty if the file does not give them all
  std::optional<double> fill;  ///< if the writer chose one

 private:
  static std::optional<double> fill_value_of(const Dataset& dataset) {
    const Handle creation(H5Dget_create_plist(dataset.id));
    H5D_fill_value_t status = H5D_FILL_VALUE_UNDEFINED;
    double value = 0;
    if (H5Pfill_value_defined(creation, &status) < 0 || status != H5D_FILL_VALUE_USER_DEFINED ||
        H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &value) < 0)
      return std::nullopt;
    return value;
  }

  /// A scalar is the interval between the samples.
  void read_steps(Dataset dataset) {
    const std::vector<double> offset = attribute(dataset.id, ".", "offset");
    const bool is_interval = dataset.shape.empty();
    const std::vector<double> stored = values_of(*dataset_array(std::move(dataset), {}));
    if (!is_interval && static_cast<Index>(stored.size()) < samples()) return;
    for (Index k = 0; k < samples(); ++k) {
      const double step =
          is_interval ? stored[0] * static_cast<double>(k) + (offset.empty() ? 0 : offset[0]) : stored[k];
      if (!(std::fabs(step) < 0x1p53) || step != std::floor(step)) return steps.clear();
      steps.push_back(static_cast<Index>(step));
    }
  }
};

class H5mdFrames : public Frames {
 public:
  /// `group` is that of the particles, with a slash at its end.
  H5mdFrames(const std::string& file, const std::string& group, const InputSpec& spec)
      : positions_(Element::open(file, group + "position", spec)),
        edges_(Element::open(file, group + "box/edges", spec)),
        ids_(Element::open(file, group + "id", spec)) {
    name = positions_->values->name;
    if (needs_own_column(spec)) {
      const InputSpec column = where_column_of(spec);
      const std::string path = starts_with(column.selector, "/") ? column.selector : group + column.selector;
      labels_ = Element::open(file, path, column);
      if (!labels_)
        throw InputError(fmt::format("{} has no column '{}' for --where; it has: {}", name, column.selector,
                                     listing(file, group)));
    }
    if (positions_->sample_shape().size() != 2)
      throw InputError(
          fmt::format("{} is {}, but must be frames x N x 3", name, describe(positions_->values->shape)));
    size = positions_->samples();
    steps = positions_->steps;
    unit = positions_->unit().empty() && edges_ ? edges_->unit() : positions_->unit();
    const Handle source = open_hdf5(file);
    const std::string box = group + "box";
    for (const double stated : attribute(source, box.c_str(), "dimension")) {
      if (stated != 2 && stated != 3)
        throw InputError(fmt::format("{} has the dimension {}, but points must have 2 or 3", name, stated));
      dimension = static_cast<int>(stated);
    }
    for (const std::string& kind : text_attributes(source, box.c_str(), "boundary"))
      boundary_.push_back(strings::folded(kind));
    if (boundary_.size() == 1) boundary_.resize(3, std::string(boundary_[0]));
  }

  void survey(const Communicator& ranks) override {
    positions_->values->survey(ranks);
    if (edges_) edges_->values->survey(ranks);
    notes = positions_->values->notes;
  }

  Frame frame(Index k) const override {
    Frame frame{positions_->sample(k), box_of(k)};
    std::unique_ptr<Array> ids = ids_ ? ids_->sample_beside(*positions_, k) : nullptr;
    const Index slots = frame.points->shape[0];
    if (ids && ids->shape != Shape{slots} && ids->shape != Shape{slots, 1}) ids.reset();
    if (labels_) frame.labels = labels_->sample_beside(*positions_, k);
    if (labels_ && (!frame.labels || frame.labels->shape.empty() || frame.labels->shape[0] != slots))
      throw InputError(
          fmt::format("{} has no value for each row of {}", labels_->values->name, frame.points->name));
    if (!ids && ids_ && ids_->fill && ids_->moves)
      throw InputError(frame.points->name + " has no ids to say which of its rows hold a particle");
    // A position of zeros may be a particle's.
    const bool by_id = ids && ids_->fill, by_position = positions_->fill && *positions_->fill != 0;
    if (by_id || by_position) {
      const auto rows =
          by_id ? rows_without(*ids, *ids_->fill) : rows_without(*frame.points, *positions_->fill);
      for (std::unique_ptr<Array>* const array : {&frame.points, &ids, &frame.labels}) {
        if (*array) *array = rows_in(rows, std::move(*array));
      }
    }
    if (ids_ && ids_->moves) frame.ids = std::move(ids);
    return frame;
  }

 private:
  /// Those that hold anything but the fill value.
  static std::shared_ptr<const RowSet> rows_without(const Array& array, double fill) {
    const std::vector<double> values = values_of(array);
    const auto is_fill = [&](double x) { return x == fill || (std::isnan(x) && std::isnan(fill)); };
    const Index width = element_count(without_axis(array.shape, 0));
    const auto is_filled = [&](Index row) {
      return !std::all_of(values.begin() + row * width, values.begin() + (row + 1) * width, is_fill);
    };
    std::vector<RowSet::Word> words;
    RowSet::append_words(array.shape[0], is_filled, words);
    return std::make_shared<const RowSet>(array.shape[0], std::move(words));
  }

  points::StatedBox box_of(Index k) const {
    const bool is_periodic = std::count(boundary_.begin(), boundary_.end(), "periodic") > 0;
    const auto none = [&](const std::string& why) { return points::StatedBox{{}, is_periodic, why}; };
    if (!boundary_.empty() && !is_periodic) return {points::Lattice{}};
    if (!edges_) return none("has no box/edges");
    const Shape each = edges_->sample_shape();
    const Index width = each.empty() ? 0 : each[0],
                axes = lesser<Index>(dimension, positions_->sample_shape()[1]);
    if (width < axes || width > 3 || (each != Shape{width} && each != Shape{width, width}))
      return none(fmt::format("has box/edges of {}, which are not a vector or a matrix", describe(each)));
    if (!boundary_.empty() && static_cast<Index>(boundary_.size()) < axes)
      return none("does not give the boundary of every side");
    const std::unique_ptr<Array> sample = edges_->sample_beside(*positions_, k);
    if (!sample) return none("has no box/edges at its step");
    const std::optional<double> scale = edges_->unit().empty() ? 1.0 : unit_ratio(edges_->unit(), unit);
    if (!scale)
      return none(
          fmt::format("is in '{}', to which its box's unit '{}' does not convert", unit, edges_->unit()));
    const std::vector<double> stored = values_of(*sample);
    points::Lattice edges = {};
    for (Index i = 0; i < axes; ++i) {
      if (!boundary_.empty() && boundary_[i] != "periodic") continue;  // its edge is a placeholder
      if (each.size() == 1) edges[i][i] = stored[i] * *scale;
      for (Index j = 0; each.size() == 2 && j < width; ++j) edges[i][j] = stored[i * width + j] * *scale;
    }
    return {edges, is_periodic};
  }

  std::unique_ptr<const Element> positions_, edges_, ids_, labels_;
  std::vector<std::string> boundary_;  ///< of each side; empty if the file does not say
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
