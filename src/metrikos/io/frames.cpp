#include "metrikos/io/frames.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/expanded.hpp"
#include "metrikos/io/pieces.hpp"

namespace metrikos::io {
namespace {

std::unique_ptr<Frames> frames_in(const std::string& file, const InputSpec& spec) {
  const InputFormat& format = format_of(file, spec.selector);
  return format.open_frames == nullptr ? nullptr : format.open_frames(file, spec);
}

/// Collective.
std::unique_ptr<Frames> open_trajectory(const std::string& file, const InputSpec& spec,
                                        const Communicator& ranks) {
  std::unique_ptr<Frames> frames;
  const ExpandedText text(file, spec, ranks);
  ranks.together([&] {
    frames = frames_in(file, text.spec());
    if (!frames) throw InputError(fmt::format("{} is not a trajectory, as {} is", file, spec.files[0]));
  });
  frames->survey(ranks);
  return frames;
}

/// The frames of several files, one after another. `starts_` has the first frame of each.
class JoinedFrames : public Frames {
 public:
  JoinedFrames(InputSpec spec, const Communicator& ranks)
      : spec_(std::move(spec)), starts_(spec_.files.size() + 1), shared_(shares_each_file(spec_, ranks)) {
    const auto files = static_cast<Index>(spec_.files.size());
    for (Index file = 0; shared_ && file < files; ++file)
      open_[file] = open_trajectory(spec_.files[file], spec_, ranks);
    ranks.together([&] {
      const Range own = ranks.share(files);
      for (Index file = own.begin; file < own.end; ++file) starts_[file + 1] = part(file).size;
    });
    ranks.all_sum(starts_);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    name = fmt::format("{} with the {} file{} after it", spec_.files[0], files - 1, files > 2 ? "s" : "");
    size = starts_.back();
  }

  Frame frame(Index k) const override {
    const Index file = std::upper_bound(starts_.begin(), starts_.end(), k) - starts_.begin() - 1;
    return part(file).frame(k - starts_[file]);
  }

 private:
  const Frames& part(Index file) const {
    if (open_.count(file) == 0) {
      open_.clear();
      open_.emplace(file, open_trajectory(spec_.files[file], spec_, Communicator()));
    }
    return *open_[file];
  }

  InputSpec spec_;
  std::vector<Index> starts_;
  bool shared_;
  mutable std::map<Index, std::unique_ptr<Frames>> open_;
};

/// The points of a trajectory that has exactly one frame.
class OnlyFrame : public Array {
 public:
  explicit OnlyFrame(std::unique_ptr<Frames> frames) : frames_(std::move(frames)) {}

  void survey(const Communicator& ranks) override {
    frames_->survey(ranks);
    if (frames_->size != 1) {
      throw InputError(fmt::format(
          "{} is a trajectory of {} frames, but only the points of `compute pair-counts` may have several",
          frames_->name, frames_->size));
    }
    ranks.together([&] { points_ = frames_->frame(0).points; });
    points_->survey(ranks);
    Array::operator=(*points_);
    notes.insert(notes.end(), frames_->notes.begin(), frames_->notes.end());
  }

  void read(const Box& box, Target target) const override { points_->read(box, target); }

 private:
  std::unique_ptr<Frames> frames_;
  std::unique_ptr<Array> points_;
};

}  // namespace

void Frames::set_box(Frame& frame, const std::vector<double>& edges, const std::vector<bool>& periodic) {
  const std::size_t axes = periodic.size(), wrapped = std::count(periodic.begin(), periodic.end(), true);
  std::vector<double> sides;
  bool tilted = false;
  for (std::size_t k = 0; k < edges.size(); ++k)
    k % (axes + 1) == 0 ? sides.push_back(edges[k]) : void(tilted |= edges[k] != 0);
  if (wrapped == 0) {
    frame.why_no_box = "its box is not periodic; leave out --box";
  } else if (tilted) {
    frame.why_no_box = "its box is triclinic, and only boxes with right angles are supported";
  } else {
    for (std::size_t axis = 0; axis < axes; ++axis) sides[axis] = periodic[axis] ? sides[axis] : infinity;
    frame.sides = sides;
  }
}

std::unique_ptr<Frames> open_frames(const InputSpec& spec, const Communicator& ranks) {
  const bool found = ranks.decide_on_root([&] {
    // A text format is recognised by its first lines, so the slow opening can be left for later.
    const InputFormat& format = format_of(spec.files[0], spec.selector);
    return format.open_frames != nullptr && (format.is_text || format.open_frames(spec.files[0], spec));
  });
  if (!found) return nullptr;
  if (spec.files.size() == 1) return open_trajectory(spec.files[0], spec, ranks);
  return std::make_unique<JoinedFrames>(spec, ranks);
}

std::unique_ptr<Array> only_frame(std::unique_ptr<Frames> frames) {
  return std::make_unique<OnlyFrame>(std::move(frames));
}

}  // namespace metrikos::io
