#include "metrikos/io/timesteps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "metrikos/numerics/random.hpp"

namespace metrikos::io {
namespace {

/// Stored frames, by their numbers.
using FrameList = std::vector<Index>;

/// What tells a piece from a whole frame.
struct Atoms {
  Index count = 0;
  bool has_ids = false;
  double least_id = 0, most_id = 0;
  std::uint64_t box_hash = 0;
};

std::vector<double> all_values(Array& array) {
  array.survey(Communicator());
  std::vector<double> values(element_count(array.shape));
  if (!values.empty()) array.read(whole_box(array.shape), values.data());
  return values;
}

std::uint64_t hash_of(const double* values, Index count, std::uint64_t hash = 0) {
  for (Index i = 0; i < count; ++i) hash = Random(hash, bit_cast<std::uint64_t>(values[i] + 0.0)).bits(0);
  return hash;
}

Atoms atoms_of(const Frame& frame) {
  Atoms atoms;
  for (const points::Vector& edge : frame.box.edges.value_or(points::Lattice{}))
    atoms.box_hash = hash_of(edge.data(), 3, atoms.box_hash);
  atoms.has_ids = frame.ids != nullptr;
  Array& rows = atoms.has_ids ? *frame.ids : *frame.points;
  const std::vector<double> values = all_values(rows);
  atoms.count = rows.shape[0];
  if (values.empty()) return atoms;
  atoms.least_id = *std::min_element(values.begin(), values.end());
  atoms.most_id = *std::max_element(values.begin(), values.end());
  return atoms;
}

/// The same for any order of the points. Those of pieces add up.
std::uint64_t positions_hash(const Frame& frame) {
  const std::vector<double> values = all_values(*frame.points);
  const Index rows = frame.points->shape[0],
              width = static_cast<Index>(values.size()) / greater<Index>(rows, 1);
  std::uint64_t sum = 0;
  for (Index row = 0; row < rows; ++row) sum += hash_of(values.data() + row * width, width);
  return sum;
}

/// Collective. `measure` of each listed frame. The ranks share the reading.
template <class T>
std::map<Index, T> measure_each(const Frames& frames, FrameList list, T (*measure)(const Frame&),
                                const Communicator& ranks) {
  std::sort(list.begin(), list.end());
  std::vector<T> found;
  ranks.together([&] {
    const Range own = ranks.share(static_cast<Index>(list.size()));
    for (Index k = own.begin; k < own.end; ++k) found.push_back(measure(frames.frame(list[k])));
  });
  found = ranks.all_concatenate(found);
  std::map<Index, T> by_frame;
  for (std::size_t k = 0; k < list.size(); ++k) by_frame[list[k]] = found[k];
  return by_frame;
}

/// The points, ids or labels of several stored frames, end to end. A rank parses only the pieces that it reads.
class StackedPieces : public Array {
 public:
  using Member = std::unique_ptr<Array> Frame::*;

  StackedPieces(const Frames& frames, FrameList pieces, const std::map<Index, Atoms>& atoms, Member member)
      : frames_(frames), pieces_(std::move(pieces)), member_(member) {
    name = fmt::format("timestep {} of {}", frames.steps[pieces_[0]], frames.name);
    parsed = true;
    for (const Index piece : pieces_) starts_.push_back(starts_.back() + atoms.at(piece).count);
  }

  void survey(const Communicator& ranks) override {
    shape = {0};
    if (starts_.back() > 0) ranks.together([&] { shape = piece(piece_with(0)).shape; });
    shape[0] = starts_.back();
  }

  void read(const Box& box, Target target) const override {
    for (Index row = box.start[0], end = row + box.count[0]; row < end;) {
      const Index k = piece_with(row);
      Box own = box;
      own.start[0] = row - starts_[k];
      own.count[0] = lesser(end, starts_[k + 1]) - row;
      if (without_axis(piece(k).shape, 0) != without_axis(shape, 0))
        throw InputError(piece(k).name + " has other columns than the other pieces of its timestep");
      piece(k).read(own, target);
      std::visit([&](auto*& place) { place += element_count(own.count); }, target);
      row += own.count[0];
    }
  }

 private:
  Index piece_with(Index row) const {
    return std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin() - 1;
  }

  const Array& piece(Index k) const {
    if (k != open_number_) {
      open_ = frames_.frame(pieces_[k]).*member_;
      open_->survey(Communicator());
      open_number_ = k;
    }
    return *open_;
  }

  const Frames& frames_;
  FrameList pieces_;
  Member member_;
  std::vector<Index> starts_ = {0};
  mutable std::unique_ptr<Array> open_;
  mutable Index open_number_ = -1;
};

class Timesteps : public Frames {
 public:
  Timesteps(std::unique_ptr<Frames> stored, const Communicator& ranks)
      : Frames(*stored), stored_(std::move(stored)) {
    for (Index k = 1; k < size; ++k) {
      if (steps[k] != steps[k - 1] && stored_->file_of(k) == stored_->file_of(k - 1))
        advancing_files_.insert(stored_->file_of(k));
    }
    join_pieces(ranks);
    drop_repeats(ranks);
    size = static_cast<Index>(frames_.size());
    steps.clear();
  }

  Frame frame(Index k) const override {
    const FrameList& pieces = frames_[k];
    Frame frame = stored_->frame(pieces[0]);
    if (pieces.size() == 1) return frame;
    frame.points = std::make_unique<StackedPieces>(*stored_, pieces, atoms_, &Frame::points);
    frame.ids = std::make_unique<StackedPieces>(*stored_, pieces, atoms_, &Frame::ids);
    if (frame.labels) frame.labels = std::make_unique<StackedPieces>(*stored_, pieces, atoms_, &Frame::labels);
    return frame;
  }

 private:
  bool advances(Index frame) const { return advancing_files_.count(stored_->file_of(frame)) > 0; }

  bool share_a_box(const FrameList& list) const {
    return std::all_of(list.begin(), list.end(),
                       [&](Index k) { return atoms_.at(k).box_hash == atoms_.at(list[0]).box_hash; });
  }

  /// Pieces have no atom in common, so no two have the same lowest id, or the same highest.
  bool are_pieces(const FrameList& list) const {
    std::set<double> least, most;
    for (const Index k : list) {
      const Atoms& atoms = atoms_.at(k);
      if (!atoms.has_ids) return false;
      if (atoms.count > 0 && !(least.insert(atoms.least_id).second && most.insert(atoms.most_id).second))
        return false;
    }
    return share_a_box(list);
  }

  /// Of frames with one timestep in different files. Replicas have the same atoms, and so does the frame with
  /// which one run ends and the next starts.
  bool are_whole(const FrameList& list) const {
    const Atoms& first = atoms_.at(list[0]);
    const auto is_like_first = [&](Index k) {
      return atoms_.at(k).least_id == first.least_id && atoms_.at(k).most_id == first.most_id;
    };
    return !share_a_box(list) || std::all_of(list.begin(), list.end(), is_like_first) ||
           (list.size() == 2 && list[1] == list[0] + 1 && advances(list[0]) && advances(list[1]));
  }

  /// Adds the frames that those of one timestep make.
  void add_timestep(const FrameList& list) {
    if (list.size() == 1 || (may_be_pieces && are_pieces(list))) return frames_.push_back(list);
    std::map<Index, Index> seen_in_file;
    std::map<Index, FrameList> by_turn;  // a restart writes the timestep again in every file
    for (const Index k : list) by_turn[seen_in_file[stored_->file_of(k)]++].push_back(k);
    for (const auto& [turn, same_turn] : by_turn) {
      if (may_be_pieces && are_pieces(same_turn)) {
        frames_.push_back(same_turn);
      } else if (!may_be_pieces || are_whole(same_turn)) {
        for (const Index k : same_turn) frames_.push_back({k});
      } else {
        throw InputError(
            fmt::format("{}: {} files have timestep {}, and {} whether they are pieces of one frame; {}", name,
                        same_turn.size(), steps[list[0]],
                        atoms_.at(list[0]).has_ids ? "their ids do not show" : "without ids it is not known",
                        "dump the column id for pieces, or join whole frames into one file"));
      }
    }
  }

  void join_pieces(const Communicator& ranks) {
    std::map<Index, FrameList> by_step;
    for (Index k = 0; k < size; ++k) by_step[steps[k]].push_back(k);
    FrameList shared;
    for (Index k = 0; may_be_pieces && k < size; ++k) {
      if (by_step[steps[k]].size() > 1) shared.push_back(k);
    }
    atoms_ = measure_each(*stored_, shared, atoms_of, ranks);
    for (const auto& [step, list] : by_step) add_timestep(list);
    std::sort(frames_.begin(), frames_.end());
    const std::size_t pieces = frames_[0].size();
    for (const FrameList& other : frames_) {
      if (other.size() == pieces) continue;
      throw InputError(
          fmt::format("{}: timestep {} is in {} pieces, but timestep {} is in {}; a frame is incomplete", name,
                      steps[frames_[0][0]], pieces, steps[other[0]], other.size()));
    }
    if (pieces == 1) return;
    stored_->keep_open(static_cast<Index>(pieces));
    notes.push_back(
        fmt::format("{}: each frame is joined from {} pieces that share its timestep", name, pieces));
  }

  void drop_repeats(const Communicator& ranks) {
    std::map<Index, Index> frames_at;
    for (const FrameList& pieces : frames_) ++frames_at[steps[pieces[0]]];
    FrameList shared;
    for (const FrameList& pieces : frames_) {
      if (frames_at[steps[pieces[0]]] > 1) shared.insert(shared.end(), pieces.begin(), pieces.end());
    }
    std::map<Index, std::uint64_t> hashes = measure_each(*stored_, shared, positions_hash, ranks);
    std::set<std::pair<Index, std::uint64_t>> seen;
    std::vector<FrameList> kept;
    std::vector<Index> repeated, separate;
    std::set<Index> counted;
    for (FrameList& pieces : frames_) {
      const Index first = pieces[0], before = kept.empty() ? -1 : kept.back()[0];
      std::uint64_t hash = 0;
      for (const Index piece : pieces) hash += hashes[piece];
      const bool follows_itself =
          before >= 0 && steps[before] == steps[first] && advances(before) && advances(first);
      if (!seen.insert({steps[first], hash}).second || follows_itself) {
        repeated.push_back(steps[first]);
      } else {
        if (!counted.insert(steps[first]).second) separate.push_back(steps[first]);
        kept.push_back(std::move(pieces));
      }
    }
    frames_ = std::move(kept);
    if (!separate.empty()) {
      notes.push_back(
          fmt::format("{}: frames that share a timestep, such as {}, have other positions, and each is counted",
                      name, separate[0]));
    }
    if (repeated.empty()) return;
    notes.push_back(fmt::format("{}: left out {} repeated frame{}, from timestep {}", name, repeated.size(),
                                repeated.size() == 1 ? "" : "s", repeated[0]));
  }

  std::unique_ptr<Frames> stored_;
  std::vector<FrameList> frames_;  ///< the pieces of each
  std::map<Index, Atoms> atoms_;   ///< of the stored frames that could be pieces
  std::set<Index> advancing_files_;
};

}  // namespace

std::unique_ptr<Frames> by_timestep(std::unique_ptr<Frames> frames, const Communicator& ranks) {
  std::vector<Index> steps = frames->steps;
  std::sort(steps.begin(), steps.end());
  if (std::adjacent_find(steps.begin(), steps.end()) == steps.end()) return frames;
  return std::make_unique<Timesteps>(std::move(frames), ranks);
}

}  // namespace metrikos::io
