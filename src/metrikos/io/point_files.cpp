#include "metrikos/io/point_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/points/validate.hpp"

namespace metrikos::io {
namespace {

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

/// Collective. Throws InputError unless a frame's points are in order of their ids, as a list of weights
/// assumes.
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

}  // namespace

class PointFile::OpenFrame : public points::PointFrame {
 public:
  OpenFrame(const PointFile& file, std::shared_ptr<Array> array, const Ranks& ranks)
      : file_(file), array_(std::move(array)) {
    const Shape& shape = array_->shape;
    name = array_->name;
    if (element_count(shape) == 0) throw InputError(name + " has no points");
    if (shape.size() != 2 || (shape[1] != 3 && shape[1] != 2))
      throw InputError(
          fmt::format("{} is {}, but points must be N x 3, or N x 2 in a plane", name, describe(shape)));
    check_length(file.weights_.get(), *array_);
    check_length(file.regions_.get(), *array_);
    size = shape[0];
    axes = static_cast<int>(shape[1]);
    precision = array_->precision;
    kept_on_node_ =
        static_cast<double>(lesser(size, file.most_kept)) / ranks.size() * distributed::placement().local_size;
  }

  Range share(const Ranks& ranks) const override {
    const Range flat = array_->share(ranks, axes);
    return {flat.begin / axes, flat.end / axes};
  }

  void read(const points::Context& context, const points::Plan& plan, Precision wanted, Range share, Index step,
            const Take& take) const override {
    const Timed timed(file_.read_seconds);
    // Three coordinates, and a sixth more for the tree.
    require_memory(kept_on_node_ * (3.5 * (wanted == Precision::f32 ? 4 : 8) + (plan.weighted ? 8 : 0)), name);
    std::vector<Box> boxes;
    for (Index first = share.begin; first < share.end; first += step)
      boxes.push_back({{first, 0}, {lesser(step, share.end - first), axes}});
    const std::unique_ptr<ArrayReader> copy =
        array_->rearranged({{}, step * axes, [&] { return boxes; }}, wanted);
    for (const Box& box : boxes) {
      with_real(wanted, [&](auto real) {
        take(box.start[0], read_box<decltype(real)>(context, plan, copy ? *copy : *array_, box));
      });
    }
  }

 private:
  template <class Real>
  points::PointSet<Real> read_box(const points::Context& context, const points::Plan& plan,
                                  const ArrayReader& from, const Box& box) const {
    const Index first = box.start[0], count = box.count[0];
    auto part = points::PointSet<Real>::allocate(count, plan.weighted, file_.has_regions);
    Real* const coordinates = reinterpret_cast<Real*>(part.points.data());
    from.read(box, coordinates);
    if (axes == 2) add_zero_z(coordinates, count);
    points::validate<Real>(context.space, plan, {coordinates, count}, part.points.data(), name, first);
    if (file_.weights_) {
      file_.weights_->read_flat({first, first + count}, part.weights.data());
      points::check_weights(part.weights.data(), count, file_.weights_->name, first);
    } else {
      std::fill(part.weights.begin(), part.weights.end(), 1);
    }
    if (file_.regions_) {
      std::vector<double> labels(count);
      file_.regions_->read_flat({first, first + count}, labels.data());
      points::validate_labels(labels.data(), part.patches.data(), count, file_.regions_->name, first);
    }
    return part;
  }

  const PointFile& file_;
  std::shared_ptr<Array> array_;
  double kept_on_node_;
};

PointFile::PointFile(std::shared_ptr<Array> catalogue, const Communicator& comm)
    : comm_(comm), catalogue_(std::move(catalogue)) {
  name = catalogue_->name;
  is_shared = true;
}

PointFile::PointFile(std::unique_ptr<Frames> trajectory, const Communicator& comm)
    : comm_(comm), trajectory_(std::move(trajectory)) {
  name = trajectory_->name;
  frames = trajectory_->size;
  is_shared = true;
}

void PointFile::add_weights(std::unique_ptr<Array> weights) {
  weights_ = std::move(weights);
  has_weights = true;
}

void PointFile::add_regions(std::unique_ptr<Array> regions) {
  regions_ = std::move(regions);
  has_regions = true;
}

std::unique_ptr<points::PointFrame> PointFile::open(Index k, const Ranks& ranks) const {
  const Timed timed(read_seconds);
  std::shared_ptr<Array> array = catalogue_;
  Frame frame;
  if (trajectory_) {
    const Communicator alone;
    const Communicator& comm = ranks.size() > 1 ? comm_ : alone;
    comm.together([&] {
      frame = trajectory_->frame(k);
      if (uses_own_box && frame.sides.empty())
        throw InputError(fmt::format("--box auto does not serve {}: {}", frame.points->name, frame.why_no_box));
    });
    array = std::move(frame.points);
    array->survey(comm);
    if (frames > 1 && element_count(array->shape) == 0) return nullptr;
    if (frame.ids && weights_ && frames > 1) require_order(*frame.ids, comm);
  }
  auto opened = std::make_unique<OpenFrame>(*this, std::move(array), ranks);
  opened->sides = uses_own_box ? frame.sides : sides;
  return opened;
}

}  // namespace metrikos::io
