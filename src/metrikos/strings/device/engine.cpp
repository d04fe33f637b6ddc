// Scores on the device, and leaves the host the few pairs that are too long for a thread.
#include "metrikos/strings/engine.hpp"

#include <algorithm>

#include "metrikos/strings/cpu/panels.hpp"
#include "metrikos/strings/device/pairs.hpp"
#include "metrikos/strings/device/scorer.hpp"

namespace metrikos::strings::device {
namespace {

static_assert(longest_short == widest_lane, "the host takes exactly the pairs that the device leaves");

/// Returns false if there was no room for `more`.
bool append(std::vector<Match>& all, const Unordered& more, const Query& query) {
  if (!more) return false;
  for (const std::vector<Match>& list : *more) all.insert(all.end(), list.begin(), list.end());
  return static_cast<Index>(all.size()) <= query.capacity;
}

StringSet part_of(const StringSet& set, Range range) {
  StringSet part;
  for (Index i = range.begin; i < range.end; ++i) part.add_letters(set.text()[i]);
  return part;
}

const Image& image_of(const PreparedList& b) {
  return b.form<Image>([&] { return Image(b.list().strings); });
}

class DeviceEngine : public Engine {
 public:
  DeviceEngine(const ExecutionSpace& space, const Scoring& scoring, Workspace& workspace)
      : Engine(space), scoring_(scoring), workspace_(workspace) {}

  void prepare(const PreparedList& b) const override { image_of(b); }

  void hold(const StringSet& a, const PreparedList& b) override {
    held_ = {&a, &b};
    scorer_of(a, b);
  }

  void matrix(const StringSet& a, Range rows, const PreparedList& b,
              std::variant<float*, double*> out) override {
    std::visit([&](auto* scores) { scorer_of(a, b).matrix(rows, scores); }, out);
  }

  std::vector<double> aligned(const StringSet& a, const StringSet& b) override {
    std::vector<double> scores = PairScorer(space_, workspace_, scoring_, a, b).aligned(a.size());
    cpu::store_aligned(space_, scoring_, a, b, true, scores.data());
    return scores;
  }

  Unordered search(const StringSet& a, Range rows, const PreparedList& b, const Query& query) override {
    return as_lists(scorer_of(a, b).matches(rows, query));
  }

  /// A large block is searched as two lists are, and the small ones share a launch. A small one that has a long
  /// string stays in `wanted`, for the host.
  Unordered search_blocks(const StringSet& a, std::vector<Range> wanted, const PreparedList& prepared,
                          const Query& query) override {
    const StringSet& b = prepared.blocks().strings;
    const auto has_long = [](const StringSet& set, Range range) {
      while (range.size() > 0 && set.text()[range.begin].length <= longest_short) ++range.begin;
      return range.size() > 0;
    };
    std::vector<Range> small(wanted.size());
    std::vector<Match> all;
    for (Range rows; rows.end < a.size();) {
      const Range columns = wanted[rows.begin = rows.end];
      while (rows.end < a.size() && wanted[rows.end].end == columns.end) ++rows.end;
      if (rows.size() * columns.size() >= Index{1} << 22) {
        const Matches found =
            scorer_of(part_of(a, rows), PreparedList({part_of(b, columns)})).matches({0, rows.size()}, query);
        if (!found) return std::nullopt;
        for (const Match& match : *found) {
          const Match moved = {rows.begin + match.i, columns.begin + match.j, match.score};
          if (moved.j >= wanted[moved.i].begin) all.push_back(moved);
        }
        if (static_cast<Index>(all.size()) > query.capacity) return std::nullopt;
      } else if (has_long(a, rows) || has_long(b, columns)) {
        continue;
      } else {
        std::copy_n(wanted.begin() + rows.begin, rows.size(), small.begin() + rows.begin);
      }
      for (Index i = rows.begin; i < rows.end; ++i) wanted[i].begin = wanted[i].end;
    }
    const bool fit =
        append(all, as_lists(PairScorer(space_, workspace_, scoring_, a, b).matches(small, b.size(), query)),
               query) &&
        append(all, cpu::make_engine(space_, scoring_)->search_blocks(a, std::move(wanted), prepared, query),
               query);
    return fit ? as_lists(std::move(all)) : std::nullopt;
  }

 private:
  /// The lists stay on the device until others are scored.
  const Scorer& scorer_of(const StringSet& a, const PreparedList& b) {
    const bool is_held = held_.first == &a && held_.second == &b;
    if (is_held && has_held_) return *scorer_;
    has_held_ = false;
    scorer_ = std::make_unique<Scorer>(space_, workspace_, scoring_, &a == &b.list().strings ? nullptr : &a,
                                       image_of(b));
    has_held_ = is_held;
    return *scorer_;
  }

  Scoring scoring_;
  Workspace& workspace_;
  std::unique_ptr<Scorer> scorer_;
  std::pair<const StringSet*, const PreparedList*> held_ = {};
  bool has_held_ = false;  ///< `scorer_` was made for `held_`
};

}  // namespace

std::unique_ptr<Engine> make_engine(const ExecutionSpace& space, const Scoring& scoring, Workspace& workspace) {
  return std::make_unique<DeviceEngine>(space, scoring, workspace);
}

}  // namespace metrikos::strings::device
