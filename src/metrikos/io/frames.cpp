#include "metrikos/io/frames.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/expanded.hpp"
#include "metrikos/io/pieces.hpp"
#include "metrikos/io/timesteps.hpp"
#include "metrikos/io/units.hpp"
#include "metrikos/io/where.hpp"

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
    const Range own = ranks.share(files);
    std::vector<std::pair<std::string, int>> spaces;  // the unit and the dimension of each of its files
    ranks.together([&] {
      for (Index file = own.begin; file < own.end; ++file) {
        const Frames& next = part(file);
        starts_[file + 1] = next.size;
        steps.insert(steps.end(), next.steps.begin(), next.steps.end());
        spaces.emplace_back(next.unit, next.dimension);
        may_be_pieces |= next.may_be_pieces;
      }
    });
    steps = ranks.all_concatenate(steps);
    may_be_pieces = ranks.all_max(may_be_pieces ? 1 : 0) > 0;
    unit = ranks.broadcast(spaces.empty() ? "" : spaces[0].first);
    dimension = static_cast<int>(ranks.all_max(ranks.is_root() ? spaces[0].second : 0));
    ranks.together([&] {
      for (Index file = own.begin; file < own.end; ++file) {
        const auto& [its_unit, its_dimension] = spaces[file - own.begin];
        if (its_dimension != dimension ||
            (!unit.empty() && !its_unit.empty() && unit_ratio(its_unit, unit) != 1.0))
          throw InputError(
              fmt::format("{} states another unit or dimension than {}", spec_.files[file], spec_.files[0]));
      }
    });
    ranks.all_sum(starts_);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    name = fmt::format("{} with the {} file{} after it", spec_.files[0], files - 1, files > 2 ? "s" : "");
    size = starts_.back();
    if (static_cast<Index>(steps.size()) != size) steps.clear();
  }

  Frame frame(Index k) const override { return part(file_of(k)).frame(k - starts_[file_of(k)]); }

  Index file_of(Index k) const override {
    return std::upper_bound(starts_.begin(), starts_.end(), k) - starts_.begin() - 1;
  }

  void keep_open(Index files) override { most_open_ = files; }

 private:
  const Frames& part(Index file) const {
    if (open_.count(file) == 0) {
      if (static_cast<Index>(open_.size()) >= most_open_) open_.clear();
      open_.emplace(file, open_trajectory(spec_.files[file], spec_, Communicator()));
    }
    return *open_[file];
  }

  InputSpec spec_;
  std::vector<Index> starts_;
  bool shared_;
  Index most_open_ = 1;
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

std::unique_ptr<Frames> open_frames(const InputSpec& spec, const Communicator& ranks) {
  const bool found = ranks.decide_on_root([&] {
    // A text format is recognised by its first lines, so the slow opening can be left for later.
    const InputFormat& format = format_of(spec.files[0], spec.selector);
    return format.open_frames != nullptr &&
           (format.is_text || format.open_frames(spec.files[0], with_own_labels(spec)));
  });
  if (!found) return nullptr;
  const InputSpec own = with_own_labels(spec);
  std::unique_ptr<Frames> frames =
      by_timestep(own.files.size() == 1 ? open_trajectory(own.files[0], own, ranks)
                                        : std::make_unique<JoinedFrames>(own, ranks),
                  ranks);
  return own.where ? keep_rows(std::move(frames), own, ranks) : std::move(frames);
}

std::unique_ptr<Array> only_frame(std::unique_ptr<Frames> frames) {
  return std::make_unique<OnlyFrame>(std::move(frames));
}

}  // namespace metrikos::io
