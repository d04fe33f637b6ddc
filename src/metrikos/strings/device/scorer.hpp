// Launches the functors of simt.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "metrikos/core/memory.hpp"
#include "metrikos/strings/device/tiles.hpp"

namespace metrikos::strings::simt {

class Scorer {
 public:
  Scorer(const ExecutionSpace& space, Metric metric, const StringSet& a, const StringSet& b, Index alphabet)
      : space_(space),
        metric_(metric),
        a_(a),
        b_(b),
        alphabet_(alphabet),
        resident_a_(space, a),
        resident_b_(&a == &b ? resident_a_ : Resident(space, b)) {
    for (Index j = 0; j < b.size(); ++j) longest_column_ = greater(longest_column_, b.text()[j].length);
  }

  template <class Real>
  void matrix(Range rows, View<Real> out) const {
    launch(indices(a_, rows, false), indices(b_, {0, b_.size()}, false),
           MatrixSink<Real>{out, rows.begin, b_.size()});
  }

  /// Under top-k the columns come in growing spans, and each span raises the floors for the next.
  std::optional<std::vector<Match>> matches(Range rows, const Selection& selection, Pairs pairs,
                                            Index capacity) const {
    const std::vector<Index> listed = indices(a_, rows, true);
    std::vector<double> floors(rows.size(), selection.min_score.value_or(0));
    std::vector<Match> all;
    const Index top_k = lesser(selection.top_k.value_or(b_.size()), b_.size());
    for (Index first = 0, end = 0; first < b_.size(); first = end) {
      end = lesser(b_.size(), 8 * greater(first, top_k));
      const std::vector<Index> columns = indices(b_, {first, end}, true);
      const auto found =
          collect(listed, columns, {upload(space_, "floors", floors), rows.begin, pairs, {}, nullptr},
                  capacity - static_cast<Index>(all.size()));
      if (!found) return std::nullopt;
      all.insert(all.end(), found->begin(), found->end());
      keep_best(all, selection.top_k);
      for (Index k = top_k - 1; k < static_cast<Index>(all.size()); ++k) {
        // A later column loses a tie.
        if (all[k - top_k + 1].i == all[k].i) floors[all[k].i - rows.begin] = std::nextafter(all[k].score, 2);
      }
    }
    return all;
  }

 private:
  struct Resident {
    View<const Letter> letters;
    View<const Index> starts;
    Resident(const ExecutionSpace& space, const StringSet& set)
        : letters(to_device(space, "letters", set.letters().data(), static_cast<Index>(set.letters().size()))),
          starts(to_device(space, "starts", set.starts().data(), set.size() + 1)) {}
    Text text() const { return {letters.data(), starts.data()}; }
  };

  /// For a list of matches they are in order of length, so that a warp's loops end together.
  static std::vector<Index> indices(const StringSet& set, Range range, bool for_list) {
    std::vector<Index> all(range.size());
    std::iota(all.begin(), all.end(), range.begin);
    if (!for_list) return all;
    const Text text = set.text();
    all.erase(std::remove_if(all.begin(), all.end(), [&](Index i) { return is_missing(text[i]); }), all.end());
    std::stable_sort(all.begin(), all.end(), [&](Index i, Index j) { return text[i].length < text[j].length; });
    return all;
  }

  /// Runs a second time if the first list was too short.
  std::optional<std::vector<Match>> collect(const std::vector<Index>& rows, const std::vector<Index>& columns,
                                            MatchSink sink, Index capacity) const {
    const Staged<unsigned long long>& count = result_slot<unsigned long long>();
    sink.count = count.device().data();
    for (Index room = 64 * static_cast<Index>(rows.size());;) {
      sink.found = allocate<Match>("matches", room);
      *count.host() = 0;
      count.send(space_, 1);
      launch(rows, columns, sink);
      const auto found = static_cast<Index>(*count.receive(space_, 1));
      if (found > capacity) return std::nullopt;
      if (found <= room) return download(space_, slice(sink.found, {0, found}));
      room = found;
    }
  }

  template <class Word, int digits, class Sink>
  void launch_short(const Launch& launch, const Sink& sink) const {
    using Functor = ShortRows<Word, digits, Sink>;
    const Index spans = ceil_div(size_of(launch.columns), Functor::span), rows = size_of(launch.rows);
    const Index most_rows =
        (Index{1} << 22) / spans * Functor::rows;  // a league's threads are counted in 32 bits
    for (Index first = 0; first < rows; first += most_rows) {
      Launch part = launch;
      part.rows = slice(launch.rows, {first, lesser(first + most_rows, rows)});
      TeamPolicy policy(space_, static_cast<int>(ceil_div(size_of(part.rows), Functor::rows) * spans),
                        simt_team_size(space_));
      policy.set_scratch_size(0, Kokkos::PerTeam(Functor::scratch_bytes()));
      Kokkos::parallel_for("metrikos::strings::short_rows", policy, Functor{part, sink});
    }
  }

  template <class Word, class Sink>
  void launch_short(const Launch& launch, const Sink& sink) const {
    alphabet_ <= 128 ? launch_short<Word, 1>(launch, sink) : launch_short<Word, 3>(launch, sink);
  }

  template <class Sink>
  void launch(const std::vector<Index>& rows, const std::vector<Index>& columns, const Sink& sink) const {
    std::array<std::vector<Index>, 4> by_width;
    int longest = 0;
    for (const Index i : rows) {
      const int length = a_.text()[i].length;
      by_width.at(length <= 32 ? 0 : length <= 64 ? 1 : length <= 128 ? 2 : 3).push_back(i);
      longest = greater(longest, length);
    }
    Launch launch{metric_, resident_a_.text(), resident_b_.text(), {}, upload(space_, "columns", columns)};
    for (int width = 0; width < 4 && !columns.empty(); ++width) {
      if (by_width.at(width).empty()) continue;
      launch.rows = upload(space_, "rows", by_width.at(width));
      if (width == 0) launch_short<std::uint32_t>(launch, sink);
      if (width == 1) launch_short<std::uint64_t>(launch, sink);
      if (width == 2) launch_short<Word128>(launch, sink);
      if (width == 3) {
        const Index each = longest + longest_column_,
                    workers = lesser<Index>(space_.concurrency(), (1 << 27) / each);
        Kokkos::parallel_for("metrikos::strings::long_rows", RangePolicy(space_, 0, workers),
                             LongRows<Sink>{launch, sink, allocate<bool>("flags", workers * each), workers});
      }
      space_.fence();
    }
  }

  ExecutionSpace space_;
  Metric metric_;
  const StringSet &a_, &b_;
  Index alphabet_;
  Resident resident_a_, resident_b_;
  int longest_column_ = 0;
};

}  // namespace metrikos::strings::simt
