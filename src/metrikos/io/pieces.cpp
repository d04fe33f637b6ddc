#include "metrikos/io/pieces.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/units.hpp"

namespace metrikos::io {
namespace {

/// What all ranks need to know of the files. A rank that has seen none has the default.
struct PieceSummary {
  static constexpr std::size_t most_dimensions = 33;  // HDF5's limit of 32, and one for columns
  Index file = std::numeric_limits<Index>::max();     ///< the first with any rows, which the next four describe
  std::size_t dimensions = 0;
  std::array<Index, most_dimensions> shape = {}, chunk = {};
  Index cached = 0;
  bool has_f64 = false, parsed = false;
  Snapshot snapshot;  ///< the largest counts in any header

  void operator+=(const PieceSummary& other) {
    PieceSummary merged = other.file < file ? other : *this;
    merged.has_f64 = has_f64 || other.has_f64;
    merged.parsed = parsed || other.parsed;
    merged.snapshot = {greater(snapshot.files, other.snapshot.files),
                       greater(snapshot.rows, other.snapshot.rows)};
    *this = merged;
  }
};

PieceSummary summary_of(const Array& piece, Index file) {
  if (piece.shape.empty() || piece.shape.size() > PieceSummary::most_dimensions)
    throw InputError(
        fmt::format("{} is {}, which cannot be joined to others", piece.name, describe(piece.shape)));
  PieceSummary summary;
  summary.snapshot = piece.snapshot.value_or(Snapshot{});
  if (piece.shape[0] == 0) return summary;
  summary.file = file;
  summary.dimensions = piece.shape.size();
  std::copy(piece.shape.begin(), piece.shape.end(), summary.shape.begin());
  std::copy(piece.chunk.begin(), piece.chunk.end(), summary.chunk.begin());
  summary.cached = piece.cached;
  summary.has_f64 = piece.precision == Precision::f64;
  summary.parsed = piece.parsed;
  return summary;
}

class JoinedArray : public Array {
 public:
  JoinedArray(InputSpec spec, int columns, const Communicator& ranks)
      : spec_(std::move(spec)), columns_(columns), starts_(spec_.files.size() + 1) {
    const auto files = static_cast<Index>(spec_.files.size());
    name = fmt::format("{} with the {} file{} after it", input_name(spec_.files[0], spec_.selector), files - 1,
                       files > 2 ? "s" : "");
    if (shares_each_file(spec_, ranks)) {
      for (Index file = 0; file < files; ++file)
        open_[file] = open_file(spec_.files[file], spec_, columns_, ranks);
    }
    PieceSummary summary;
    std::map<Index, std::pair<std::string, Shape>> seen;
    std::map<Index, std::vector<std::string>> stated;  // the units and the sky frame of each file with rows
    std::string own_notes;
    ranks.together([&] {
      const Range own = ranks.share(files);
      for (Index file = own.begin; file < own.end; ++file) {
        const Array& next = piece(file);
        summary += summary_of(next, file);
        starts_[file + 1] = next.shape[0];
        if (next.shape[0] > 0) seen[file] = {next.name, next.shape};
        if (next.shape[0] > 0) (stated[file] = next.units).push_back(next.sky_frame);
        for (const std::string& note : next.notes) own_notes += note + '\0';
      }
    });
    ranks.all_sum(starts_);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    summary = ranks.all_merge(summary);
    adopt(summary);
    ranks.together([&] {
      for (const auto& [file, found] : seen) {
        if (without_axis(found.second, 0) == without_axis(shape, 0)) continue;
        throw InputError(fmt::format("{} is {}, which does not continue {}", found.first,
                                     describe(found.second), spec_.files[summary.file]));
      }
    });
    adopt_units(stated, summary.file, ranks);
    keep_notes(ranks.gather(std::vector<char>(own_notes.begin(), own_notes.end())));
    if (summary.snapshot.files == 1) {
      notes.push_back(name + ": each file's header says that it is a whole snapshot; they are read as one");
    } else if (summary.snapshot.rows > 0) {
      require_whole(summary.snapshot, *this, files);
    }
  }

  void read(const Box& box, Target target) const override {
    const Index end = box.start[0] + box.count[0];
    Index file = std::upper_bound(starts_.begin(), starts_.end(), box.start[0]) - starts_.begin() - 1;
    for (; starts_[file] < end; ++file) {
      const Index first = greater(box.start[0], starts_[file]);
      Box own = box;
      own.start[0] = first - starts_[file];
      own.count[0] = lesser(end, starts_[file + 1]) - first;
      if (own.count[0] <= 0) continue;
      piece(file).read(own, target);
      std::visit([&](auto*& place) { place += element_count(own.count); }, target);
    }
  }

 private:
  void adopt(const PieceSummary& summary) {
    shape.assign(summary.shape.begin(), summary.shape.begin() + greater<std::size_t>(summary.dimensions, 1));
    shape[0] = starts_.back();
    if (summary.chunk[0] > 0) chunk.assign(summary.chunk.begin(), summary.chunk.begin() + summary.dimensions);
    cached = summary.cached;
    precision = summary.has_f64 ? Precision::f64 : Precision::f32;
    parsed = summary.parsed;
  }

  /// Collective. Takes those of the file `first`. Throws InputError if another file contradicts them.
  void adopt_units(const std::map<Index, std::vector<std::string>>& stated, Index first,
                   const Communicator& ranks) {
    std::vector<char> joined;
    for (const std::string& text : stated.count(first) > 0 ? stated.at(first) : std::vector<std::string>())
      joined.insert(joined.end(), text.c_str(), text.c_str() + text.size() + 1);
    joined = ranks.all_concatenate(joined);
    if (joined.empty()) return;
    units = split({joined.begin(), joined.end() - 1}, '\0');
    ranks.together([&] {
      for (const auto& [file, own] : stated) {
        for (std::size_t k = 0; own.size() == units.size() && k < own.size(); ++k) {
          if (own[k].empty() || units[k].empty() || unit_ratio(own[k], units[k]) == 1.0) continue;
          throw InputError(fmt::format("{} is in '{}', but {} is in '{}'; the pieces of an input must agree",
                                       spec_.files[file], own[k], spec_.files[first], units[k]));
        }
      }
    });
    sky_frame = units.back();
    units.pop_back();
  }

  void keep_notes(const std::vector<char>& all) {
    constexpr std::size_t most = 10;
    notes = split({all.begin(), all.end()}, '\0');
    notes.pop_back();
    if (const std::size_t count = notes.size(); count > most) {
      notes.resize(most);
      notes.push_back(fmt::format("{}: {} more notes are left out", name, count - most));
    }
  }

  /// Parsed text files stay open. Other files are opened one at a time, since a snapshot may have thousands.
  const Array& piece(Index file) const {
    if (open_.count(file) > 0) return *open_[file];
    if (open_.count(last_) > 0 && !open_[last_]->parsed) open_.erase(last_);
    std::unique_ptr<Array> array = open_file(spec_.files[file], spec_, columns_, Communicator());
    last_ = file;
    return *(open_[file] = std::move(array));
  }

  InputSpec spec_;
  int columns_;
  std::vector<Index> starts_;
  mutable std::map<Index, std::unique_ptr<Array>> open_;
  mutable Index last_ = -1;
};

}  // namespace

std::unique_ptr<Array> join_pieces(const InputSpec& spec, int columns, const Communicator& ranks) {
  return std::make_unique<JoinedArray>(spec, columns, ranks);
}

bool shares_each_file(const InputSpec& spec, const Communicator& ranks) {
  constexpr int few = 16;
  if (static_cast<int>(spec.files.size()) >= lesser(ranks.size(), few)) return false;
  return ranks.decide_on_root([&] { return format_of(spec.files[0], spec.selector).is_text; });
}

void require_whole(const Snapshot& whole, const Array& array, Index files) {
  if (array.shape[0] == whole.rows) return;
  throw InputError(fmt::format(
      "{} has {} rows in {} file{}, but the snapshot's header says {}{}; {}", array.name, array.shape[0], files,
      files == 1 ? "" : "s", whole.rows, whole.files > 0 ? fmt::format(" in {}", whole.files) : "",
      array.shape[0] < whole.rows ? "a piece is missing or incomplete"
                                  : "the pattern must match the pieces of one snapshot and nothing else"));
}

}  // namespace metrikos::io
