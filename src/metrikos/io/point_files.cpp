#include "metrikos/io/point_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "metrikos/core/dry_run.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/io/formats/hdf5/snapshot_space.hpp"
#include "metrikos/io/row_set.hpp"
#include "metrikos/io/units.hpp"
#include "metrikos/numerics/double_double.hpp"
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

bool has_columns(const Array* array, Index columns) {
  return array != nullptr && array->shape.size() == 2 && array->shape[1] == columns;
}

/// The rows of a list, which may be null, that go with these points.
std::shared_ptr<const Array> list_beside(const Array& points, std::shared_ptr<const Array> list) {
  if (!list) return nullptr;
  const Index rows = points.kept ? points.kept->rows() : points.shape[0];
  if (list->shape != Shape{rows} && list->shape != Shape{rows, 1}) {
    throw InputError(fmt::format("{} has the shape {}, but needs one number for each of the {} points of {}{}",
                                 list->name, describe(list->shape), rows, points.name,
                                 points.kept ? ", kept or not" : ""));
  }
  if (!points.kept) return list;
  std::shared_ptr<Array> subset = rows_in(points.kept, std::move(list));
  subset->name += ", among the kept rows,";
  return subset;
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
    weights_ = list_beside(*array_, file.weights_);
    regions_ = list_beside(*array_, file.regions_);
    size = shape[0];
    DryRun::count_input(size);
    axes = lesser(static_cast<int>(shape[1]), file.dimension_);
    kept_on_rank_ = static_cast<double>(lesser(size, file.most_kept)) / ranks.size();
  }

  Range share(const Ranks& ranks) const override {
    const Index columns = array_->shape[1];
    const Range flat = array_->share(ranks, columns);
    return {flat.begin / columns, flat.end / columns};
  }

  void read(const points::Context& context, const points::Plan& plan, Precision wanted, Range share, Index step,
            const Take& take) const override {
    const Timed timed(file_.read_seconds);
    // Three coordinates, and a sixth more for the tree.
    require_memory_on_node(kept_on_rank_ * (3.5 * (wanted == Precision::f32 ? 4 : 8) + (plan.weighted ? 8 : 0)),
                           distributed::placement().local_size, name);
    std::vector<Box> boxes;
    for (Index first = share.begin; first < share.end; first += step)
      boxes.push_back({{first, 0}, {lesser(step, share.end - first), axes}});
    const DryRun::Pause needs_every_point;
    const std::unique_ptr<ArrayReader> copy =
        array_->rearranged({{}, step * axes, [&] { return boxes; }}, wanted);
    for (const Box& box : boxes) {
      with_real(wanted, [&](auto real) {
        take(box.start[0], read_box<decltype(real)>(context, plan, copy ? *copy : *array_, box));
      });
    }
  }

  points::SelfPairs self_pairs(const PointFrame& frame, const Ranks& ranks) const override {
    const auto* const other = dynamic_cast<const OpenFrame*>(&frame);
    if (other == nullptr || other->file_.source_ != file_.source_) return {};
    const std::shared_ptr<const RowSet>&own = array_->kept, &others = other->array_->kept;
    if (!own && !others) return {};
    const auto both = own && others ? std::make_shared<const RowSet>(*own & *others) : own ? own : others;
    if (!file_.weights_ && !other->file_.weights_) return {both->size(), static_cast<double>(both->size())};
    DoubleDouble weight;
    ranks.together([&] {
      const Range share = ranks.share(both->size());
      const auto weights_of = [&](const PointFile& file) {
        std::vector<double> weights(share.size(), 1);
        if (file.weights_) rows_in(both, file.weights_)->read_flat(share, weights.data());
        return weights;
      };
      const std::vector<double> first = weights_of(file_), second = weights_of(other->file_);
      for (Index i = 0; i < share.size(); ++i) weight += first[i] * second[i];
    });
    std::vector<double> total = {weight.value()};
    ranks.all_sum(total);
    return {both->size(), total[0]};
  }

 private:
  bool is_converted() const { return file_.scales_ != points::Vector{1, 1, 1}; }

  template <class Real>
  points::PointSet<Real> read_box(const points::Context& context, const points::Plan& plan,
                                  const ArrayReader& from, const Box& box) const {
    const Index first = box.start[0], count = box.count[0];
    auto part = points::PointSet<Real>::allocate(count, plan.weighted, file_.has_regions);
    Real* const coordinates = reinterpret_cast<Real*>(part.points.data());
    from.read(box, coordinates);
    if (axes == 2) add_zero_z(coordinates, count);
    for (Index i = 0, end = is_converted() ? 3 * count : 0; i < end; ++i)
      coordinates[i] = static_cast<Real>(coordinates[i] * file_.scales_[i % 3]);
    // A pole in f32 radians is a little past 90 degrees.
    for (Index i = 1, end = plan.sky && is_converted() ? 3 * count : 0; i < end; i += 3) {
      if (std::fabs(coordinates[i]) < 90 + 1e-5) coordinates[i] = std::clamp<Real>(coordinates[i], -90, 90);
    }
    points::validate<Real>(context.space, plan, {coordinates, count}, part.points.data(), name, first);
    if (weights_) {
      weights_->read_flat({first, first + count}, part.weights.data());
      points::check_weights(part.weights.data(), count, weights_->name, first);
    } else {
      std::fill(part.weights.begin(), part.weights.end(), 1);
    }
    if (regions_) {
      std::vector<double> labels(count);
      regions_->read_flat({first, first + count}, labels.data());
      points::validate_labels(labels.data(), part.patches.data(), count, regions_->name, first);
    }
    return part;
  }

  const PointFile& file_;
  std::shared_ptr<Array> array_;
  std::shared_ptr<const Array> weights_, regions_;
  double kept_on_rank_;
};

PointFile::PointFile(std::shared_ptr<Array> catalogue, const Communicator& comm)
    : comm_(comm), catalogue_(std::move(catalogue)) {
  name = catalogue_->name;
  units_ = catalogue_->units;
  is_shared = true;
}

PointFile::PointFile(std::unique_ptr<Frames> trajectory, const Communicator& comm)
    : comm_(comm), trajectory_(std::move(trajectory)) {
  name = trajectory_->name;
  frames = trajectory_->size;
  units_ = {trajectory_->unit};
  dimension_ = trajectory_->dimension;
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

void PointFile::read_header(const InputSpec& spec) {
  std::string source = spec.selector == "x,y,z" ? "" : spec.selector;
  for (const std::string& file : spec.files)
    source += '\0' + std::filesystem::absolute(file).lexically_normal().string();
  source_ = std::move(source);
  const std::optional<SnapshotSpace> space = trajectory_ ? std::nullopt : snapshot_space(spec, comm_);
  if (!space) return;
  box_ = space->box;
  dimension_ = space->dimension;
  if (units_.empty()) units_ = {space->unit};
}

bool PointFile::looks_planar() const {
  if (!trajectory_ || frames == 0) return false;
  bool is_flat = false;
  for (const Index k : std::set<Index>{0, frames - 1}) {
    Frame frame;
    comm_.together([&] { frame = trajectory_->frame(k); });
    if (!frame.may_be_planar) return false;
    frame.points->survey(comm_);
    if (frame.points->shape.size() != 2 || frame.points->shape[1] != 3) return false;
    const Range own = comm_.share(frame.points->shape[0]);
    std::vector<double> z(own.size());
    comm_.together([&] {
      if (!z.empty()) frame.points->read({{own.begin, 2}, {own.size(), 1}}, z.data());
    });
    // Fractions of the side give 0 only to their printed digits.
    const double rounding = 1e-5 * frame.box.edges.value()[2][2];
    const bool is_off = std::any_of(z.begin(), z.end(), [&](double x) { return !(std::fabs(x) <= rounding); });
    if (comm_.all_max(is_off ? 1 : 0) > 0) return false;
    is_flat |= frame.points->shape[0] > 0;
  }
  return is_flat;
}

void PointFile::convert_units(bool sky, std::string& length_unit, std::vector<std::string>& notes) {
  for (std::size_t column = 0; column < 3 && !units_.empty(); ++column) {
    const bool is_shared_unit = units_.size() == 1, wants_angle = sky && column < 2;
    if (!is_shared_unit && column >= units_.size()) break;
    const std::string& unit = units_[is_shared_unit ? 0 : column];
    // One unit for RA, Dec and a distance can be that of the angles, or of the distance.
    const bool has_distance = has_columns(catalogue_.get(), 3);
    if (unit.empty() ||
        (sky && is_shared_unit && is_angle(unit) != wants_angle && (has_distance || column == 2)))
      continue;
    if (has_redshifts && !wants_angle) {
      if (unit.find("/s") == std::string::npos && !unit_ratio(unit, "m") && !unit_ratio(unit, "m/h")) continue;
      throw InputError(
          fmt::format("the third column of {} is in '{}', but a redshift has no unit", name, unit));
    }
    if (sky && !wants_angle && is_angle(unit))
      throw InputError(
          fmt::format("the third column of {} is in '{}', which is not a unit of distance", name, unit));
    if (!wants_angle && length_unit.empty()) length_unit = unit;
    const std::string wanted = wants_angle ? "deg" : length_unit;
    const std::optional<double> scale = unit_ratio(unit, wanted);
    if (!scale) {
      throw InputError(
          fmt::format("{} has the unit '{}', which does not convert to {}", name, unit,
                      wants_angle ? "the degrees of --sky" : "the '" + wanted + "' of the other coordinates"));
    }
    scales_[column] = *scale;
    const std::string note = fmt::format("{}: converted from '{}' to '{}'", name, unit, wanted);
    if (*scale != 1 && (notes.empty() || notes.back() != note)) notes.push_back(note);
  }
}

std::vector<std::string> PointFile::reconcile(const std::vector<std::unique_ptr<PointFile>>& files, bool sky,
                                              std::string& length_unit) {
  std::vector<std::string> notes;
  for (const auto& file : files) file->convert_units(sky, length_unit, notes);
  const Array* first = nullptr;
  for (const auto& file : files) {
    const Array* const next = file->catalogue_.get();
    if (!sky || next == nullptr || next->sky_frame.empty()) continue;
    if (first == nullptr) first = next;
    if (first->sky_frame == next->sky_frame) continue;
    throw InputError(fmt::format("RADESYS and EQUINOX put {} in {}, but {} in {}", first->name,
                                 first->sky_frame, next->name, next->sky_frame));
  }
  // A flat sheet beside points in space is in space too.
  const auto is_planar = [](const std::unique_ptr<PointFile>& file) {
    return file->dimension_ == 2 || has_columns(file->catalogue_.get(), 2) || file->looks_planar();
  };
  if (sky || !std::all_of(files.begin(), files.end(), is_planar)) return notes;
  for (const auto& file : files) {
    if (file->trajectory_ && file->dimension_ == 3)
      notes.push_back(file->name + " is counted in a plane, since every z is 0; to count in space, name x,y,z");
    file->dimension_ = 2;
  }
  return notes;
}

std::unique_ptr<points::PointFrame> PointFile::open(Index k, const Ranks& ranks) const {
  const Timed timed(read_seconds);
  std::shared_ptr<Array> array = catalogue_;
  Frame frame;
  if (trajectory_) {
    const Communicator alone;
    const Communicator& comm = ranks.size() > 1 ? comm_ : alone;
    comm.together([&] { frame = trajectory_->frame(k); });
    array = std::move(frame.points);
    array->survey(comm);
    if (frames > 1 && element_count(array->shape) == 0) return nullptr;
    if (frame.ids && weights_ && frames > 1) require_order(*frame.ids, comm);
  }
  auto opened = std::make_unique<OpenFrame>(*this, std::move(array), ranks);
  opened->box = trajectory_ ? frame.box : box_;
  for (int edge = 0; opened->box.edges && edge < 3; ++edge) {
    for (double& length : (*opened->box.edges)[edge]) length *= scales_[0];
  }
  return opened;
}

}  // namespace metrikos::io
